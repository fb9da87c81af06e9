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

// caller makes the named calls in order, or asks for the list of tools if there are none.
type caller struct {
	*launch
	calls  []script.Call
	player *script.Player
	// warm is how long each call takes once it has been made before.
	warm []time.Duration
	// isSeldom marks the calls that are made only in one of so many passes.
	isSeldom []bool
	passes   int
	period   int
	made     map[string]int
	// failing counts the passes in a row in which a call failed.
	failing int
}

const listTools = "tools/list"

// newCaller makes every call twice: the first may pay for what the server does lazily.
func newCaller(ctx context.Context, l *launch, calls []script.Call) (*caller, error) {
	c := &caller{launch: l, calls: calls, player: script.On(ctx, l.Client), period: 1, made: map[string]int{}}
	c.warm, c.isSeldom = make([]time.Duration, len(calls)), make([]bool, len(calls))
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
	c.spareTheSlow()
	return c, nil
}

// spareTheSlow gives calls that are far slower than the others a third of the time, so that the quick ones are made often enough
// to show a leak. Calls that refer to each other keep their order.
func (c *caller) spareTheSlow() {
	const farSlower = 20
	if len(c.calls) < 2 || slices.ContainsFunc(c.calls, script.Refers) {
		return
	}
	var quick, slow time.Duration
	for i, elapsed := range c.warm {
		c.isSeldom[i] = elapsed >= slowCall && elapsed > farSlower*slices.Min(c.warm)
		if c.isSeldom[i] {
			slow += elapsed
		} else {
			quick += elapsed
		}
	}
	c.period = max(1, int(2*slow/max(quick, time.Millisecond)))
}

// failedCall is a call that the server answered with an error.
type failedCall struct{ tool, words string }

func (f failedCall) Error() string {
	return fmt.Sprintf(`the call of %s fails: %s; mend the call, or soak the failure itself with --expect '{"isError":true}'`,
		f.tool, show.Clip(show.SingleSpaced(f.words), 200))
}

func (c *caller) make(call script.Call) (elapsed time.Duration, err error) {
	exchanges, err := c.player.Play(call)
	c.made[call.Tool] += len(exchanges)
	for _, e := range exchanges {
		elapsed = e.Elapsed
		if !e.Succeeded() && !call.ExpectsError() {
			err = cmp.Or(err, error(failedCall{call.Tool, cmp.Or(e.Text, wire.Refusal{Reply: e.Reply}.Error())}))
		}
	}
	return elapsed, err
}

// pass puts up with a failure now and then, as a server has that depends on others.
func (c *caller) pass(ctx context.Context) (count int, err error) {
	const mostFailing = 20
	if len(c.calls) == 0 {
		c.made[listTools]++
		_, err := c.ListTools(ctx)
		return 1, err
	}
	c.passes++
	for i, call := range c.calls {
		if err == nil && (!c.isSeldom[i] || c.passes%c.period == 0) {
			_, err = c.make(call)
			count += max(1, call.Repeat)
		}
	}
	c.failing++
	if _, isAnswer := errors.AsType[failedCall](err); isAnswer && c.failing < mostFailing {
		return count, nil
	}
	c.failing = 0
	return count, err
}

func (c *caller) skipSlowCalls() { c.period = math.MaxInt }

// passSize is the number of calls in a pass that has no slow calls.
func (c *caller) passSize() (count int) {
	for i, call := range c.calls {
		if !c.isSeldom[i] {
			count += max(1, call.Repeat)
		}
	}
	return max(1, count)
}

// cycle is the number of calls after which their mix repeats.
func (c *caller) cycle() (count int) {
	for i, call := range c.calls {
		times := c.period
		if c.isSeldom[i] {
			times = 1
		}
		count += times * max(1, call.Repeat)
	}
	return max(1, count)
}

// request builds one of the calls, with its references filled from the calls before it, which are made for that.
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
