package check

import (
	"cmp"
	"slices"

	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/launcher/connection"
)

// sendOn sends a request on a connection. By default it waits for the full timeout, because being slow does not fail a check.
func (p *prober) sendOn(s *connection.Connection, request *wire.Request) exchange {
	request.Timeout = cmp.Or(request.Timeout, p.maxWait)
	reply, err := s.Do(p.ctx, request)
	return p.addToHistory(request, reply, err)
}

// addToHistory adds an exchange to the history and makes it the current evidence.
func (p *prober) addToHistory(request *wire.Request, reply *wire.Reply, err error) exchange {
	if reply == nil {
		reply = &wire.Reply{}
	}
	p.last = exchange{request, reply, err}
	p.history = append(p.history, p.last)
	return p.last
}

// send uses the main session. If the request kills that session, send opens a new one, so that one bug fails only one check.
func (p *prober) send(request *wire.Request) exchange {
	e := p.sendOn(p.Connection, request)
	if e.Throttled() {
		p.fatalErr = &wire.StepError{Step: request.Method, Err: wire.Refusal{Reply: e.Reply}}
	} else if e.err != nil && request.Verb == "" && p.fatalErr == nil {
		p.reopen()
	}
	return e
}

func (p *prober) ask(method string, params map[string]any) exchange {
	return p.send(p.NewRequest(method, params))
}

// reopen replaces the main session. It closes the old session first, because some servers cannot run twice at the same time.
func (p *prober) reopen() {
	p.finish(p.Connection)
	p.closeSecond()
	again, err := p.connector.Open(p.ctx, p.era)
	if err != nil {
		p.fatalErr = err
		return
	}
	p.earlier = p.outputSoFar()
	p.Connection = again
	if p.Declares("tools") {
		_, _ = p.List(p.ctx, "tools/list") // the client builds a call's headers from the tool's schema
	}
}

// outputSoFar returns all output other than replies from the main session and the sessions that it replaced.
func (p *prober) outputSoFar() wire.Heard {
	heard := p.Heard()
	heard.Stray = slices.Concat(p.earlier.Stray, heard.Stray)
	heard.Messages = slices.Concat(p.earlier.Messages, heard.Messages)
	return heard
}

// finish closes a connection and records warnings for the protocol violations that the client tolerated.
func (c *checker) finish(s *connection.Connection) {
	s.Close()
	s.WarnOfFaults(c.result)
}

// Processes of one server may run side by side, but only one starts or exits at a time. Two that start together can corrupt the files
// that the server reads and writes at startup.

// inNewConnection runs a probe in a new process or connection, before any handshake.
// A failure only counts if the server can open a second session at all.
func (p *prober) inNewConnection(probe func(*connection.Connection) error) error {
	p.closeSecond()
	s, err := p.connector.Dial(p.ctx, p.era)
	if err != nil {
		return skipped("mcpfine could not start a second session: " + err.Error())
	}
	outcome := probe(s)
	p.finish(s)
	if outcome == nil || isSkip(outcome) {
		return outcome
	}
	return p.inSecondSession(func(*connection.Connection) error { return outcome })
}

// inSecondSession runs a probe in a separate session, after the handshake. A new process is slow, so the probes share that session
// for as long as it works.
func (p *prober) inSecondSession(probe func(*connection.Connection) error) error {
	if p.second != nil && p.stillWorks(p.second) {
		return probe(p.second)
	}
	p.closeSecond()
	s, err := p.connector.Open(p.ctx, p.era)
	if err != nil {
		return skipped("mcpfine could not open a second session: " + err.Error())
	}
	if s.Process == nil {
		defer p.finish(s)
	} else {
		p.second = s
	}
	return probe(s)
}

func (p *prober) stillWorks(s *connection.Connection) bool {
	request := s.NewRequest(p.safeMethod(), nil)
	request.Timeout = p.shortTimeout
	reply, err := s.Do(p.ctx, request)
	return err == nil && reply.OK()
}

func (c *checker) closeSecond() {
	if c.second != nil {
		c.finish(c.second)
		c.second = nil
	}
}
