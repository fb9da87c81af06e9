package load

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/client/wire"
)

// pipeline plays a turn over a pipe from one goroutine, since passing each reply to another would cost more than a fast server does.
func (d *driver) pipeline(ctx context.Context, t *turn, stop context.CancelCauseFunc) {
	d.session.Play(ctx, wire.Pipeline{
		Requests: d.prepared,
		InFlight: d.Concurrency,
		Next: func(now time.Time) (which int, more bool) {
			number, more := t.takeAtOnce(now)
			return int(number % int64(len(d.prepared))), more
		},
		Done: func(which int, sent time.Time, reply *wire.Reply, err error) {
			d.settle(ctx, d.outcomeOf(which, reply, err), t.slotAt(sent), stop)
		},
	})
}

// sideBySide plays a turn with a goroutine for each request in flight.
func (d *driver) sideBySide(ctx context.Context, t *turn, stop context.CancelCauseFunc) {
	var workers sync.WaitGroup
	for worker := range d.Concurrency {
		workers.Go(func() {
			ask, done := d.asker(ctx, worker)
			defer done()
			d.work(ctx, t, ask, stop)
		})
	}
	workers.Wait()
}

// asker makes the request of a slot.
type asker func(slot) outcome

func (d *driver) asker(ctx context.Context, worker int) (ask asker, done func()) {
	if d.clients != nil {
		c := d.clients[worker]
		return func(slot) outcome {
			o := outcome{tool: slices.Index(d.tools, c.calls[c.next].Tool)}
			o.reply, o.failure, o.err = c.step(ctx)
			return o
		}, func() {}
	}
	lane := d.session.NewLane(ctx, d.prepared)
	return func(s slot) outcome {
		which := int(s.number % int64(len(d.prepared)))
		reply, err := lane.Ask(ctx, which, s.sent)
		return d.outcomeOf(which, reply, err)
	}, lane.Close
}

func (d *driver) outcomeOf(prepared int, reply *wire.Reply, err error) outcome {
	return outcome{tool: d.toolOf[prepared], reply: reply, failure: failureKind(reply, err, len(d.Calls) > 0), err: err}
}

// work keeps one request in flight until the turn ends.
func (d *driver) work(ctx context.Context, t *turn, ask asker, stop context.CancelCauseFunc) {
	for {
		s, more := t.take(ctx)
		if !more || ctx.Err() != nil {
			return
		}
		if d.pausedUntil.Load() != 0 && d.yieldsToRateLimit(ctx, t, s) {
			continue
		}
		d.settle(ctx, ask(s), s, stop)
	}
}

// settle counts a request, unless only the end of the context has cut it short.
func (d *driver) settle(ctx context.Context, o outcome, s slot, stop context.CancelCauseFunc) {
	fatal := d.isFatal(o.err)
	if o.err == nil || ctx.Err() == nil || fatal {
		d.add(o, s)
	}
	if fatal {
		stop(o.err)
	}
	if o.err == nil && o.reply.Throttled() {
		d.pausedUntil.Store(o.reply.At.Add(o.reply.Pause()).UnixNano())
	}
}

// yieldsToRateLimit reports whether a request falls into the wait that the server has asked for, and so is not sent.
func (d *driver) yieldsToRateLimit(ctx context.Context, t *turn, s slot) bool {
	resume := time.Unix(0, d.pausedUntil.Load())
	if !s.due.Before(resume) {
		return false
	}
	if t.rate > 0 {
		d.unsent.Add(1)
		return true
	}
	if resume.After(t.end) {
		resume = t.end
	}
	proc.SleepUntil(ctx, resume)
	return true
}
