package quiet

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func TestATimingOverlapsWithNothing(t *testing.T) {
	var timed, untimed atomic.Int32
	var callers sync.WaitGroup
	for range 20 {
		callers.Go(func() {
			Shared(t.Context(), func() {
				untimed.Add(1)
				time.Sleep(time.Millisecond)
				untimed.Add(-1)
			})
			Exclusive(t.Context(), func() {
				timed.Add(1)
				time.Sleep(time.Millisecond)
				if timed.Load() != 1 || untimed.Load() != 0 {
					t.Errorf("%d timings and %d other jobs run at once", timed.Load(), untimed.Load())
				}
				timed.Add(-1)
			})
		})
	}
	callers.Wait()
}

func TestAWaitEndsWithItsContext(t *testing.T) {
	Exclusive(t.Context(), func() {
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		Shared(ctx, func() { t.Error("untimed work ran during a timing") })
	})
}
