package load

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/clock"
	"github.com/mcpfine/mcpfine/internal/quiet"
	"github.com/mcpfine/mcpfine/launcher"
)

// schedule is when each request of a fixed rate is due, from the start of the whole load.
type schedule float64

func (rate schedule) due(request int64) time.Duration {
	return time.Duration(float64(request) / float64(rate) * float64(time.Second))
}

// before counts the requests that are due before a moment.
func (rate schedule) before(moment time.Duration) int64 {
	n := int64(moment.Seconds() * float64(rate))
	for rate.due(n) < moment {
		n++
	}
	return n
}

// catchUp is how long after its turn a fixed rate may go on sending what fell behind.
const catchUp = 2 * time.Second

// turn is one unbroken stretch of a load.
type turn struct {
	rate schedule
	// origin is when the load would have begun had it never paused for other targets.
	origin, end time.Time
	// next is the number of the next request, and last that of the first which belongs to a later turn.
	next atomic.Int64
	last int64
}

// slot is one request's place in a turn.
type slot struct {
	number int64
	due    time.Time
	// position is when it was due, from the start of the load; lag is how late mcpfine itself is for it.
	position, lag time.Duration
}

// take waits until the next request is due. It returns false at the end of the turn.
func (t *turn) take(ctx context.Context) (s slot, more bool) {
	free := clock.Now()
	if t.rate == 0 {
		return slot{number: t.next.Add(1), due: free, position: free.Sub(t.origin)}, free.Before(t.end)
	}
	if free.Sub(t.end) > catchUp {
		return s, false
	}
	s.number = t.next.Add(1) - 1
	if s.number >= t.last {
		return s, false
	}
	s.position = t.rate.due(s.number)
	s.due = t.origin.Add(s.position)
	if s.due.After(free) {
		proc.SleepUntil(ctx, s.due)
		s.lag = clock.Since(s.due)
	}
	return s, true
}

// drive runs one turn, and waits for the requests that are in flight at its end.
func (d *driver) drive(ctx context.Context, length time.Duration) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	// A server on this machine needs cores too, and idle threads of ours would spin on them. A fixed
	// rate keeps them all, so that a thread which naps does not hold up one that reads.
	if d.Rate == 0 {
		defer quiet.SetThreads(max(1, runtime.GOMAXPROCS(0)/2))()
	}
	cpu, start := proc.OwnCPU(), clock.Now()
	t := &turn{rate: schedule(d.Rate), origin: start.Add(-d.played), end: start.Add(length)}
	if t.rate > 0 {
		t.next.Store(t.rate.before(d.played))
		t.last = t.rate.before(d.played + length)
	}
	var workers sync.WaitGroup
	for worker := range d.Concurrency {
		workers.Go(func() { d.work(ctx, t, d.asker(ctx, worker), stop) })
	}
	workers.Wait()
	spent := clock.Since(start)
	if err := context.Cause(ctx); d.isFatal(err) {
		d.death = err
	} else if err == nil {
		spent = max(spent, length)
		d.unsent.Add(max(0, t.last-t.next.Load()))
	}
	d.endTurn(d.played, length, spent)
	d.played += length
	d.elapsed += spent
	d.ownCPU += proc.OwnCPU() - cpu
}

// asker makes the request of a slot. Its failure is empty for a success.
type asker func(slot) (reply *wire.Reply, failure string, err error)

func (d *driver) asker(ctx context.Context, worker int) asker {
	if d.clients != nil {
		c := d.clients[worker]
		return func(slot) (*wire.Reply, string, error) {
			seen := d.outcomes[c.calls[c.next].Tool]
			reply, failure, err := c.step(ctx)
			seen.note(failure, reply)
			return reply, failure, err
		}
	}
	var own []wire.Request
	for _, request := range d.prepared {
		own = append(own, *request)
		own[len(own)-1].Once = true
	}
	names := d.asked()
	return func(s slot) (*wire.Reply, string, error) {
		which := s.number % int64(len(own))
		request := &own[which]
		request.ID = d.session.NextID()
		reply, err := d.session.Do(ctx, request)
		failure := failureKind(reply, err)
		d.outcomes[names[which]].note(failure, reply)
		return reply, failure, err
	}
}

// work keeps one request in flight until the turn ends.
func (d *driver) work(ctx context.Context, t *turn, ask asker, stop context.CancelCauseFunc) {
	for {
		s, more := t.take(ctx)
		if !more || ctx.Err() != nil {
			return
		}
		if d.yieldsToRateLimit(ctx, t, s) {
			continue
		}
		reply, failure, err := ask(s)
		fatal := d.isFatal(err)
		if err == nil || ctx.Err() == nil || fatal {
			d.add(reply, failure, s)
		}
		if fatal {
			stop(err)
		}
		if err == nil && reply.Throttled() {
			d.pausedUntil.Store(reply.At.Add(reply.Pause()).UnixNano())
		}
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

// isFatal tells a server that has gone from one request that went wrong.
func (d *driver) isFatal(err error) bool {
	if err == nil {
		return false
	}
	network, _ := errors.AsType[*net.OpError](err)
	_, tooLarge := errors.AsType[wire.TooLargeError](err)
	if network != nil && network.Op == "dial" {
		return true
	}
	// Over Streamable HTTP each request has a stream of its own.
	return d.connector.Transport() != launcher.HTTP && (errors.Is(err, wire.ErrClosed) || tooLarge)
}

const timeout = "timeout"

// failureKind is empty for a success. A result with isError is no success, whatever its status.
func failureKind(reply *wire.Reply, err error) string {
	if wire.TimedOut(err) {
		return timeout
	}
	switch {
	case err != nil:
		return "connection"
	case reply.Failed() && !reply.Throttled():
		return fmt.Sprint("error ", reply.Code())
	case !reply.OK():
		return fmt.Sprint("HTTP ", reply.Status)
	case isToolError(reply):
		return "isError"
	case reply.NeedsInput():
		return "input required"
	}
	return ""
}

// isToolError looks for the key before it parses, since it runs for every reply.
func isToolError(reply *wire.Reply) bool {
	if !bytes.Contains(reply.Result, []byte(`"isError"`)) {
		return false
	}
	var result struct {
		IsError bool `json:"isError"`
	}
	_ = wire.Unmarshal(reply.Result, &result)
	return result.IsError
}
