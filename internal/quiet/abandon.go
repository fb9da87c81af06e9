package quiet

import "context"

// Abandonable runs work that cannot be canceled, such as a long token count, and stops waiting for it when the context is canceled.
// The work then keeps running in the background, so it must not touch anything that the caller uses afterward.
func Abandonable[T any](ctx context.Context, work func() (T, error)) (result T, err error) {
	type outcome struct {
		result T
		err    error
	}
	if ctx.Err() != nil {
		return result, context.Cause(ctx)
	}
	done := make(chan outcome, 1)
	go func() {
		result, err := work()
		done <- outcome{result, err}
	}()
	select {
	case o := <-done:
		return o.result, o.err
	case <-ctx.Done():
		return result, context.Cause(ctx)
	}
}
