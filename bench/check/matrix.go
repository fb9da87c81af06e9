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

// The era matrix: facts for people who are migrating, which are neither right nor wrong.

const legacySession = "legacy session id"

func (c *checker) fact(question, answer string) {
	if len(c.Only) == 0 && !slices.ContainsFunc(c.seen.Facts, func(f record.Fact) bool { return f.Question == question }) {
		c.seen.Facts = append(c.seen.Facts, record.Fact{Question: question, Answer: answer})
	}
}

func (p *prober) observe(question string, e exchange) exchange {
	p.fact(question, strings.Replace(e.brief(), "a result", "accepted", 1))
	return e
}

// tryEra reports whether the server's other era opens, and otherwise notes how it refuses.
func (c *checker) tryEra(era string) bool {
	s, err := c.connector.Dial(c.ctx, era)
	if err != nil {
		c.refusals[era] = err
		return false
	}
	defer c.finish(s)
	opening := s.Opening()
	opening.Patience = c.patience
	c.refusals[era] = s.Open(c.ctx, opening)
	if c.refusals[era] != nil && era == modern {
		c.fact("trying server/discover first", c.discoverCost(s))
	}
	return c.refusals[era] == nil
}

// observer is a prober for facts, which does not wait long for any of them.
func (c *checker) observer(era string) *prober {
	return &prober{checker: c, era: era, hurry: c.patience}
}

// discoverCost says what a client loses by opening with server/discover on a legacy server. The
// refusal is timed a second time, since the first includes the server's own start.
func (c *checker) discoverCost(s *connection.Connection) string {
	switch err := c.refusals[modern]; {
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

// negotiate asks a fresh process for a revision.
func (c *checker) negotiate(version string) exchange {
	p := c.observer(legacy)
	e := exchange{Reply: &wire.Reply{}, err: wire.ErrClosed}
	_ = p.inFresh(func(s *connection.Connection) error {
		e = p.sendOn(s, s.NewRequest("initialize", s.InitializeParams(version)))
		return nil
	})
	return e
}

// servedRevisions asks for each legacy revision in turn, the first time that it is needed.
func (c *checker) servedRevisions() []string {
	if c.revisions == nil && c.refusals[legacy] == nil {
		c.revisions = []string{}
		for _, asked := range wire.LegacyVersions {
			if c.negotiate(asked).result().Get("protocolVersion").Str() == asked {
				c.revisions = append(c.revisions, asked)
			}
		}
	}
	return c.revisions
}

func (c *checker) noteEras() {
	if len(c.Only) > 0 {
		return
	}
	cost := c.seen.Facts // tryEra noted it, but it belongs after the eras
	c.seen.Facts = nil
	for _, era := range []string{legacy, modern} {
		if c.speaks(era) {
			c.fact(era+" era", "yes")
		} else if c.refusals[era] != nil {
			c.fact(era+" era", "no: "+refusalText(c.refusals[era]))
		}
	}
	c.seen.Facts = append(c.seen.Facts, cost...)
	if c.speaks(modern) {
		c.fact("trying server/discover first", "nothing")
	}
	if c.speaks(legacy) {
		served := c.servedRevisions()
		revisions := strings.Join(served, " ")
		if len(served) == len(wire.LegacyVersions) {
			revisions = "all four"
		}
		c.fact("legacy revisions", revisions)
		e := c.negotiate(wire.ModernVersion)
		c.fact("initialize for "+wire.ModernVersion+" gets", cmp.Or(e.result().Get("protocolVersion").Str(), e.brief()))
	}
	if c.hasTransport(httpOnly) {
		c.noteSessionless()
	}
}

// noteSessionless sends what a client that knows nothing of sessions would.
func (c *checker) noteSessionless() {
	p := c.observer(modern)
	_ = p.inFresh(func(s *connection.Connection) error {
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

// noteMethods tries, in a session of its own, the methods that came or went between the eras.
// A method that is there refuses the made-up task by another code than -32601.
func (p *prober) noteMethods() {
	p.hurry = p.patience
	_ = p.inSecond(func(s *connection.Connection) error {
		task := map[string]any{"taskId": "mcpfine-no-such-task"}
		tasks := []string{"get", "result", "list", "cancel"}
		ask := func(method string, params map[string]any) string {
			return availability(p.sendOn(s, s.NewRequest(method, params)))
		}
		ask(p.harmless(), nil) // some SDKs settle on an era only at the first request after server/discover
		p.fact(p.era+" ping", ask("ping", nil))
		p.fact(p.era+" logging/setLevel", ask("logging/setLevel", map[string]any{"level": "emergency"}))
		if p.era == modern {
			meta := s.RequestMeta()
			meta[wire.Meta+"logLevel"] = "emergency"
			p.fact("modern logLevel in _meta", ask(p.harmless(), map[string]any{"_meta": meta}))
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

// availability says what a reply shows of its method.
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
