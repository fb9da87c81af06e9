package load

import (
	"context"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/mcpfine/mcpfine/internal/client/proc"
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
	endPosition time.Duration
	// next is the number of the next request, and last that of the first which belongs to a later turn.
	next atomic.Int64
	last int64
	// least is how many requests a turn without a rate makes even if they outlast it, so that every call has a sample in every turn.
	least int64
}

// slot is one request's place in a turn.
type slot struct {
	number    int64
	due, sent time.Time
	// position is when it was due, from the start of the load; lag is how late mcpfine itself is for it.
	position, lag time.Duration
}

// takeAtOnce numbers the next request of a turn without a rate.
func (t *turn) takeAtOnce(now time.Time) (number int64, more bool) {
	number = t.next.Add(1) - 1
	return number, now.Before(t.end) || number < t.least
}

// slotAt is for a request without a rate. One that is sent after the end of its turn still belongs to that.
func (t *turn) slotAt(sent time.Time) slot {
	return slot{due: sent, sent: sent, position: min(sent.Sub(t.origin), t.endPosition-1)}
}

// take waits until the next request is due. It returns false at the end of the turn.
func (t *turn) take(ctx context.Context) (s slot, more bool) {
	free := clock.Now()
	if t.rate == 0 {
		s = t.slotAt(free)
		s.number, more = t.takeAtOnce(free)
		return s, more
	}
	if free.Sub(t.end) > catchUp {
		return s, false
	}
	s.number = t.next.Add(1) - 1
	if s.number >= t.last {
		return s, false
	}
	s.position = t.rate.due(s.number)
	s.due, s.sent = t.origin.Add(s.position), free
	if s.due.After(free) {
		proc.SleepUntil(ctx, s.due)
		s.sent = clock.Now()
		s.lag = s.sent.Sub(s.due)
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
		defer quiet.SetThreads(d.threads())()
	}
	before := d.usage()
	cpu, start := proc.OwnCPU(), clock.Now()
	t := &turn{rate: schedule(d.Rate), origin: start.Add(-d.played), end: start.Add(length), endPosition: d.played + length}
	t.least = int64(len(d.prepared))
	if t.rate > 0 {
		t.next.Store(t.rate.before(d.played))
		t.last = t.rate.before(d.played + length)
	}
	if d.connector.Transport() == launcher.Stdio && d.Rate == 0 && d.clients == nil {
		d.pipeline(ctx, t, stop)
	} else {
		d.sideBySide(ctx, t, stop)
	}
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
	d.after = d.usage()
	d.cpu.addTurn(before, d.after)
}

// threads is one for a pipe, where more would only split its batches and wake each other.
func (d *driver) threads() int {
	if d.connector.Transport() == launcher.Stdio {
		return 1
	}
	return max(1, runtime.GOMAXPROCS(0)/2)
}
