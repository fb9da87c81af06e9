package check

import (
	"cmp"
	"slices"

	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/launcher/connection"
)

// sendOn makes one exchange. It waits the whole time-out, since a slow server is no faulty one.
func (p *prober) sendOn(s *connection.Connection, request *wire.Request) exchange {
	request.Patience = cmp.Or(request.Patience, p.hurry)
	reply, err := s.Do(p.ctx, request)
	return p.remember(request, reply, err)
}

func (p *prober) remember(request *wire.Request, reply *wire.Reply, err error) exchange {
	p.last = exchange{request, cmp.Or(reply, &wire.Reply{}), err}
	p.history = append(p.history, p.last)
	return p.last
}

// send uses the main session. If the request was the death of that, it opens another, so that one fault fails one check.
func (p *prober) send(request *wire.Request) exchange {
	e := p.sendOn(p.Connection, request)
	if e.Throttled() {
		p.lost = &wire.StepError{Step: request.Method, Err: wire.Refusal{Reply: e.Reply}}
	} else if e.err != nil && request.Verb == "" && p.lost == nil {
		p.reopen()
	}
	return e
}

func (p *prober) ask(method string, params map[string]any) exchange {
	return p.send(p.NewRequest(method, params))
}

// reopen closes first, since a server need not be able to run twice at once.
func (p *prober) reopen() {
	p.finish(p.Connection)
	again, err := p.connector.Open(p.ctx, p.era)
	if err != nil {
		p.lost = err
		return
	}
	p.earlier = p.heardSoFar()
	p.Connection = again
	if p.Declares("tools") {
		_, _ = p.List(p.ctx, "tools/list") // a call's headers are made from its tool's schema
	}
}

// heardSoFar is what the main session, and those that it replaced, sent besides replies.
func (p *prober) heardSoFar() wire.Heard {
	heard := p.Heard()
	heard.Stray = slices.Concat(p.earlier.Stray, heard.Stray)
	heard.Messages = slices.Concat(p.earlier.Messages, heard.Messages)
	return heard
}

func (c *checker) finish(s *connection.Connection) {
	s.Close()
	s.WarnOfFaults(c.result)
}

// inFresh runs a probe in a process or connection of its own, in which nothing has been said.
// A failure stands only if the server takes a second session at all.
func (p *prober) inFresh(probe func(*connection.Connection) error) error {
	s, err := p.connector.Dial(p.ctx, p.era)
	if err != nil {
		return skipped("a second session could not be started: " + err.Error())
	}
	outcome := probe(s)
	p.finish(s)
	if outcome == nil || isSkip(outcome) {
		return outcome
	}
	return p.inSecond(func(*connection.Connection) error { return outcome })
}

// inSecond runs a probe in an open session of its own.
func (p *prober) inSecond(probe func(*connection.Connection) error) error {
	s, err := p.connector.Open(p.ctx, p.era)
	if err != nil {
		return skipped("a second session could not be opened: " + err.Error())
	}
	defer p.finish(s)
	return probe(s)
}
