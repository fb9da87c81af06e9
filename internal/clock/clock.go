// Package clock is the clock that all timings use.
package clock

import (
	"context"
	"time"
)

// Now returns the current time, at the highest resolution that the system offers.
func Now() time.Time { return now() }

// Since returns the time elapsed since a moment returned by Now.
func Since(moment time.Time) time.Duration { return Now().Sub(moment) }

// Sleep waits for the given duration. If the context is canceled first, it returns the cause.
func Sleep(ctx context.Context, length time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(length):
		return nil
	}
}
