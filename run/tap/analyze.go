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

// server accumulates the statistics of all sessions with the same server command.
type server struct {
	target    *record.Target
	counter   *tokens.Counter
	tools     map[string]*record.ToolUse
	latencies map[string][]float64
	toolList  []jsontext.Value // the latest complete tool list
	// largest has each tool's largest result. longest has the steps of the session with the most calls.
	largest map[string]record.Payload
	longest []record.Step
}

func newServer(name string, counter *tokens.Counter) *server {
	return &server{
		target:    &record.Target{Name: name, Tap: &record.Tap{}},
		counter:   counter,
		tools:     map[string]*record.ToolUse{},
		latencies: map[string][]float64{},
		largest:   map[string]record.Payload{},
	}
}

// session is the state of one logged MCP session.
type session struct {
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

func (s *session) handle(e entry) {
	message, isMessage := wire.Decode(e.Message)
	switch {
	case e.Lost > 0:
		s.target.Warn(warning.LogIncomplete, "some traffic was too large or arrived too fast to be logged, and is not counted")
	case e.From == fromServer && !isMessage:
		s.target.Warn(warning.StdoutNoise, "the server wrote non-MCP text to stdout: "+show.Clip(e.Text+string(e.Message), 80))
	case e.From == fromClient && isMessage:
		s.received(message, e.MS)
	case e.From == fromServer && message.Method == "":
		if asked, waiting := s.pending[message.Key()]; waiting {
			delete(s.pending, message.Key())
			s.answered(asked, message, e.MS)
		}
	}
}

func (s *session) count(n *jsontree.Node) int {
	if n == nil {
		return 0
	}
	return s.counter.Count(string(n.Compact()))
}

func (s *session) received(message wire.Message, ms float64) {
	method, content := message.Method, message.Params
	if method == "" {
		method, content = "(a reply to the server)", message.Result
	}
	params, _ := jsontree.Parse(content)
	seen := s.target.Tap
	i := slices.IndexFunc(seen.Received, func(r record.Received) bool { return r.Method == method })
	if i < 0 {
		i = len(seen.Received)
		seen.Received = append(seen.Received, record.Received{Method: method, Sample: sample(content)})
	}
	seen.Received[i].Count++
	seen.Received[i].Tokens += s.count(params)
	if message.ID != nil && message.Method != "" {
		s.pending[message.Key()] = request{method, params, ms}
	}
	if method == "tools/call" {
		tool := s.tool(params.Get("name").Str())
		tool.Calls++
		tool.Unanswered++
		tool.TokensIn += s.count(params.Get("arguments"))
	}
}

// sample returns the start of params for display. It omits _meta, and masks the values of keys that look like secrets.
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

func (s *session) answered(asked request, reply wire.Message, ms float64) {
	var result struct {
		Tools      []jsontext.Value `json:"tools"`
		ServerInfo struct {
			Name    string `json:"name"`
			Version string `json:"version"`
		} `json:"serverInfo"`
		NextCursor   *string `json:"nextCursor"`
		Version      string  `json:"protocolVersion"`
		Instructions string  `json:"instructions"`
	}
	if asked.method == "tools/call" {
		s.called(asked, reply, ms)
	}
	if reply.Failed() {
		return
	}
	_ = wire.Unmarshal(reply.Result, &result)
	switch asked.method {
	case "initialize", "server/discover":
		s.target.Instructions = analyze.Text(s.counter, result.Instructions)
	case "tools/list":
		if !asked.params.Get("cursor").Is('"') {
			s.pages = nil
		}
		s.pages = append(s.pages, result.Tools...)
		if result.NextCursor == nil || *result.NextCursor == "" {
			s.toolList = append([]jsontext.Value{}, s.pages...)
		}
	}
	meta := asked.params.Get("_meta")
	modernVersion := meta.Get(wire.Meta + "protocolVersion").Str()
	switch {
	case asked.method == "initialize":
		s.identify(asked.params.Get("clientInfo"), wire.Legacy, result.Version)
		s.target.Protocol.ServerName, s.target.Protocol.ServerVersion = result.ServerInfo.Name, result.ServerInfo.Version
	case asked.method == "server/discover":
		// A client may try this and then fall back to initialize, so it does not determine the protocol version.
	case modernVersion != "":
		s.identify(meta.Get(wire.Meta+"clientInfo"), wire.Modern, modernVersion)
	}
}

func (s *session) identify(who *jsontree.Node, era, version string) {
	if s.identified {
		return
	}
	s.identified = true
	name := cmp.Or(strings.TrimSpace(who.Get("name").Str()+" "+who.Get("version").Str()), "(unnamed)")
	seen := s.target.Tap
	i := slices.IndexFunc(seen.Clients, func(k record.Client) bool { return k.Name == name && k.Version == version })
	if i < 0 {
		i = len(seen.Clients)
		seen.Clients = append(seen.Clients, record.Client{Name: name, Era: era, Version: version})
	}
	seen.Clients[i].Sessions++
	s.target.Protocol = &record.Protocol{Era: era, Version: version, Transport: "stdio"}
}

func (s *session) called(asked request, reply wire.Message, ms float64) {
	tool := s.tool(asked.params.Get("name").Str())
	payload, err := analyze.Reply(s.counter, &wire.Reply{Message: reply}, record.FormHeavier)
	tool.Unanswered--
	if err == nil {
		tool.TokensOut += payload.Body.Tokens
		s.recordCall(tool.Name, payload, s.count(asked.params.Get("arguments")), ms-asked.ms)
	}
	if payload.Outcome == record.OutcomeResult {
		s.latencies[tool.Name] = append(s.latencies[tool.Name], ms-asked.ms)
	} else {
		tool.Errors++
	}
}

// recordCall adds a call to the session's steps, and tracks the tool's largest result.
func (s *session) recordCall(tool string, payload record.Payload, arguments int, ms float64) {
	result := payload.Body.Tokens
	s.steps = append(s.steps, record.Step{
		Tool: tool, Outcome: payload.Outcome, MedianMS: ms, Tokens: result, MinTokens: result, MaxTokens: result, ArgumentTokens: arguments,
		BinaryBytes: payload.BinaryBytes,
	})
	if len(s.steps) >= len(s.longest) {
		s.longest = s.steps
	}
	if known := s.largest[tool].Body; payload.Outcome == record.OutcomeResult && (known == nil || result > known.Tokens) {
		payload.Kind, payload.Name = record.KindCall, tool
		s.largest[tool] = payload
	}
}

func (s *server) summarize() {
	if tools, err := analyze.ToolList(s.counter, s.toolList, s.target.Instructions, ""); err == nil && s.toolList != nil {
		s.target.Tools = tools
		for _, item := range tools.Items {
			s.tool(item.Name).DefinitionTokens = &item.ModelTokens
		}
		refusal.Note(s.target, refusal.InToolList(s.target))
	}
	for _, tool := range slices.Sorted(maps.Keys(s.largest)) {
		payload := s.largest[tool]
		sdk := ""
		if s.target.Tools != nil {
			sdk = s.target.Tools.SDK
		}
		analyze.Explain(s.counter, &payload, sdk)
		payload.Body.Text, payload.Envelope = "", nil // result contents stay in the log, which only its owner can read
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
