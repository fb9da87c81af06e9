package tap

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/refusal"
	"github.com/mcpfine/mcpfine/internal/secret"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/warning"
	"github.com/mcpfine/mcpfine/tokens"
	"github.com/mcpfine/mcpfine/tokens/analyze"
)

// server gathers all the sessions of one command.
type server struct {
	target    *record.Target
	counter   *tokens.Counter
	tools     map[string]*record.ToolUse
	latencies map[string][]float64
	catalogue []jsontext.Value // the latest whole listing
	// heaviest has each tool's largest result, and longest the steps of the session with most calls.
	heaviest map[string]record.Payload
	longest  []record.Step
}

func newServer(name string, counter *tokens.Counter) *server {
	return &server{
		target:    &record.Target{Name: name, Tap: &record.Tap{}},
		counter:   counter,
		tools:     map[string]*record.ToolUse{},
		latencies: map[string][]float64{},
		heaviest:  map[string]record.Payload{},
	}
}

// conversation is one session.
type conversation struct {
	*server
	pending    map[string]request
	pages      []jsontext.Value
	identified bool
	steps      []record.Step
}

type request struct {
	method string
	params *jsontree.Node
	ms     float64
}

func (s *server) tool(name string) *record.ToolUse {
	if s.tools[name] == nil {
		s.tools[name] = &record.ToolUse{Name: name}
	}
	return s.tools[name]
}

func (c *conversation) hear(e entry) {
	message, isMessage := wire.Decode(e.Message)
	switch {
	case e.Lost > 0:
		c.target.Warn(warning.LogIncomplete, "some traffic was too large or too fast to log, and is not counted")
	case e.From == fromServer && !isMessage:
		c.target.Warn(warning.StdoutNoise, "stdout holds text that is not MCP: "+show.Clip(e.Text+string(e.Message), 80))
	case e.From == fromClient && isMessage:
		c.received(message, e.MS)
	case e.From == fromServer && message.Method == "":
		if asked, waiting := c.pending[message.Key()]; waiting {
			delete(c.pending, message.Key())
			c.answered(asked, message, e.MS)
		}
	}
}

func (c *conversation) count(n *jsontree.Node) int {
	if n == nil {
		return 0
	}
	return c.counter.Count(string(n.Compact()))
}

func (c *conversation) received(message wire.Message, ms float64) {
	method, content := message.Method, message.Params
	if method == "" {
		method, content = "(a reply to the server)", message.Result
	}
	params, _ := jsontree.Parse(content)
	seen := c.target.Tap
	i := slices.IndexFunc(seen.Received, func(r record.Received) bool { return r.Method == method })
	if i < 0 {
		i = len(seen.Received)
		seen.Received = append(seen.Received, record.Received{Method: method, Sample: sample(content)})
	}
	seen.Received[i].Count++
	seen.Received[i].Tokens += c.count(params)
	if message.ID != nil && message.Method != "" {
		c.pending[message.Key()] = request{method, params, ms}
	}
	if method == "tools/call" {
		tool := c.tool(params.Get("name").Str())
		tool.Calls++
		tool.Unanswered++
		tool.TokensIn += c.count(params.Get("arguments"))
	}
}

// sample leaves out _meta, and masks the values of keys that name a secret.
func sample(params jsontext.Value) string {
	root, err := jsontree.Parse(params)
	if err != nil {
		return ""
	}
	root.Children = slices.DeleteFunc(root.Children, func(n *jsontree.Node) bool { return n.Key == "_meta" })
	root.Walk(func(n *jsontree.Node) {
		if secret.IsName(n.Key) {
			*n = jsontree.Node{Key: n.Key, Kind: '"', Text: secret.Mask}
		}
	})
	return secret.NewMasker().Head(string(root.Compact()), 120)
}

