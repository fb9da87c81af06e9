package load

import (
	"context"
	"errors"
	"slices"

	"github.com/mcpfine/mcpfine/bench/script"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/launcher/connection"
)

// client repeats the calls in order. It keeps its own results, which later calls can refer to.
type client struct {
	session *connection.Connection
	player  *script.Runner
	calls   []script.Call
	next    int
}

// isScripted reports whether the calls must be made in order, instead of being repeated independently.
func (j job) isScripted() bool {
	dependsOnOrder := func(call script.Call) bool {
		return script.Refers(call) || call.Expect != "" && call.Repeat < 2
	}
	return j.Session && len(j.Calls) > 0 || slices.ContainsFunc(j.Calls, dependsOnOrder)
}

// openClients creates one client per worker. With --session over HTTP, each gets its own MCP session. Otherwise they share one.
func (d *driver) openClients(ctx context.Context) error {
	var calls []script.Call
	for _, call := range d.Calls {
		if call.Repeat > 1 { // an expected sequence of results is only valid when there is a single client
			call.Expect = ""
		}
		calls = append(calls, slices.Repeat([]script.Call{call}, max(1, call.Repeat))...)
	}
	for i := range d.Concurrency {
		c := &client{session: d.session, calls: calls}
		if i > 0 && d.Session && d.connector.URL != "" {
			var err error
			c.session, err = d.connector.Open(ctx, d.session.Era())
			if err != nil {
				return err
			}
		}
		c.player = &script.Runner{Answer: c.session.Answer}
		d.clients = append(d.clients, c)
		if c.session != d.session {
			if _, err := c.session.ListTools(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// dryRun makes the calls once before the load test, so that a reference that can never be filled is reported as an error. Only the
// first call is timed.
func (d *driver) dryRun(ctx context.Context) error {
	player := script.On(ctx, d.session.Client)
	for i, call := range d.Calls {
		exchanges, err := player.Run(call)
		if err != nil {
			return &wire.StepError{Step: "the call of " + call.Tool, Err: err}
		}
		script.NoteWrong(d.Result, d.connector.Masker, call, exchanges)
		if i == 0 && exchanges[0].Succeeded() && !d.session.WasDelayed() {
			d.first = new(milliseconds(exchanges[0].Elapsed))
		}
	}
	return nil
}

// step makes the next call. failure is the kind of failure, or "" for a success. If an earlier failure leaves a reference unfilled,
// the client starts again from the first call.
func (c *client) step(ctx context.Context) (reply *wire.Reply, failure string, err error) {
	c.player.Send = func(params map[string]any) (*wire.Reply, error) {
		return c.session.DoOnce(ctx, c.session.NewRequest("tools/call", params))
	}
	call := c.calls[c.next]
	c.next = (c.next + 1) % len(c.calls)
	e, err := c.player.Ask(call)
	if _, unfilled := errors.AsType[script.UnfilledError](err); unfilled {
		c.next = 0
		return nil, "unfilled reference", err
	}
	failure = failureKind(e.Reply, err, true)
	switch {
	case call.ExpectsError() && err == nil && e.Reply.JSONRPC != "" && !e.Succeeded():
		failure = ""
	case failure == "" && call.Expect != "" && !e.Meets(call.Expect):
		failure = "wrong answer"
	}
	return e.Reply, failure, err
}
