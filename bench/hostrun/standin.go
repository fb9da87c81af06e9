package hostrun

import (
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/internal/jsontree"
)

type object = map[string]any

// standIn is an MCP server over HTTP that says again what the target said. So a host reaches no real tool.
// The zero value has no tools.
type standIn struct {
	tools        []jsontext.Value
	instructions string
	bench.Transcript

	lock      sync.Mutex
	wasListed bool
	// expected is the call that the model has just asked for, and nil once the host has made it.
	expected *bench.MadeCall
}

func (s *standIn) expect(call *bench.MadeCall) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.expected = call
}

func (s *standIn) state() (wasListed, wasCalled bool) {
	s.lock.Lock()
	defer s.lock.Unlock()
	return s.wasListed, s.expected == nil
}

func (s *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	text, _ := io.ReadAll(r.Body)
	message, _ := jsontree.Parse(text)
	switch {
	case r.Method != http.MethodPost:
		w.WriteHeader(http.StatusMethodNotAllowed)
	case message.Get("id") == nil || message.Get("method") == nil:
		w.WriteHeader(http.StatusAccepted)
	default:
		key, answer := s.answer(message.Get("method").Str(), message.Get("params"))
		w.Header().Set("Content-Type", "application/json")
		reply := object{"jsonrpc": "2.0", "id": jsontext.Value(message.Get("id").Compact()), key: answer}
		_ = json.MarshalWrite(w, reply, json.JoinOptions(jsontree.Lenient...))
	}
}

// answer speaks the legacy era, which every host falls back to.
func (s *standIn) answer(method string, params *jsontree.Node) (key string, answer any) {
	s.lock.Lock()
	defer s.lock.Unlock()
	listKeys := map[string]string{"resources/list": "resources", "resources/templates/list": "resourceTemplates", "prompts/list": "prompts"}
	switch call := s.expected; {
	case method == "initialize":
		return "result", s.hello(params.Get("protocolVersion").Str())
	case method == "ping":
		return "result", object{}
	case method == "tools/list":
		s.wasListed = true
		return "result", object{"tools": s.tools}
	case listKeys[method] != "":
		return "result", object{listKeys[method]: s.Lists[method]}
	case method == "tools/call" && call != nil && params.Get("name").Str() == call.Tool:
		s.expected = nil
		if call.Reply.Failed() {
			return "error", call.Reply.Error
		}
		return "result", call.Reply.Result
	}
	return "error", object{"code": -32601, "message": "Method not found"}
}

func (s *standIn) hello(version string) object {
	capabilities := object{"tools": object{}}
	for method := range s.Lists {
		capability, _, _ := strings.Cut(method, "/")
		capabilities[capability] = object{}
	}
	hello := object{"protocolVersion": version, "capabilities": capabilities, "serverInfo": object{"name": "stand-in", "version": "1"}}
	if s.instructions != "" {
		hello["instructions"] = s.instructions
	}
	return hello
}
