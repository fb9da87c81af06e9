package check

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/clock"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/stat"
	"github.com/mcpfine/mcpfine/launcher/connection"
)

// This file collects facts about protocol version support, for authors who are migrating. Facts neither pass nor fail.
// The questions and answers are stored in records and CSV files, so they stay as they are. report/check rewords them for display.

const legacySession = "legacy session id"

// fact records the first answer to a question, unless only some checks are running.
func (c *checker) fact(question, answer string) {
	if len(c.Only) == 0 && !slices.ContainsFunc(c.seen.Facts, func(f record.Fact) bool { return f.Question == question }) {
		c.seen.Facts = append(c.seen.Facts, record.Fact{Question: question, Answer: answer})
	}
}

// observe records a reply as the answer to a question, and returns the exchange.
func (p *prober) observe(question string, e exchange) exchange {
	p.fact(question, strings.Replace(e.brief(), "a result", "accepted", 1))
	return e
}

// tryEra reports whether a session opens in the given era. If it does not, tryEra records the error.
func (c *checker) tryEra(era string) bool {
	s, err := c.connector.Dial(c.ctx, era)
	if err != nil {
		c.openErrors[era] = err
		return false
	}
	defer c.finish(s)
	opening := s.Opening()
	opening.Timeout = c.shortTimeout
	c.openErrors[era] = s.Open(c.ctx, opening)
	if c.openErrors[era] != nil && era == modern {
		c.fallbackCost = c.discoverCost(s)
		if _, isRefused := errors.AsType[wire.Refusal](c.openErrors[era]); isRefused && s.Process != nil && len(c.Only) == 0 {
			c.negotiated = c.negotiateOn(s, wire.ModernVersion) // a client falls back to initialize in the same process too
		}
	}
	return c.openErrors[era] == nil
}

// observer returns a prober for collecting facts, which uses the short timeout.
func (c *checker) observer(era string) *prober {
	return &prober{checker: c, era: era, maxWait: c.shortTimeout}
}

// discoverCost describes what it costs a client to try server/discover first on a legacy server. It repeats the request to time
// it, because the first attempt includes the server's startup.
func (c *checker) discoverCost(s *connection.Connection) string {
	switch err := c.openErrors[modern]; {
	case wire.TimedOut(err):
		return "the client's whole time-out"
	case errors.Is(err, wire.ErrClosed):
		return "a restart"
	}
	start := clock.Now()
	again := c.observer(modern).sendOn(s, s.Opening())
	if again.err != nil {
		return "a refusal, and a restart"
	}
	return show.MS(stat.Milliseconds(again.At.Sub(start))) + " for a refusal"
}

// refusalText describes how the server rejected an opening request.
func refusalText(err error) string {
	if refusal, ok := errors.AsType[wire.Refusal](err); ok {
		return exchange{Reply: refusal.Reply}.brief()
	}
	if _, ok := errors.AsType[wire.NotModernError](err); ok {
		return "offers legacy alone"
	}
	if errors.Is(err, wire.ErrClosed) {
		return "it exits"
	}
	return "no reply"
}

// negotiation is a server's reply to its first initialize request, and the protocol versions that it then proved to support.
type negotiation struct {
	reply    exchange
	offered  string
	versions []string
}

func (c *checker) negotiateOn(s *connection.Connection, version string) negotiation {
	reply := c.observer(legacy).sendOn(s, s.NewRequest("initialize", s.InitializeParams(version)))
	offered := reply.result().Get("protocolVersion").Str()
	return negotiation{reply, offered, append(s.OlderVersions(c.ctx, offered), offered)}
}

// negotiate sends initialize in a new process or connection.
func (c *checker) negotiate(version string) negotiation {
	s, err := c.connector.Dial(c.ctx, legacy)
	if err != nil {
		return negotiation{reply: exchange{Reply: &wire.Reply{}, err: err}}
	}
	defer c.finish(s)
	return c.negotiateOn(s, version)
}

