// Package clock is the one clock that timings read.
package clock

import (
	"context"
	"time"
)

// Now is time.Now, at the finest resolution that the system has.
func Now() time.Time { return now() }

// Since is the time that has passed since a moment of Now.
func Since(moment time.Time) time.Duration { return Now().Sub(moment) }

// Sleep waits for a length of time. If the context ends first, it gives the cause.
func Sleep(ctx context.Context, length time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(length):
		return nil
	}
}