func (c *conversation) answered(asked request, reply wire.Message, ms float64) {
	var result struct {
		Tools        []jsontext.Value `json:"tools"`
		NextCursor   *string          `json:"nextCursor"`
		Version      string           `json:"protocolVersion"`
		Instructions string           `json:"instructions"`
	}
	if asked.method == "tools/call" {
		c.called(asked, reply, ms)
	}
	if reply.Failed() {
		return
	}
	_ = wire.Unmarshal(reply.Result, &result)
	switch asked.method {
	case "initialize", "server/discover":
		c.target.Instructions = analyze.Text(c.counter, result.Instructions)
	case "tools/list":
		if !asked.params.Get("cursor").Is('"') {
			c.pages = nil
		}
		c.pages = append(c.pages, result.Tools...)
		if result.NextCursor == nil || *result.NextCursor == "" {
			c.catalogue = append([]jsontext.Value{}, c.pages...)
		}
	}
	meta := asked.params.Get("_meta")
	modernVersion := meta.Get(wire.Meta + "protocolVersion").Str()
	switch {
	case asked.method == "initialize":
		c.identify(asked.params.Get("clientInfo"), wire.Legacy, result.Version)
	case asked.method == "server/discover":
	// A client may try this and then settle on initialize, so it alone decides nothing.
	case modernVersion != "":
		c.identify(meta.Get(wire.Meta+"clientInfo"), wire.Modern, modernVersion)
	}
}

func (c *conversation) identify(who *jsontree.Node, era, version string) {
	if c.identified {
		return
	}
	c.identified = true
	name := cmp.Or(strings.TrimSpace(who.Get("name").Str()+" "+who.Get("version").Str()), "(unnamed)")
	seen := c.target.Tap
	i := slices.IndexFunc(seen.Clients, func(k record.Client) bool { return k.Name == name && k.Version == version })
	if i < 0 {
		i = len(seen.Clients)
		seen.Clients = append(seen.Clients, record.Client{Name: name, Era: era, Version: version})
	}
	seen.Clients[i].Sessions++
	c.target.Protocol = &record.Protocol{Era: era, Version: version, Transport: "stdio"}
}

func (c *conversation) called(asked request, reply wire.Message, ms float64) {
	tool := c.tool(asked.params.Get("name").Str())
	payload, err := analyze.Reply(c.counter, &wire.Reply{Message: reply}, record.FormHeavier)
	tool.Unanswered--
	if err == nil {
		tool.TokensOut += payload.Body.Tokens
		c.keep(tool.Name, payload, c.count(asked.params.Get("arguments")), ms-asked.ms)
	}
	if payload.Outcome == record.OutcomeResult {
		c.latencies[tool.Name] = append(c.latencies[tool.Name], ms-asked.ms)
	} else {
		tool.Errors++
	}
}

// keep notes a call's figures.
func (c *conversation) keep(tool string, payload record.Payload, arguments int, ms float64) {
	result := payload.Body.Tokens
	c.steps = append(c.steps, record.Step{
		Tool: tool, Outcome: payload.Outcome, MedianMS: ms, Tokens: result, MinTokens: result, MaxTokens: result, ArgumentTokens: arguments,
		BinaryBytes: payload.BinaryBytes,
	})
	if len(c.steps) >= len(c.longest) {
		c.longest = c.steps
	}
	if known := c.heaviest[tool].Body; payload.Outcome == record.OutcomeResult && (known == nil || result > known.Tokens) {
		payload.Kind, payload.Name = record.KindCall, tool
		c.heaviest[tool] = payload
	}
}

func (s *server) summarize() {
	if tools, err := analyze.Catalogue(s.counter, s.catalogue, s.target.Instructions, ""); err == nil && s.catalogue != nil {
		s.target.Tools = tools
		for _, item := range tools.Items {
			s.tool(item.Name).DefinitionTokens = &item.ModelTokens
		}
		refusal.Note(s.target, refusal.InCatalogue(s.target))
	}
	for _, tool := range slices.Sorted(maps.Keys(s.heaviest)) {
		payload := s.heaviest[tool]
		analyze.Explain(s.counter, &payload, cmp.Or(s.target.Tools, &record.Tools{}).SDK)
		payload.Body.Text, payload.Envelope = "", nil // what a call said stays in the log, which only its owner can read
		s.target.ResultRule = record.FormHeavier
		s.target.Payloads = append(s.target.Payloads, payload)
	}
	if s.longest != nil && s.target.Tools != nil {
		s.target.Session = record.NewSession(s.target, s.longest)
	}
	for name, tool := range s.tools {
		tool.Latency = record.NewTiming(s.latencies[name])
		s.target.Tap.Tools = append(s.target.Tap.Tools, *tool)
	}
	slices.SortFunc(s.target.Tap.Tools, func(a, b record.ToolUse) int { return cmp.Or(b.Calls-a.Calls, strings.Compare(a.Name, b.Name)) })
}
