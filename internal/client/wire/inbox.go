package wire

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpfine/mcpfine/internal/clock"
	"github.com/mcpfine/mcpfine/internal/lazy"
)

// Limits on how much the client keeps from a server that sends a lot.
const (
	maxKept       = 100
	maxStrayBytes = 8 << 10
)

// Stray is output on stdout that is not an MCP message.
type Stray struct {
	Text string
	When Moment
}

// Moment is the phase of a server's life in which it wrote stray output.
type Moment string

// The moments, in order.
const (
	BeforeFirstReply Moment = "before the first reply"
	BetweenReplies   Moment = "between replies"
	AtExit           Moment = "at exit"
)

// Heard is everything that a server sent other than replies.
type Heard struct {
	Messages []Message // the first notifications and requests
	Stray    []Stray   // the first stray output in each phase
	Strays   map[Moment]int
	// Noise has one example of each kind of stray line. Lines that differ only in their numbers are the same kind.
	Noise  []string
	Faults []Fault
}

// inbox receives everything that a server sends, over any transport, and routes each reply to the request that waits for it.
type inbox struct {
	answer  func(request Message)
	delayed atomic.Bool
	// pipeline is set while a Pipeline runs. It receives the replies that no other request waits for.
	pipeline atomic.Pointer[arrivals]

	lock     sync.Mutex
	waiting  map[string]chan *Reply
	heard    Heard
	moment   Moment
	counts   map[string]int
	notified chan struct{} // closed and replaced at each notification
	failure  error
	failed   chan struct{}
}

func newInbox() *inbox {
	return &inbox{
		waiting:  map[string]chan *Reply{},
		heard:    Heard{Strays: map[Moment]int{}},
		moment:   BeforeFirstReply,
		counts:   map[string]int{},
		notified: make(chan struct{}),
		failed:   make(chan struct{}),
	}
}

func (in *inbox) deliver(reply *Reply) {
	in.lock.Lock()
	defer in.lock.Unlock()
	if reply.Method == "" {
		if in.moment == BeforeFirstReply {
			in.moment = BetweenReplies
		}
		key := reply.Key()
		if key == "" {
			key = "null" // the id of a reply to a request that could not be parsed
		}
		if waiter := in.waiting[key]; waiter != nil {
			delete(in.waiting, key)
			waiter <- reply
		} else if arrivals := in.pipeline.Load(); arrivals != nil {
			arrivals.add(key, reply)
		}
		return
	}
	if _, counted := in.counts[reply.Method]; counted || len(in.counts) < maxKept {
		in.counts[reply.Method]++
	}
	if len(in.heard.Messages) < maxKept {
		in.heard.Messages = append(in.heard.Messages, reply.Message)
	}
	close(in.notified)
	in.notified = make(chan struct{})
	if reply.ID != nil {
		go in.answer(reply.Message)
	}
}

func (in *inbox) stray(text []byte) {
	in.lock.Lock()
	defer in.lock.Unlock()
	in.heard.Strays[in.moment]++
	if in.heard.Strays[in.moment] <= maxKept {
		in.heard.Noise = WithNoise(in.heard.Noise, string(text[:min(len(text), maxStrayBytes)]))
	}
	if in.heard.Strays[in.moment] == 1 {
		in.heard.Stray = append(in.heard.Stray, Stray{string(text[:min(len(text), maxStrayBytes)]), in.moment})
	}
}

var number = lazy.Regexp(`[0-9a-f]*[0-9][0-9a-f]*`)

// kindOfNoise returns a key that is the same for lines that differ only in timestamps, counts or ids.
func kindOfNoise(line string) string { return number().ReplaceAllString(line, "#") }

// WithNoise appends a line, unless lines already has one of the same kind or is full.
func WithNoise(lines []string, line string) []string {
	const maxKinds = 30
	if len(lines) == maxKinds {
		return lines
	}
	kind := kindOfNoise(line)
	if slices.ContainsFunc(lines, func(other string) bool { return kindOfNoise(other) == kind }) {
		return lines
	}
	return append(lines, line)
}

// fail makes all pending and future waits return an error. The first error wins.
func (in *inbox) fail(err error) {
	in.lock.Lock()
	defer in.lock.Unlock()
	if in.failure == nil {
		in.failure = err
		close(in.failed)
	}
}

func (in *inbox) expect(request *Request) chan *Reply {
	waiter := make(chan *Reply, 1)
	in.lock.Lock()
	defer in.lock.Unlock()
	in.waiting[key(request.ID)] = waiter
	return waiter
}

// exchange sends a request and waits for the reply with its id.
func (in *inbox) exchange(ctx context.Context, request *Request, send func(body []byte) error) (*Reply, error) {
	if request.ID == "" {
		return &Reply{At: clock.Now()}, send(request.Body())
	}
	var err error
	waiter := request.awaited
	if waiter == nil {
		waiter = in.expect(request)
		err = send(request.Body())
	}
	if err == nil {
		select {
		case reply := <-waiter:
			return reply, nil
		case <-in.failed:
			err = in.failure
		case <-ctx.Done():
			err = context.Cause(ctx)
		}
	}
	in.lock.Lock()
	defer in.lock.Unlock()
	delete(in.waiting, key(request.ID))
	if len(waiter) > 0 { // a server may exit right after it replies
		return <-waiter, nil
	}
	return nil, err
}

// Heard returns everything that the server has sent so far other than replies.
func (c *Client) Heard() Heard {
	c.inbox.lock.Lock()
	defer c.inbox.lock.Unlock()
	heard := c.inbox.heard
	return Heard{
		Messages: slices.Clone(heard.Messages),
		Stray:    slices.Clone(heard.Stray),
		Strays:   maps.Clone(heard.Strays),
		Noise:    slices.Clone(heard.Noise),
		Faults:   slices.Clone(heard.Faults),
	}
}

// Await waits until the server has sent more than seen notifications of a method, and returns how many it has sent.
func (c *Client) Await(ctx context.Context, method string, seen int, limit time.Duration) int {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	for {
		c.inbox.lock.Lock()
		count, notified := c.inbox.counts[method], c.inbox.notified
		c.inbox.lock.Unlock()
		if count > seen || ctx.Err() != nil {
			return count
		}
		select {
		case <-notified:
		case <-ctx.Done():
		}
	}
}

// Closing tells the client that shutdown has begun, so that later stray output is recorded as AtExit.
func (c *Client) Closing() {
	c.inbox.lock.Lock()
	defer c.inbox.lock.Unlock()
	c.inbox.moment = AtExit
}
