package wire

import (
	"context"
	"strconv"
	"sync"
	"time"

	"github.com/mcpfine/mcpfine/internal/clock"
)

// Pipeline keeps several requests in flight over stdio from one goroutine. After each batch of replies, it refills with one write.
type Pipeline struct {
	Requests []*Request
	InFlight int
	// Next chooses the next request, or returns false to stop sending. Done receives the outcome of each request.
	// The Reply struct is reused, but the bytes that it points to stay valid.
	Next func(now time.Time) (which int, more bool)
	Done func(which int, sent time.Time, reply *Reply, err error)
}

// arrivals passes replies from the reader to a pipeline.
type arrivals struct {
	skimmer skimmer // used only by the reader goroutine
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

// skim adds the line and reports true if it is a simple reply. a may be nil.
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

// swap returns the replies that have arrived, and reuses room for the next ones.
func (a *arrivals) swap(room []arrival) []arrival {
	a.lock.Lock()
	defer a.lock.Unlock()
	replies := a.replies
	a.replies = room[:0]
	return replies
}

// pipelineRun is the state of a running Pipeline.
type pipelineRun struct {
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

// Play runs the pipeline until Next stops and every request has finished. The client must use stdio.
func (c *Client) Play(ctx context.Context, pipeline Pipeline) {
	f := &pipelineRun{Pipeline: pipeline, client: c, pipe: c.transport.(*stdio), prepared: prepare(pipeline.Requests),
		pending: map[int64]pending{}}
	f.arrivals.some = make(chan struct{}, 1)
	c.inbox.pipeline.Store(&f.arrivals)
	defer c.inbox.pipeline.Store(nil)
	timer := time.NewTimer(c.options.Timeout)
	defer timer.Stop()
	for f.fill(); len(f.pending) > 0; f.fill() {
		select {
		case <-f.arrivals.some:
			f.receive()
		case <-timer.C:
			f.receive()
			timer.Reset(f.expire())
		case <-c.inbox.failed:
			f.receive() // a server may exit right after it replies
			f.failAll(c.inbox.failure)
			return
		case <-ctx.Done():
			f.failAll(context.Cause(ctx))
			return
		}
	}
}

func (f *pipelineRun) fill() {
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

func (f *pipelineRun) receive() {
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

// expire fails the requests that have timed out, and returns the time until the next timeout.
func (f *pipelineRun) expire() (left time.Duration) {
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

func (f *pipelineRun) failAll(err error) {
	for id := range f.pending {
		f.fail(id, err)
	}
}

func (f *pipelineRun) fail(id int64, err error) {
	request := f.pending[id]
	delete(f.pending, id)
	f.Done(request.which, request.sent, nil, &StepError{f.prepared[request.which].Method, err})
}
