package soak

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"math"

	"github.com/mcpfine/mcpfine/bench/script"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/show"
)

// caller makes the user's calls in order. If there are none, it requests tools/list.
type caller struct {
	*launch
	calls  []script.Call
	player *script.Runner
	// warm is the duration of each call after warm-up.
	warm []time.Duration
	// isSlow marks the slow calls, which are made only once every period passes.
	isSlow []bool
	passes int
	period int
	made   map[string]int
	// failing counts the consecutive passes in which a call failed.
	failing int
}

const listTools = "tools/list"

// newCaller warms up the server by making every call twice, because the first call may include lazy initialization.
func newCaller(ctx context.Context, l *launch, calls []script.Call) (*caller, error) {
	c := &caller{launch: l, calls: calls, player: script.On(ctx, l.Client), period: 1, made: map[string]int{}}
	c.warm, c.isSlow = make([]time.Duration, len(calls)), make([]bool, len(calls))
	for range 2 {
		for i, call := range calls {
			elapsed, err := c.make(call)
			if err != nil {
				return nil, err
			}
			c.warm[i] = min(cmp.Or(c.warm[i], elapsed), elapsed)
		}
	}
	clear(c.made)
	c.throttleSlowCalls()
	return c, nil
}

// throttleSlowCalls limits calls that are far slower than the others to a third of the time, so that the fast calls run often enough
// to reveal a leak. It does nothing if the calls refer to each other's results, because they must then stay in order.
func (c *caller) throttleSlowCalls() {
	const farSlower = 20
	if len(c.calls) < 2 || slices.ContainsFunc(c.calls, script.Refers) {
		return
	}
	var quick, slow time.Duration
	for i, elapsed := range c.warm {
		c.isSlow[i] = elapsed >= slowCall && elapsed > farSlower*slices.Min(c.warm)
		if c.isSlow[i] {
			slow += elapsed
		} else {
			quick += elapsed
		}
	}
	c.period = max(1, int(2*slow/max(quick, time.Millisecond)))
}

// failedCall is a call that the server answered with an error.
type failedCall struct{ tool, message string }

func (f failedCall) Error() string {
	return fmt.Sprintf(`the call to %s failed: %s; fix the call, or pass --expect '{"isError":true}' to soak test the error path`,
		f.tool, show.Clip(show.SingleSpaced(f.message), 200))
}

func (c *caller) make(call script.Call) (elapsed time.Duration, err error) {
	exchanges, err := c.player.Run(call)
	c.made[call.Tool] += len(exchanges)
	for _, e := range exchanges {
		elapsed = e.Elapsed
		if err == nil && !e.Succeeded() && !call.ExpectsError() {
			err = failedCall{call.Tool, cmp.Or(e.Text, wire.Refusal{Reply: e.Reply}.Error())}
		}
	}
	return elapsed, err
}

// pass runs through the calls once and returns how many it made. It tolerates occasional error results, which are normal for a
// server that depends on other services.
func (c *caller) pass(ctx context.Context) (count int, err error) {
	const maxFailing = 20
	if len(c.calls) == 0 {
		c.made[listTools]++
		_, err := c.ListTools(ctx)
		return 1, err
	}
	c.passes++
	for i, call := range c.calls {
		if err == nil && (!c.isSlow[i] || c.passes%c.period == 0) {
			_, err = c.make(call)
			count += max(1, call.Repeat)
		}
	}
	c.failing++
	if _, isAnswer := errors.AsType[failedCall](err); isAnswer && c.failing < maxFailing {
		return count, nil
	}
	c.failing = 0
	return count, err
}

func (c *caller) skipSlowCalls() { c.period = math.MaxInt }

// passSize returns the number of calls in a pass without slow calls.
func (c *caller) passSize() (count int) {
	for i, call := range c.calls {
		if !c.isSlow[i] {
			count += max(1, call.Repeat)
		}
	}
	return max(1, count)
}

// cycle returns the number of calls after which the mix of fast and slow calls repeats.
func (c *caller) cycle() (count int) {
	for i, call := range c.calls {
		times := c.period
		if c.isSlow[i] {
			times = 1
		}
		count += times * max(1, call.Repeat)
	}
	return max(1, count)
}

// request builds the request for the call at index. If that call has references, request first makes the earlier calls to fill them.
func (c *caller) request(index int) (request *wire.Request, err error) {
	for i := 0; i < index && err == nil && script.Refers(c.calls[index]); i++ {
		_, err = c.make(c.calls[i])
	}
	if err != nil {
		return nil, err
	}
	params, err := c.player.Params(c.calls[index])
	return c.NewRequest("tools/call", params), err
}
