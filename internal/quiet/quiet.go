// Package quiet keeps the rest of the process from disturbing a timing. The GC settings and the number of threads apply to the
// whole process, so only one caller at a time may change them.
package quiet

import (
	"context"
	"math"
	"runtime"
	"runtime/debug"

	"golang.org/x/sync/semaphore"
)

const exclusive = math.MaxInt32

var access = semaphore.NewWeighted(exclusive)

// Exclusive runs timed work exclusively: it waits for all other work to finish, and blocks new work until it returns.
// If the context is canceled first, the work does not run. The work must not call Exclusive or Shared.
func Exclusive(ctx context.Context, work func()) { runWithShare(ctx, exclusive, work) }

// Shared runs untimed work. It may overlap with other untimed work, but never with work inside Exclusive.
func Shared(ctx context.Context, work func()) { runWithShare(ctx, 1, work) }

func runWithShare(ctx context.Context, share int64, work func()) {
	if access.Acquire(ctx, share) != nil {
		return
	}
	defer access.Release(share)
	work()
}

// SetGCPercent sets the GC percentage, like GOGC. A value of -1 waits for any running GC to finish and then disables GC.
// Call it inside Exclusive.
func SetGCPercent(percent int) (restore func()) {
	previous := debug.SetGCPercent(percent)
	return func() { debug.SetGCPercent(previous) }
}

// SetThreads sets GOMAXPROCS. Call it inside Exclusive.
func SetThreads(threads int) (restore func()) {
	previous := runtime.GOMAXPROCS(threads)
	return func() { runtime.GOMAXPROCS(previous) }
}
