package wire

import (
	"context"
	"strconv"
	"sync"
	"time"

	"github.com/mcpfine/mcpfine/internal/clock"
)

// Pipeline keeps requests in flight over stdio from one goroutine. All the replies of one read are answered by one write.
type Pipeline struct {
	Requests []*Request
	InFlight int
	// Next chooses the request to send now, or ends the sending. Done is told how each went; what its reply points to holds for good.
	Next func(now time.Time) (which int, more bool)
	Done func(which int, sent time.Time, reply *Reply, err error)
}

// arrivals passes replies from the reader to a pipeline.
type arrivals struct {
	skimmer skimmer // the reader's own
	lock    sync.Mutex
	replies []arrival
	some    chan struct{}
}

type arrival struct {
	id int64
	Reply
}

func (a *arrivals) add(id string, reply *Reply) {
	number, _ := strconv.ParseInt(id, 10, 64)
	a.lock.Lock()
	defer a.lock.Unlock()
	a.replies = append(a.replies, arrival{number, *reply})
	if len(a.replies) == 1 {
		select {
		case a.some <- struct{}{}:
		default:
		}
	}
}

// skim takes a line if it is a usual reply. It may be called on nil.
func (a *arrivals) skim(line []byte, at time.Time) bool {
	if a == nil {
		return false
	}
	id, like := a.skimmer.skim(line)
	if like != nil {
		a.add(string(id), &Reply{Message: like.Message, Raw: like.raw, At: at})
	}
	return like != nil
}

// swap takes the replies, and leaves room for the next.
func (a *arrivals) swap(room []arrival) []arrival {
	a.lock.Lock()
	defer a.lock.Unlock()
	replies := a.replies
	a.replies = room[:0]
	return replies
}

// flow is a pipeline under way.
type flow struct {
	Pipeline
	client   *Client
	pipe     *stdio
	prepared []Request
	pending  map[int64]pending
	arrivals arrivals
	replies  []arrival
	batch    []byte
}

type pending struct {
	which int
	sent  time.Time
}

// Play returns once nothing more is sent and every request is done. The client must be one over stdio.
func (c *Client) Play(ctx context.Context, pipeline Pipeline) {
	f := &flow{Pipeline: pipeline, client: c, pipe: c.transport.(*stdio), prepared: prepare(pipeline.Requests),
		pending: map[int64]pending{}}
	f.arrivals.some = make(chan struct{}, 1)
	c.inbox.pipeline.Store(&f.arrivals)
	defer c.inbox.pipeline.Store(nil)
	alarm := time.NewTimer(c.options.Timeout)
	defer alarm.Stop()
	for f.fill(); len(f.pending) > 0; f.fill() {
		select {
		case <-f.arrivals.some:
			f.receive()
		case <-alarm.C:
			f.receive()
			alarm.Reset(f.expire())
		case <-c.inbox.failed:
			f.receive() // a server may reply and exit at once
			f.failAll(c.inbox.failure)
			return
		case <-ctx.Done():
			f.failAll(context.Cause(ctx))
			return
		}
	}
}

func (f *flow) fill() {
	now := clock.Now()
	f.batch = f.batch[:0]
	for len(f.pending) < f.InFlight {
		which, more := f.Next(now)
		if !more {
			break
		}
		id := f.client.lastID.Add(1)
		f.pending[id] = pending{which, now}
		f.batch = strconv.AppendInt(append(f.batch, upToID...), id, 10)
		f.batch = append(f.prepared[which].appendAfterID(f.batch), '\n')
	}
	if len(f.batch) > 0 && f.pipe.enqueue(f.batch) {
		go f.pipe.flush()
	}
}

func (f *flow) receive() {
	f.replies = f.arrivals.swap(f.replies)
	for i := range f.replies {
		arrived := &f.replies[i]
		if request, isAwaited := f.pending[arrived.id]; isAwaited {
			delete(f.pending, arrived.id)
			f.client.noteEncoding(&arrived.Reply)
			f.Done(request.which, request.sent, &arrived.Reply, nil)
		}
	}
}

// expire gives up on the requests whose time is over, and says how long it is until the next one's is.
func (f *flow) expire() (left time.Duration) {
	limit := f.client.options.Timeout
	left = limit
	for id, request := range f.pending {
		if waited := clock.Since(request.sent); waited < limit {
			left = min(left, limit-waited)
		} else {
			f.fail(id, f.client.timedOut)
		}
	}
	return left
}

func (f *flow) failAll(err error) {
	for id := range f.pending {
		f.fail(id, err)
	}
}

func (f *flow) fail(id int64, err error) {
	request := f.pending[id]
	delete(f.pending, id)
	f.Done(request.which, request.sent, nil, &StepError{f.prepared[request.which].Method, err})
}
