package load

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/client/wire"
)

// pipeline runs a turn over stdio from a single goroutine. Handing each response to another goroutine would take longer than a fast
// server takes to respond.
func (d *driver) pipeline(ctx context.Context, t *turn, stop context.CancelCauseFunc) {
	d.session.Play(ctx, wire.Pipeline{
		Requests: d.prepared,
		InFlight: d.Concurrency,
		Next: func(now time.Time) (which int, more bool) {
			number, more := t.takeAtOnce(now)
			return int(number % int64(len(d.prepared))), more
		},
		Done: func(which int, sent time.Time, reply *wire.Reply, err error) {
			d.recordOutcome(ctx, d.outcomeOf(which, reply, err), t.slotAt(sent), stop)
		},
	})
}

// runWorkers runs a turn with one goroutine for each request in flight.
func (d *driver) runWorkers(ctx context.Context, t *turn, stop context.CancelCauseFunc) {
	var workers sync.WaitGroup
	for worker := range d.Concurrency {
		workers.Go(func() {
			send, done := d.sender(ctx, worker)
			defer done()
			d.work(ctx, t, send, stop)
		})
	}
	workers.Wait()
}

// sender sends the request for a slot and returns its outcome.
type sender func(slot) outcome

func (d *driver) sender(ctx context.Context, worker int) (send sender, done func()) {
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
func (d *driver) work(ctx context.Context, t *turn, send sender, stop context.CancelCauseFunc) {
	for {
		s, more := t.take(ctx)
		if !more || ctx.Err() != nil {
			return
		}
		if d.pausedUntil.Load() != 0 && d.yieldsToRateLimit(ctx, t, s) {
			continue
		}
		d.recordOutcome(ctx, send(s), s, stop)
	}
}

// recordOutcome counts a request, unless it failed only because ctx was canceled. It stops the turn if the server is gone, and
// pauses sending if the server is rate-limiting.
func (d *driver) recordOutcome(ctx context.Context, o outcome, s slot, stop context.CancelCauseFunc) {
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

// yieldsToRateLimit reports whether a request is due during a pause that the server asked for. Such a request is not sent.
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