// servedRevisions returns the legacy protocol versions that the server supports.
func (c *checker) servedRevisions() []string {
	if c.revisions != nil || c.openErrors[legacy] != nil {
		return c.revisions
	}
	if c.negotiated.offered == "" {
		c.negotiated = c.negotiate(wire.ModernVersion)
	}
	c.revisions = []string{}
	for _, asked := range wire.LegacyVersions {
		if slices.Contains(c.negotiated.versions, asked) || c.negotiate(asked).offered == asked {
			c.revisions = append(c.revisions, asked)
		}
	}
	return c.revisions
}

// noteEras records which protocol versions the server supports.
func (c *checker) noteEras() {
	if len(c.Only) > 0 {
		return
	}
	for _, era := range []string{legacy, modern} {
		if c.supports(era) {
			c.fact(era+" era", "yes")
		} else if c.openErrors[era] != nil {
			c.fact(era+" era", "no: "+refusalText(c.openErrors[era]))
		}
	}
	if c.supports(modern) {
		c.fallbackCost = "nothing"
	}
	if c.fallbackCost != "" {
		c.fact("trying server/discover first", c.fallbackCost)
	}
	if c.supports(legacy) {
		served := c.servedRevisions()
		revisions := strings.Join(served, " ")
		if len(served) == len(wire.LegacyVersions) {
			revisions = "all four"
		}
		c.fact("legacy revisions", revisions)
		c.fact("initialize for "+wire.ModernVersion+" gets", cmp.Or(c.negotiated.offered, c.negotiated.reply.brief()))
	}
	if c.hasTransport(httpOnly) {
		c.noteSessionless()
	}
}

// noteSessionless records how the server replies to a client that does not use sessions.
func (c *checker) noteSessionless() {
	p := c.observer(modern)
	_ = p.inNewConnection(func(s *connection.Connection) error {
		p.Connection = s
		p.observe("modern tools/list, no session", p.sendOn(s, s.NewRequest("tools/list", nil)))
		e := p.get(withHeader(s.Bare(http.MethodGet), wire.VersionHeader))
		answer := e.brief()
		if wire.IsEventStream(e.Header) {
			answer += ", a stream"
		}
		c.fact("GET, no session", answer)
		return nil
	})
}

// noteMethods tries the methods that were added or removed between the eras, in a separate session.
// A server that implements a tasks method rejects the nonexistent task with a code other than -32601.
func (p *prober) noteMethods() {
	p.maxWait = p.shortTimeout
	defer func() { p.maxWait = 0 }()
	_ = p.inSecondSession(func(s *connection.Connection) error {
		task := map[string]any{"taskId": "mcpfine-no-such-task"}
		tasks := []string{"get", "result", "list", "cancel"}
		ask := func(method string, params map[string]any) string {
			return availability(p.sendOn(s, s.NewRequest(method, params)))
		}
		ask(p.safeMethod(), nil) // some SDKs only choose an era at the first request after server/discover
		p.fact(p.era+" ping", ask("ping", nil))
		p.fact(p.era+" logging/setLevel", ask("logging/setLevel", map[string]any{"level": "emergency"}))
		if p.era == modern {
			meta := s.RequestMeta()
			meta[wire.Meta+"logLevel"] = "emergency"
			p.fact("modern logLevel in _meta", ask(p.safeMethod(), map[string]any{"_meta": meta}))
			meta[wire.Meta+"clientCapabilities"] = map[string]any{"extensions": map[string]any{wire.Meta + "tasks": struct{}{}}}
			task["_meta"] = meta
			task["inputResponses"] = struct{}{}
			tasks = []string{"get", "update", "cancel"}
		}
		for _, verb := range tasks {
			p.fact(p.era+" tasks/"+verb, ask("tasks/"+verb, task))
		}
		return nil
	})
}

// availability describes whether a reply shows that its method is implemented.
func availability(e exchange) string {
	switch {
	case e.OK():
		return "works"
	case e.Code() == wire.MethodNotFound:
		return "not found"
	case !e.Failed() && e.Status/100 == 4:
		return fmt.Sprint("refused: ", e.Status)
	default:
		return e.brief()
	}
}
