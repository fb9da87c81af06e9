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

// schedule is a fixed rate in requests per second. It determines when each request is due, relative to the start of the load test.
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

// catchUp is how long after the end of a turn overdue requests may still be sent.
const catchUp = 2 * time.Second

// turn is one uninterrupted period of load on one target.
type turn struct {
	rate schedule
	// origin is when the load test would have started if it had never paused for other targets.
	origin, end time.Time
	endPosition time.Duration
	// next is the number of the next request. last is the number of the first request that belongs to a later turn.
	next atomic.Int64
	last int64
	// minRequests is how many requests a turn without a rate sends even if it runs over time, so that every call has a sample in
	// every turn.
	minRequests int64
}

// slot is one request's place in a turn.
type slot struct {
	number    int64
	due, sent time.Time
	// position is when the request was due, relative to the start of the load test. lag is how late mcpfine itself was in sending it.
	position, lag time.Duration
}

// takeAtOnce returns the number of the next request in a turn without a rate, and whether to send it.
func (t *turn) takeAtOnce(now time.Time) (number int64, more bool) {
	number = t.next.Add(1) - 1
	return number, now.Before(t.end) || number < t.minRequests
}

// slotAt returns the slot of a request in a turn without a rate. A request sent after the end of the turn still counts toward it.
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
	// A local server needs CPU cores too, and mcpfine's idle threads would spin on them. With a fixed rate, all threads are kept, so
	// that a thread that sleeps until its request is due does not delay one that reads responses.
	if d.Rate == 0 {
		defer quiet.SetThreads(d.threads())()
	}
	before := d.usage()
	cpu, start := proc.OwnCPU(), clock.Now()
	t := &turn{rate: schedule(d.Rate), origin: start.Add(-d.planned), end: start.Add(length), endPosition: d.planned + length}
	t.minRequests = int64(len(d.prepared))
	if t.rate > 0 {
		t.next.Store(t.rate.before(d.planned))
		t.last = t.rate.before(d.planned + length)
	}
	if d.connector.Transport() == launcher.Stdio && d.Rate == 0 && d.clients == nil {
		d.pipeline(ctx, t, stop)
	} else {
		d.runWorkers(ctx, t, stop)
	}
	spent := clock.Since(start)
	if err := context.Cause(ctx); d.isFatal(err) {
		d.fatalErr = err
	} else if err == nil {
		spent = max(spent, length)
		d.unsent.Add(max(0, t.last-t.next.Load()))
	}
	d.endTurn(d.planned, length, spent)
	d.planned += length
	d.elapsed += spent
	d.ownCPU += proc.OwnCPU() - cpu
	d.after = d.usage()
	d.cpu.addTurn(before, d.after)
}

// threads returns how many threads to use. Stdio gets one, because more would only split its batches and wake each other.
func (d *driver) threads() int {
	if d.connector.Transport() == launcher.Stdio {
		return 1
	}
	return max(1, runtime.GOMAXPROCS(0)/2)
}
