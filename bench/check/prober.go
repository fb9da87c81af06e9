package check

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/connection"
)

// prober runs the probes for one era. Most probes share its main session.
type prober struct {
	*checker
	*connection.Connection
	era string
	// history has every exchange. last is the exchange that serves as evidence for the current probe.
	history []exchange
	last    exchange
	lists   map[string]listed
	byToken map[string]exchange
	// earlier has the output other than replies from the sessions that the main session replaced.
	earlier wire.Heard
	// maxWait limits each wait, if it is set. It is only used for facts, which cannot fail a check.
	maxWait time.Duration
}

func (c *checker) hasTransport(t transport) bool {
	switch t {
	case anyTransport:
		return true
	case stdioOnly:
		return c.connector.Transport() == launcher.Stdio
	default:
		return c.connector.Transport() != launcher.Stdio && c.connector.Transport() != launcher.SSE
	}
}

func (p *prober) overHTTP() bool { return p.hasTransport(httpOnly) }

func (p *prober) run(include func(probe) bool) {
	defer p.closeSecond()
	if p.Connection != nil {
		defer func() { p.finish(p.Connection) }() // send may have replaced the session by then
		p.listAll()
		p.makeCalls()
	}
	for stage := range damaging + 1 {
		if stage == damaging && p.Connection != nil && p.fatalErr == nil && len(p.Only) == 0 {
			p.finish(p.Connection)
			p.noteMethods()
		}
		for _, probe := range probes {
			if probe.stage == stage && include(probe) && p.applies(probe) && p.ctx.Err() == nil {
				p.last = exchange{}
				outcome := p.try(probe)
				p.recordOutcome(probe, p.era, skipIfInconclusive(probe, outcome, p.last), p.last)
			}
		}
	}
}

func (p *prober) try(probe probe) error {
	switch {
	case p.fatalErr != nil:
		return skipped(stoppedResponding)
	case p.Connection != nil && p.Version < probe.since:
		return skipped(fmt.Sprintf("this rule starts with %s, and the server uses %s", probe.since, p.Version))
	}
	return probe.run(p)
}

func (p *prober) applies(probe probe) bool {
	return p.wants(probe.id) && (probe.era == "" || probe.era == p.era) && p.hasTransport(probe.transport)
}

// safeMethod returns a method that the server should support and that has no side effects.
func (p *prober) safeMethod() string {
	if p.Declares("tools") {
		return "tools/list"
	}
	if p.era == modern {
		return "server/discover"
	}
	return "ping"
}

// withHeader sets a request header, or removes the header if no value is given.
func withHeader(request *wire.Request, name string, value ...string) *wire.Request {
	if request.Header == nil {
		request.Header = http.Header{}
	}
	request.Header[name] = value
	return request
}

// withMeta builds a modern request with one _meta key changed, or removed if value is nil.
func (p *prober) withMeta(method, key string, value any) *wire.Request {
	meta := p.RequestMeta()
	if value == nil {
		delete(meta, wire.Meta+key)
	} else {
		meta[wire.Meta+key] = value
	}
	return p.NewRequest(method, map[string]any{"_meta": meta})
}

// expectError expects the reply to have one of the error codes. Over HTTP it also expects the status, unless status is 0.
func (p *prober) expectError(e exchange, status int, codes ...int) error {
	statusCounts := status != 0 && p.overHTTP()
	if e.err == nil && e.Failed() && slices.Contains(codes, e.Code()) && (!statusCounts || e.Status == status) {
		return nil
	}
	want := fmt.Sprint("error ", codes[0])
	if statusCounts {
		want = fmt.Sprintf("HTTP %d with %s", status, want)
	}
	return fmt.Errorf("the server returned %s instead of %s", e.summary(), want)
}

func succeeded(e exchange) error {
	return expect(e.OK(), "the server returned %s instead of a result", e.summary())
}

func hasStatus(e exchange, status int) error {
	return expect(e.Status == status, "the server returned %s instead of HTTP %d", e.summary(), status)
}

// expect returns an error unless ok is true. A probe with several expectations passes them to cmp.Or to get the first failure.
func expect(ok bool, format string, args ...any) error {
	if ok {
		return nil
	}
	return fmt.Errorf(format, args...)
}

// needs returns a skip if the server does not declare a capability.
func (p *prober) needs(capability string) error {
	if !p.Declares(capability) {
		return skipped("the server does not declare the " + capability + " capability")
	}
	return nil
}

// each runs a check on every earlier exchange. The first exchange that fails becomes the evidence.
func (p *prober) each(check func(exchange) error) error {
	for _, e := range p.history {
		if err := check(e); err != nil {
			p.last = e
			return fmt.Errorf("for %s, %w", e.request.Method, err)
		}
	}
	return nil
}
