package load

import (
	"context"
	"sync"
	"time"

	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/clock"
)

// cpuAccount tells the processor time that a server spends on requests from what it spends anyway.
type cpuAccount struct {
	// inTurns is what it used while it was loaded. hasGaps is set if that could not always be read.
	inTurns time.Duration
	hasGaps bool
	// idleShare is the part of a core that it used afterwards, when nothing was asked.
	idleShare *float64
}

func (a *cpuAccount) addTurn(before, after *proc.Usage) {
	if before == nil || after == nil || after.CPU < before.CPU { // a process has left the tree, and taken its time along
		a.hasGaps = true
		return
	}
	a.inTurns += after.CPU - before.CPU
}

// settle gives no time for the requests if the idle work is so much more that a small error in it would be all of the figure.
func (a *cpuAccount) settle(elapsed time.Duration) (requestsMS, idlePercent *float64) {
	const mostIdlePerRequests = 3
	if a.hasGaps || a.idleShare == nil {
		return nil, nil
	}
	idleMS := *a.idleShare * milliseconds(elapsed)
	if net := milliseconds(a.inTurns) - idleMS; idleMS <= mostIdlePerRequests*net {
		requestsMS = &net
	}
	return requestsMS, new(100 * *a.idleShare)
}

// watchIdle watches all the servers at once, after their loads. What those have left to do, such as a collection, gets a moment first.
func watchIdle(ctx context.Context, drivers []*driver) {
	const aftermath, longest = 100 * time.Millisecond, time.Second
	var length time.Duration
	for _, d := range drivers {
		if d.after != nil {
			length = max(length, min(d.elapsed/2, longest))
		}
	}
	if length == 0 {
		return
	}
	proc.SleepUntil(ctx, clock.Now().Add(aftermath))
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
