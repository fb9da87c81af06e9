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

// What is kept of a talkative server is bounded.
const (
	maxKept       = 100
	maxStrayBytes = 8 << 10
)

// Stray is output on stdout that is no MCP message.
type Stray struct {
	Text string
	When Moment
}

// Moment places stray output in a server's life.
type Moment string

// The moments, in order.
const (
	BeforeFirstReply Moment = "before the first reply"
	BetweenReplies   Moment = "between replies"
	AtExit           Moment = "at exit"
)

// Heard is what a server sent besides replies.
type Heard struct {
	Messages []Message // its first notifications and requests
	Stray    []Stray   // the first at each moment
	Strays   map[Moment]int
	// Noise has the first of each kind of stray line. Lines that differ only in their numbers are of one kind.
	Noise  []string
	Faults []Fault
}

// inbox takes all that a server sends, whatever the transport, and hands replies to those who wait.
type inbox struct {
	answer func(request Message)
	heldUp atomic.Bool
	// pipeline is set while one plays, and takes the replies that nobody waits for.
	pipeline atomic.Pointer[arrivals]

	lock    sync.Mutex
	waiting map[string]chan *Reply
	heard   Heard
	moment  Moment
	counts  map[string]int
	news    chan struct{} // closed and replaced at each notification
	failure error
	failed  chan struct{}
}

func newInbox() *inbox {
	return &inbox{
		waiting: map[string]chan *Reply{},
		heard:   Heard{Strays: map[Moment]int{}},
		moment:  BeforeFirstReply,
		counts:  map[string]int{},
		news:    make(chan struct{}),
		failed:  make(chan struct{}),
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
	close(in.news)
	in.news = make(chan struct{})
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

// kindOfNoise is the same for lines that differ only in their times, counts or ids.
func kindOfNoise(line string) string { return number().ReplaceAllString(line, "#") }

// WithNoise adds a line unless one of its kind is there, or many are.
func WithNoise(lines []string, line string) []string {
	const mostKinds = 30
	if len(lines) == mostKinds {
		return lines
	}
	kind := kindOfNoise(line)
	if slices.ContainsFunc(lines, func(other string) bool { return kindOfNoise(other) == kind }) {
		return lines
	}
	return append(lines, line)
}

// fail ends every wait, now and later, with the first error given.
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
	if len(waiter) > 0 { // a server may reply and exit at once
		return <-waiter, nil
	}
	return nil, err
}

// Heard returns what the server has sent so far besides replies.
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
		count, news := c.inbox.counts[method], c.inbox.news
		c.inbox.lock.Unlock()
		if count > seen || ctx.Err() != nil {
			return count
		}
		select {
		case <-news:
		case <-ctx.Done():
		}
	}
}

// Closing marks later stray output as coming at exit.
func (c *Client) Closing() {
	c.inbox.lock.Lock()
	defer c.inbox.lock.Unlock()
	c.inbox.moment = AtExit
}
