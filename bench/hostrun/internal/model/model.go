// Package model is a mock language model that serves a host's own API. A script decides which tool the model calls next.
package model

import (
	"cmp"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
)

type (
	node   = jsontree.Node
	object = map[string]any
)

// Tool is a tool that a host offers to the model.
type Tool struct {
	Namespace, Name, Description string
	// Schema is nil if the input is free text, or if the tool is declared in its description.
	Schema *jsontree.Node
	// kind is the API's type name for the tool. It matters for tools that are not functions.
	kind string
}

// FullName returns the name joined to its MCP namespace, so that it starts with the host's prefix.
func (t Tool) FullName() string {
	if strings.HasPrefix(t.Namespace, "mcp") {
		return strings.TrimRight(t.Namespace, "_") + "__" + strings.TrimPrefix(t.Name, "__")
	}
	return t.Name
}

// Request is a request from the host that is waiting for the model's response.
type Request struct {
	Body  *jsontree.Node
	Model string
	Tools []Tool
	// Results has the result of each tool call in the model's last response, in order. A missing result is nil.
	Results []*jsontree.Node
	answer  chan []call
}

// Result returns the result of the first tool call in the model's last response, or nil.
func (r *Request) Result() *jsontree.Node { return cmp.Or(r.Results...) }

// call is a tool call in the model's response. A response without calls is a short text that ends the turn.
type call struct {
	id   string
	tool Tool
	// input is JSON, or free text.
	input string
}

// api describes one provider's HTTP API.
type api struct {
	pathContains string
	tools        func(body *node) []Tool
	// results passes the id and the content of each tool result in a request to found.
	results func(body *node, found func(id string, content *node))
	// reply formats a response, both as a single message and as stream events.
	reply func(calls []call, model string) (whole object, events []any)
}

var apis = []api{messages, responses, chatCompletions, generateContent}

// Model is an http.Handler that the host sends requests to. A script drives it with Await and Ask.
type Model struct {
	count    func(text string) int
	requests chan *Request
	// lock guards awaited, the last response's calls, and unknownPath, the path of the last request that matched no known API.
	lock        sync.Mutex
	awaited     []call
	unknownPath string

	calls int
	// Current is the request that the script must answer next.
	Current *Request
}

// New returns a Model that uses count to answer a host's token counting requests.
func New(count func(text string) int) *Model {
	return &Model{count: count, requests: make(chan *Request)}
}

// Await waits for the host's next request.
func (m *Model) Await(ctx context.Context) error {
	select {
	case m.Current = <-m.requests:
		return nil
	case <-ctx.Done():
	}
	m.lock.Lock()
	defer m.lock.Unlock()
	if m.unknownPath != "" {
		return fmt.Errorf("%w; the host sent a request to %s in a format that mcpfine does not recognize",
			context.Cause(ctx), m.unknownPath)
	}
	return context.Cause(ctx)
}

// Ask answers the current request with a call of the tool for each input. The next Await receives the request that contains the results.
func (m *Model) Ask(tool Tool, inputs ...string) {
	var calls []call
	for _, input := range inputs {
		m.calls++
		calls = append(calls, call{fmt.Sprintf("call%05d", m.calls), tool, input}) // only letters and digits, so no host rewrites the id
	}
	m.lock.Lock()
	m.awaited = calls
	m.lock.Unlock()
	m.Current.answer <- calls
}

// callID finds the id of a call in the id of its result, to which a host may add text.
var callID = lazy.Regexp(`call\d{5}`)

// EndTurn answers the current request with a short text.
func (m *Model) EndTurn() { m.Current.answer <- nil }

// maxRequestBytes limits the size of a request. It is far larger than any model's context window.
const maxRequestBytes = 256 << 20

func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := read(r)
	format := slices.IndexFunc(apis, func(a api) bool { return strings.Contains(r.URL.Path, a.pathContains) })
	switch {
	case r.Method != http.MethodPost: // such as a request for the model list, or a CONNECT from a host that uses this as its proxy
		w.WriteHeader(http.StatusNotFound)
	case err == nil && (strings.HasSuffix(r.URL.Path, "count_tokens") || strings.HasSuffix(r.URL.Path, ":countTokens")):
		count := m.count(string(body.Compact()))
		writeJSON(w, object{"input_tokens": count, "totalTokens": count})
	case err != nil || format < 0:
		m.lock.Lock()
		m.unknownPath = r.URL.Path
		m.lock.Unlock()
		w.WriteHeader(http.StatusNotFound)
	default:
		m.converse(w, r, apis[format], body)
	}
}

func read(r *http.Request) (body *node, err error) {
	content := r.Body
	if r.Header.Get("Content-Encoding") == "gzip" {
		content, err = gzip.NewReader(content)
		if err != nil {
			return nil, err
		}
	}
	text, err := io.ReadAll(io.LimitReader(content, maxRequestBytes))
	if err != nil {
		return nil, err
	}
	return jsontree.Parse(text)
}

// converse passes a request of the main conversation to the script. Side requests, such as for a title, get a short text.
func (m *Model) converse(w http.ResponseWriter, r *http.Request, format api, body *node) {
	inPath, _, _ := strings.Cut(path.Base(r.URL.Path), ":")
	request := &Request{Body: body, Model: cmp.Or(body.Get("model").Str(), inPath), Tools: format.tools(body), answer: make(chan []call, 1)}
	results := map[string]*node{}
	format.results(body, func(id string, content *node) { results[callID().FindString(id)] = content })
	m.lock.Lock()
	isAwaited := len(m.awaited) == 0
	for _, c := range m.awaited {
		content, isThere := results[c.id]
		request.Results, isAwaited = append(request.Results, content), isAwaited || isThere
	}
	m.lock.Unlock()
	var response []call
	if len(request.Tools) > 0 && isAwaited {
		select {
		case m.requests <- request:
		case <-r.Context().Done():
			return
		}
		select {
		case response = <-request.answer:
		case <-r.Context().Done():
			return
		}
	}
	whole, events := format.reply(response, request.Model)
	if body.Get("stream").Is('t') || r.URL.Query().Get("alt") == "sse" {
		writeEvents(w, events)
	} else {
		writeJSON(w, whole)
	}
}

// inOrder sorts keys so that token counts are repeatable: a host sends a response back with its keys in the order received.
var inOrder = json.JoinOptions(json.Deterministic(true), json.JoinOptions(jsontree.Lenient...))

func writeJSON(w http.ResponseWriter, value object) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.MarshalWrite(w, value, inOrder)
}

// writeEvents writes server-sent events. An object's type field becomes the event name, and a string is written unchanged.
func writeEvents(w http.ResponseWriter, events []any) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if fields, isObject := event.(object); isObject {
			if name, isNamed := fields["type"]; isNamed {
				_, _ = fmt.Fprintf(w, "event: %s\n", name)
			}
			event, _ = json.Marshal(fields, inOrder)
		}
		_, _ = fmt.Fprintf(w, "data: %s\n\n", event)
	}
}
