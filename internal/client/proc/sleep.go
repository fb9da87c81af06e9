package proc

import (
	"context"
	"os"
	"time"

	"github.com/mcpfine/mcpfine/internal/clock"
)

// SleepUntil is precise where Go's timers are not: they may fire a millisecond late, which is more
// than a fast server's whole latency.
func SleepUntil(ctx context.Context, moment time.Time) {
	const timerError = 2 * time.Millisecond
	if wait := -clock.Since(moment); wait > timerError {
		if err := clock.Sleep(ctx, wait-timerError); err != nil {
			return
		}
	}
	for wait := -clock.Since(moment); wait > 0; wait = -clock.Since(moment) {
		nap(wait)
	}
}

// OwnCPU is the processor time that mcpfine has used.
func OwnCPU() time.Duration { return cpuOf(os.Getpid()) }
