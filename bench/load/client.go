package load

import (
	"context"
	"errors"
	"slices"

	"github.com/mcpfine/mcpfine/bench/script"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/launcher/connection"
)

// client plays the calls in order, again and again, with answers of its own to refer to.
type client struct {
	session *connection.Connection
	player  *script.Player
	calls   []script.Call
	next    int
}

// isScripted is true if the calls cannot simply be repeated side by side.
func (j job) isScripted() bool {
	dependsOnOrder := func(call script.Call) bool {
		return script.Refers(call) || call.Expect != "" && call.Repeat < 2
	}
	return j.Session && len(j.Calls) > 0 || slices.ContainsFunc(j.Calls, dependsOnOrder)
}

// openClients gives each its own session over HTTP, if sessions are played. Over stdio all share the one server.
func (d *driver) openClients(ctx context.Context) error {
	var calls []script.Call
	for _, call := range d.Calls {
		if call.Repeat > 1 { // a sequence of answers holds only for a client that is alone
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
		c.player = &script.Player{Answer: c.session.Answer}
		d.clients = append(d.clients, c)
		if c.session != d.session {
			if _, err := c.session.ListTools(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// rehearse plays the calls once, untimed but for the first, so that a reference which can never be filled is an error and no load.
func (d *driver) rehearse(ctx context.Context) error {
	player := script.On(ctx, d.session.Client)
	for i, call := range d.Calls {
		exchanges, err := player.Play(call)
		if err != nil {
			return &wire.StepError{Step: "the call of " + call.Tool, Err: err}
		}
		script.NoteWrong(d.Result, d.connector.Masker, call, exchanges)
		if i == 0 && exchanges[0].Succeeded() && !d.session.HeldUp() {
			d.first = new(milliseconds(exchanges[0].Elapsed))
		}
	}
	return nil
}

// step makes the next call, and says how it failed. Where an earlier failure leaves a reference unfilled, the client starts over.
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
