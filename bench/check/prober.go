package check

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/connection"
)

// prober is one era being probed, mostly in one session.
type prober struct {
	*checker
	*connection.Connection
	era string
	// history holds every exchange, and last the one that is evidence for the probe under way.
	history []exchange
	last    exchange
	lists   map[string]listed
	byToken map[string]exchange
	// earlier is what the sessions that the main one replaced had sent besides replies.
	earlier wire.Heard
	// hurry, if set, bounds each wait. It is for the facts of the era matrix, on which no verdict rests.
	hurry time.Duration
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
	if p.Connection != nil {
		defer func() { p.finish(p.Connection) }() // send may have replaced the session by then
		p.listAll()
		p.makeCalls()
	}
	byStage := func(a, b probe) int { return cmp.Compare(a.stage, b.stage) }
	for _, probe := range slices.SortedStableFunc(slices.Values(probes), byStage) {
		if include(probe) && p.applies(probe) && p.ctx.Err() == nil {
			p.last = exchange{}
			outcome := p.try(probe)
			p.note(probe, p.era, doubt(probe, outcome, p.last), p.last)
		}
	}
	if p.Connection != nil && p.lost == nil && len(p.Only) == 0 {
		p.finish(p.Connection)
		p.noteMethods()
	}
}

func (p *prober) try(probe probe) error {
	switch {
	case p.lost != nil:
		return skipped("the server had stopped answering")
	case p.Connection != nil && p.Version < probe.since:
		return skipped(fmt.Sprintf("the rule starts with %s, and the server speaks %s", probe.since, p.Version))
	}
	return probe.run(p)
}

func (p *prober) applies(probe probe) bool {
	return p.wants(probe.id) && (probe.era == "" || probe.era == p.era) && p.hasTransport(probe.transport)
}

// harmless is a method that the server should answer, with no effect.
func (p *prober) harmless() string {
	if p.Declares("tools") {
		return "tools/list"
	}
	if p.era == modern {
		return "server/discover"
	}
	return "ping"
}

// withHeader sets a header of a request, or with no value takes it out.
func withHeader(request *wire.Request, name string, value ...string) *wire.Request {
	if request.Header == nil {
		request.Header = http.Header{}
	}
	request.Header[name] = value
	return request
}

// withMeta builds a modern request with one key of _meta changed, or with a nil value taken out.
func (p *prober) withMeta(method, key string, value any) *wire.Request {
	meta := p.RequestMeta()
	if value == nil {
		delete(meta, wire.Meta+key)
	} else {
		meta[wire.Meta+key] = value
	}
	return p.NewRequest(method, map[string]any{"_meta": meta})
}

// refused expects one of the error codes and, over HTTP, the status unless that is 0.
func (p *prober) refused(e exchange, status int, codes ...int) error {
	statusCounts := status != 0 && p.overHTTP()
	if e.err == nil && e.Failed() && slices.Contains(codes, e.Code()) && (!statusCounts || e.Status == status) {
		return nil
	}
	want := fmt.Sprint(codes[0])
	if statusCounts {
		want = fmt.Sprint(status, ", ", want)
	}
	return fmt.Errorf("expected %s and got %s", want, e.brief())
}

func succeeded(e exchange) error { return expect(e.OK(), "expected a result and got %s", e.brief()) }

func hasStatus(e exchange, status int) error {
	return expect(e.Status == status, "expected %d and got %s", status, e.brief())
}

// expect returns the complaint unless the condition holds. A probe with several gives cmp.Or the lot, for the first.
func expect(holds bool, format string, args ...any) error {
	if holds {
		return nil
	}
	return fmt.Errorf(format, args...)
}

func (p *prober) needs(capability string) error {
	if !p.Declares(capability) {
		return skipped("the server does not declare " + capability)
	}
	return nil
}

// each checks the earlier exchanges in turn, and makes the first that fails the evidence.
func (p *prober) each(check func(exchange) error) error {
	for _, e := range p.history {
		if err := check(e); err != nil {
			p.last = e
			return fmt.Errorf("%s: %w", e.request.Method, err)
		}
	}
	return nil
}
