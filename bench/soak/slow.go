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
	// slowCall is the shortest call that can be tested for blocking and cancellation.
	slowCall = 150 * time.Millisecond
	// tries is how often each test is repeated, so that a briefly busy machine does not cause a finding.
	tries = 3
)

// checkSlowCalls tests whether each slow call blocks pings, and then whether it can be canceled.
func (s *soak) checkSlowCalls(ctx context.Context, c *caller) error {
	for i, call := range c.calls {
		if c.warm[i] < slowCall {
			continue
		}
		isBlocking, err := s.checkBlocking(ctx, c, i)
		if err == nil && !isBlocking { // a blocked server cannot read a cancellation either
			err = s.checkCancellation(ctx, c, i)
		}
		if s.hasFound(crashesOnCancel) {
			break
		}
		if err != nil {
			return &wire.StepError{Step: "the call of " + call.Tool, Err: err}
		}
	}
	if s.hasFound(blocks) {
		s.addNotTested("a call that blocks the server cannot be canceled; fix the blocking call first", ignoresCancel, crashesOnCancel)
	}
	if s.hasFound(crashesOnCancel) {
		s.addNotTested("the server exits when a call is canceled; fix crashes-on-cancel first", ignoresCancel)
	}
	needs := fmt.Sprintf("needs a --call that takes at least %d ms", slowCall.Milliseconds())
	s.addNotTested(needs+", to see whether it holds up other requests", blocks)
	s.addNotTested(needs+", to cancel it midway", ignoresCancel, crashesOnCancel)
	return nil
}

// answer is the response to a request, or the error that prevented one.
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

// ping returns the time until any response arrives, even an error. The modern protocol has no ping, so tools/list is used there.
func (c *caller) ping(ctx context.Context) (time.Duration, error) {
	method := "ping"
	if c.Era() == wire.Modern {
		method = listTools
	}
	sent := time.Now()
	_, err := c.Do(ctx, c.NewRequest(method, nil))
	if c.WasDelayed() { // a delay from a rate limit is not caused by the slow call
		return 0, err
	}
	return time.Since(sent), err
}

// longestPingDelay makes one call, and returns how much longer than usual the slowest ping took while the call was running.
func (c *caller) longestPingDelay(ctx context.Context, index int) (longest time.Duration, err error) {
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

func (s *soak) checkBlocking(ctx context.Context, c *caller, index int) (isBlocking bool, err error) {
	tool, length := c.calls[index].Tool, c.warm[index]
	noticeable := min(max(length/4, 100*time.Millisecond), 500*time.Millisecond)
	var delays []float64
	for range tries {
		delay, err := c.longestPingDelay(ctx, index)
		if err != nil {
			return false, err
		}
		if delay < noticeable {
			s.addPassed(blocks, "Pings are delayed by at most %s while %s runs.", show.MS(stat.Milliseconds(delay)), tool)
			return false, nil
		}
		delays = append(delays, stat.Milliseconds(delay))
	}
	s.addFinding(record.SoakFinding{ID: blocks, Holder: tool, Message: fmt.Sprintf(
		"%s blocks the server: a ping waits %s while it runs, as does any other request. "+
			"Move the tool's work off the thread that reads requests.",
		tool, show.MS(stat.Median(delays)))})
	return true, nil
}

// cancellation is what was observed when a call was canceled a quarter of the way through.
type cancellation struct {
	// before and after are the server's CPU usage before and after the cancellation, as fractions of one core.
	before, after float64
	// finished is true if the result arrived anyway, at about the usual time.
	finished bool
}

func (c *caller) cancelOnce(ctx context.Context, index int) (observed cancellation, err error) {
	request, err := c.request(index)
	if err != nil {
		return observed, err
	}
	request.ID = strconv.Quote("cancel-" + rand.Text()) // unique, because a server may remember canceled IDs across sessions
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
	observed.before = cores(quarter)
	if c.Era() == wire.Modern && c.Process == nil {
		hangUp() // the modern protocol cancels an HTTP request by closing its stream
	} else {
		_, err = c.Do(ctx, c.Notification("notifications/cancelled", map[string]any{"requestId": jsontext.Value(request.ID)}))
	}
	cores(quarter)
	observed.after = cores(3 * quarter / 2)
	select {
	case a := <-answered:
		observed.finished = a.err == nil && script.Exchange{Reply: a.reply}.Succeeded() && a.reply.At.Sub(sent) > 3*quarter
	case <-time.After(3 * quarter / 2):
	}
	return observed, cmp.Or(context.Cause(ctx), err)
}

// checkCancellation tests whether a canceled call stops. It uses two signs that the call kept running: CPU usage, and a result that
// arrives anyway. The result alone is not enough, because most SDKs suppress it.
func (s *soak) checkCancellation(ctx context.Context, c *caller, index int) error {
	const busy = 0.1
	tool := c.calls[index].Tool
	if c.connector.Transport() == launcher.HTTP && c.Era() == wire.Legacy && c.SessionID() == "" {
		s.addNotTested("the server has no sessions, so it cannot match a cancellation to a request", ignoresCancel, crashesOnCancel)
		return nil
	}
	var keptRunning, stopped int
	for range tries {
		observed, err := c.cancelOnce(ctx, index)
		if err == nil {
			_, err = c.ping(ctx)
		}
		if tree := c.Tree(); ctx.Err() == nil && tree != nil &&
			(tree.Status() != "" || c.Process != nil && errors.Is(err, wire.ErrClosed)) {
			s.addFinding(record.SoakFinding{ID: crashesOnCancel, Holder: tool, Message: "The server exits when a call to " + tool +
				" is canceled. Hosts cancel calls when the user interrupts the model. " +
				"Update the SDK, or handle cancellation in the tool."})
			return nil
		}
		if err != nil {
			return err
		}
		usesCPU := observed.before > busy && !s.hasFound(idleCPU)
		if observed.finished || usesCPU && observed.after > observed.before/2 {
			keptRunning++
		} else if usesCPU {
			stopped++
		}
	}
	s.addPassed(crashesOnCancel, "The server keeps running when %s is canceled.", tool)
	switch {
	case 2*keptRunning > tries:
		s.addFinding(record.SoakFinding{ID: ignoresCancel, Holder: tool,
			Message: tool + " keeps running after it is canceled. " +
				"Pass the request's abort signal or context to the code that does the work."})
	case 2*stopped > tries:
		s.addPassed(ignoresCancel, "%s stops when it is canceled.", tool)
	default:
		s.addNotTested(tool+" returns no result after it is canceled, but CPU usage does not show whether it stopped", ignoresCancel)
	}
	return nil
}
