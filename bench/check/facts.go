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
	s, err := c.dial(era)
	if err != nil {
		c.openErrors[era] = err
		return false
	}
	defer c.finish(s)
	opening := s.Opening()
	opening.Timeout = c.shortTimeout
	c.openErrors[era] = s.Open(c.ctx, opening)
	if c.openErrors[era] != nil && era == modern {
		c.fact("trying server/discover first", c.discoverCost(s))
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

// negotiate sends initialize for each protocol version to one new process or connection, and returns the replies. It stops after a
// request that gets no result.
func (c *checker) negotiate(versions ...string) []exchange {
	p := c.observer(legacy)
	replies := slices.Repeat([]exchange{{Reply: &wire.Reply{}, err: wire.ErrClosed}}, len(versions))
	_ = p.inNewConnection(func(s *connection.Connection) error {
		for i, version := range versions {
			replies[i] = p.sendOn(s, s.NewRequest("initialize", s.InitializeParams(version)))
			if !replies[i].OK() || s.Process == nil { // Over HTTP, a new connection costs nothing.
				break
			}
		}
		return nil
	})
	return replies
}

// servedRevisions returns the legacy protocol versions that the server supports. Most servers accept initialize again in the same
// process. A version that is not confirmed in that way gets a process of its own.
func (c *checker) servedRevisions() []string {
	if c.revisions == nil && c.openErrors[legacy] == nil {
		replies := c.negotiate(append([]string{wire.ModernVersion}, wire.LegacyVersions...)...)
		c.revisions, c.offeredForModern = []string{}, replies[0]
		for i, asked := range wire.LegacyVersions {
			isAgreed := func(e exchange) bool { return e.result().Get("protocolVersion").Str() == asked }
			if isAgreed(replies[i+1]) || isAgreed(c.negotiate(asked)[0]) {
				c.revisions = append(c.revisions, asked)
			}
		}
	}
	return c.revisions
}

// noteEras records which protocol versions the server supports.
func (c *checker) noteEras() {
	if len(c.Only) > 0 {
		return
	}
	cost := c.seen.Facts // tryEra recorded this fact, but it is listed after the eras
	c.seen.Facts = nil
	for _, era := range []string{legacy, modern} {
		if c.supports(era) {
			c.fact(era+" era", "yes")
		} else if c.openErrors[era] != nil {
			c.fact(era+" era", "no: "+refusalText(c.openErrors[era]))
		}
	}
	c.seen.Facts = append(c.seen.Facts, cost...)
	if c.supports(modern) {
		c.fact("trying server/discover first", "nothing")
	}
	if c.supports(legacy) {
		served := c.servedRevisions()
		revisions := strings.Join(served, " ")
		if len(served) == len(wire.LegacyVersions) {
			revisions = "all four"
		}
		c.fact("legacy revisions", revisions)
		e := c.offeredForModern
		c.fact("initialize for "+wire.ModernVersion+" gets", cmp.Or(e.result().Get("protocolVersion").Str(), e.brief()))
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
