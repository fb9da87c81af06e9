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

// mockServer is an MCP server over HTTP that replays the target's recorded replies, so that a host never reaches a real tool.
// The zero value has no tools.
type mockServer struct {
	tools        []jsontext.Value
	instructions string
	bench.Transcript

	lock      sync.Mutex
	wasListed bool
	// expected is the call that the model has just requested. It becomes nil once the host has made the call.
	expected *bench.MadeCall
}

func (s *mockServer) expect(call *bench.MadeCall) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.expected = call
}

func (s *mockServer) state() (wasListed, wasCalled bool) {
	s.lock.Lock()
	defer s.lock.Unlock()
	return s.wasListed, s.expected == nil
}

func (s *mockServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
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

// answer returns the reply to a request. It uses the legacy protocol, which every host can fall back to.
func (s *mockServer) answer(method string, params *jsontree.Node) (key string, answer any) {
	s.lock.Lock()
	defer s.lock.Unlock()
	listKeys := map[string]string{"resources/list": "resources", "resources/templates/list": "resourceTemplates", "prompts/list": "prompts"}
	switch call := s.expected; {
	case method == "initialize":
		return "result", s.initializeResult(params.Get("protocolVersion").Str())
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

func (s *mockServer) initializeResult(version string) object {
	capabilities := object{"tools": object{}}
	for method := range s.Lists {
		capability, _, _ := strings.Cut(method, "/")
		capabilities[capability] = object{}
	}
	result := object{"protocolVersion": version, "capabilities": capabilities, "serverInfo": object{"name": "stand-in", "version": "1"}}
	if s.instructions != "" {
		result["instructions"] = s.instructions
	}
	return result
}
