package proc

import (
	"context"
	"time"
)

// WhileAwake returns a context that ends at the deadline, or as soon as the process tree can do nothing more before then without new
// input. That is the case if every thread is blocked, and no timer or socket could wake one in time. Only Linux reveals this.
func (p *Process) WhileAwake(ctx context.Context, deadline time.Time) (context.Context, context.CancelFunc) {
	const interval = 25 * time.Millisecond
	ctx, cancel := context.WithDeadline(ctx, deadline)
	go func() {
		ticks := time.NewTicker(interval)
		defer ticks.Stop()
		for previous := ""; ; {
			select {
			case <-ctx.Done():
				return
			case <-ticks.C:
			}
			// A wait may have begun as early as the launch. The threads are not read at the same instant, so two readings must agree.
			state := p.idleState(deadline.Sub(p.Started))
			if state != "" && state == previous {
				cancel()
			}
			previous = state
		}
	}()
	return ctx, cancel
}

func (p *Process) idleState(patience time.Duration) (states string) {
	for _, member := range p.members() {
		state := idleState(member.pid, patience)
		if state == "" {
			return ""
		}
		states += state
	}
	return states
}
