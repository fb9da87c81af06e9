package load

import (
	"context"
	"sync"
	"time"

	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/clock"
)

// cpuAccount separates the CPU time that a server spends on requests from the CPU time that it uses even when idle.
type cpuAccount struct {
	// underLoad is the CPU time used during the load test. hasGaps is set if it could not be read for some turn.
	underLoad time.Duration
	hasGaps   bool
	// idleShare is the fraction of a core that the server used while idle after the load test.
	idleShare *float64
}

func (a *cpuAccount) addTurn(before, after *proc.Usage) {
	if before == nil || after == nil || after.CPU < before.CPU { // a process has exited, so its CPU time is no longer in the total
		a.hasGaps = true
		return
	}
	a.underLoad += after.CPU - before.CPU
}

// subtractIdle returns the CPU time spent on requests, and the idle CPU usage. requestsMS is nil if idle usage dominates, because a
// small error in the idle usage would then outweigh the result.
func (a *cpuAccount) subtractIdle(elapsed time.Duration) (requestsMS, idlePercent *float64) {
	const maxIdleRatio = 3
	if a.hasGaps || a.idleShare == nil {
		return nil, nil
	}
	idleMS := *a.idleShare * milliseconds(elapsed)
	if net := milliseconds(a.underLoad) - idleMS; idleMS <= maxIdleRatio*net {
		requestsMS = &net
	}
	return requestsMS, new(100 * *a.idleShare)
}

// measureIdleCPU measures the idle CPU usage of all servers at once, after their load tests. It first waits briefly for leftover
// work, such as a GC, to finish.
func measureIdleCPU(ctx context.Context, drivers []*driver) {
	const cooldown, longest = 100 * time.Millisecond, time.Second
	var length time.Duration
	for _, d := range drivers {
		if d.after != nil {
			length = max(length, min(d.elapsed/2, longest))
		}
	}
	if length == 0 {
		return
	}
	proc.SleepUntil(ctx, clock.Now().Add(cooldown))
	var watches sync.WaitGroup
	for _, d := range drivers {
		watches.Go(func() {
			before, start := d.usage(), clock.Now()
			proc.SleepUntil(ctx, start.Add(length))
			after := d.usage()
			if before != nil && after != nil && after.CPU >= before.CPU && ctx.Err() == nil {
				d.cpu.idleShare = new(float64(after.CPU-before.CPU) / float64(clock.Since(start)))
			}
		})
	}
	watches.Wait()
}
