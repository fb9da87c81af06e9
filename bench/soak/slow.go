package soak

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"errors"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/script"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/clock"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/stat"
	"github.com/mcpfine/mcpfine/launcher"
)

const (
	// slowCall is the least time in which a call can be seen to hold up others, or be cancelled.
	slowCall = 150 * time.Millisecond
	// tries keeps a moment of a busy machine from becoming a finding.
	tries = 3
)

// watchSlowCalls makes each slow call beside pings, and then cancels it.
func (s *soak) watchSlowCalls(ctx context.Context, c *caller) error {
	for i, call := range c.calls {
		if c.warm[i] < slowCall {
			continue
		}
		isBlocking, err := s.watchPings(ctx, c, i)
		if err == nil && !isBlocking { // a server that reads nothing cannot read a cancellation either
			err = s.watchCancel(ctx, c, i)
		}
		if s.hasFound(crashesOnCancel) {
			break
		}
		if err != nil {
			return &wire.StepError{Step: "the call of " + call.Tool, Err: err}
		}
	}
	if s.hasFound(blocks) {
		s.cannotSee("a call that blocks cannot be cancelled; fix that first", ignoresCancel, crashesOnCancel)
	}
	if s.hasFound(crashesOnCancel) {
		s.cannotSee("the server exits when a call is cancelled; fix that first", ignoresCancel)
	}
	s.cannotSee(fmt.Sprintf("no named call takes %d ms", slowCall.Milliseconds()), blocks, ignoresCancel, crashesOnCancel)
	return nil
}

// answer is how a request ended.
type answer struct {
	reply *wire.Reply
	err   error
}

func (c *caller) send(ctx context.Context, request *wire.Request) <-chan answer {
	answered := make(chan answer, 1)
	go func() {
		reply, err := c.Do(ctx, request)
		answered <- answer{reply, err}
	}()
	return answered
}

// ping takes any reply for an answer. The modern era has no ping, so the list stands in.
func (c *caller) ping(ctx context.Context) (time.Duration, error) {
	method := "ping"
	if c.Era() == wire.Modern {
		method = listTools
	}
	sent := time.Now()
	_, err := c.Do(ctx, c.NewRequest(method, nil))
	if c.HeldUp() { // by a rate limit, which is no fault of the call
		return 0, err
	}
	return time.Since(sent), err
}

// longestHold is how much longer than usual the slowest ping took during one call.
func (c *caller) longestHold(ctx context.Context, index int) (longest time.Duration, err error) {
	request, err := c.request(index)
	if err != nil {
		return 0, err
	}
	usual, err := c.ping(ctx)
	answered := c.send(ctx, request)
	for err == nil {
		select {
		case a := <-answered:
			return max(0, longest-usual), a.err
		case <-time.After(20 * time.Millisecond):
		}
		var waited time.Duration
		waited, err = c.ping(ctx)
		longest = max(longest, waited)
	}
	return 0, err
}

func (s *soak) watchPings(ctx context.Context, c *caller, index int) (isBlocking bool, err error) {
	tool, length := c.calls[index].Tool, c.warm[index]
	noticeable := min(max(length/4, 100*time.Millisecond), 500*time.Millisecond)
	var holds []float64
	for range tries {
		hold, err := c.longestHold(ctx, index)
		if err != nil {
			return false, err
		}
		if hold < noticeable {
			s.clear(blocks, "While %s runs, a ping waits %s at most.", tool, show.MS(stat.Milliseconds(hold)))
			return false, nil
		}
		holds = append(holds, stat.Milliseconds(hold))
	}
	s.find(record.SoakFinding{ID: blocks, Holder: tool, Message: fmt.Sprintf(
		"While %s runs, a ping waits %s, and so does every other call. Move its work off the thread that reads requests.",
		tool, show.MS(stat.Median(holds)))})
	return true, nil
}

// cancelled is what was seen of one call that was cancelled a quarter of the way through.
type cancelled struct {
	// before and after are the shares of a core that the server used.
	before, after float64
	// finished is true if the result came all the same, at about its usual time.
	finished bool
}

func (c *caller) cancelOnce(ctx context.Context, index int) (seen cancelled, err error) {
	request, err := c.request(index)
	if err != nil {
		return seen, err
	}
	request.ID = strconv.Quote("cancel-" + rand.Text()) // a server may remember it beyond this session
	waiting, hangUp := context.WithCancel(ctx)
	defer hangUp()
	quarter, sent := c.warm[index]/4, time.Now()
	answered := c.send(waiting, request)
	cores := func(length time.Duration) (share float64) {
		if c.watch == nil {
			_ = clock.Sleep(ctx, length)
		} else {
			share, _ = c.coresDuring(ctx, length)
		}
		return share
	}
	seen.before = cores(quarter)
	if c.Era() == wire.Modern && c.Process == nil {
		hangUp() // which is how that era cancels over HTTP
	} else {
		_, err = c.Do(ctx, c.Notification("notifications/cancelled", map[string]any{"requestId": jsontext.Value(request.ID)}))
	}
	cores(quarter)
	seen.after = cores(3 * quarter / 2)
	select {
	case a := <-answered:
		seen.finished = a.err == nil && script.Exchange{Reply: a.reply}.Succeeded() && a.reply.At.Sub(sent) > 3*quarter
	case <-time.After(3 * quarter / 2):
	}
	return seen, cmp.Or(context.Cause(ctx), err)
}

// watchCancel has two kinds of evidence: the processor, and a result that comes all the same. Most SDKs hold such a result back.
func (s *soak) watchCancel(ctx context.Context, c *caller, index int) error {
	const computes = 0.1
	tool := c.calls[index].Tool
	if c.connector.Transport() == launcher.HTTP && c.Era() == wire.Legacy && c.SessionID() == "" {
		s.cannotSee("without sessions, a server cannot tell whose request is cancelled", ignoresCancel, crashesOnCancel)
		return nil
	}
	var ranOn, stopped int
	for range tries {
		seen, err := c.cancelOnce(ctx, index)
		if err == nil {
			_, err = c.ping(ctx)
		}
		if tree := c.Tree(); ctx.Err() == nil && tree != nil &&
			(tree.Status() != "" || c.Process != nil && errors.Is(err, wire.ErrClosed)) {
			s.find(record.SoakFinding{ID: crashesOnCancel, Holder: tool, Message: "The server exits when a call of " + tool +
				" is cancelled, which hosts do when the user stops a turn. Update the SDK, or handle the cancellation in the tool."})
			return nil
		}
		if err != nil {
			return err
		}
		cpuTells := seen.before > computes && !s.hasFound(idleCPU)
		if seen.finished || cpuTells && seen.after > seen.before/2 {
			ranOn++
		} else if cpuTells {
			stopped++
		}
	}
	s.clear(crashesOnCancel, "The server stays up when %s is cancelled.", tool)
	switch {
	case 2*ranOn > tries:
		s.find(record.SoakFinding{ID: ignoresCancel, Holder: tool,
			Message: tool + " runs on after it is cancelled. Pass the request's signal or context to its work."})
	case 2*stopped > tries:
		s.clear(ignoresCancel, "%s stops when it is cancelled.", tool)
	default:
		s.cannotSee(tool+" gives no result once it is cancelled, and the processor does not show whether it stopped", ignoresCancel)
	}
	return nil
}
