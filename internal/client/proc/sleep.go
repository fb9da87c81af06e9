package proc

import (
	"context"
	"os"
	"time"

	"github.com/mcpfine/mcpfine/internal/clock"
)

// SleepUntil sleeps until a precise moment. Go's timers can fire a millisecond late, which is more than a fast server's
// whole latency.
func SleepUntil(ctx context.Context, moment time.Time) {
	const timerError = 2 * time.Millisecond
	if wait := -clock.Since(moment); wait > timerError {
		if err := clock.Sleep(ctx, wait-timerError); err != nil {
			return
		}
	}
	for wait := -clock.Since(moment); wait > 0; wait = -clock.Since(moment) {
		preciseSleep(wait)
	}
}

// OwnCPU returns the CPU time that mcpfine has used.
func OwnCPU() time.Duration { return cpuOf(os.Getpid()) }
