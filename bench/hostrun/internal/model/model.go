// Package model plays a language model to a host, in the host's own API, and lets a script say which tool it asks for next.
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
)

type (
	node   = jsontree.Node
	object = map[string]any
)

// Tool is one that a host offers the model.
type Tool struct {
	Namespace, Name, Description string
	// Schema is nil where the input is free text, or where the description declares the tool.
	Schema *jsontree.Node
	// kind is the API's word for a tool that is no function.
	kind string
}

// FullName is the name with its namespace, as the host's prefix has it.
func (t Tool) FullName() string {
	if strings.HasPrefix(t.Namespace, "mcp") {
		return strings.TrimRight(t.Namespace, "_") + "__" + strings.TrimPrefix(t.Name, "__")
	}
	return t.Name
}

// Request is one in which the host waits for the model's next move.
type Request struct {
	Body  *jsontree.Node
	Model string
	Tools []Tool
	// Result is what the model is given in answer to its last call.
	Result *jsontree.Node
	answer chan call
}

// call is the model's move. Without a tool, it says a word and ends the turn.
type call struct {
	id   string
	tool Tool
	// input is JSON, or free text.
	input string
}

// api is one of the ways to ask a model.
type api struct {
	pathHolds string
	tools     func(body *node) []Tool
	// lastResult finds the newest answer to a call, and that call's id.
	lastResult func(body *node) (id string, content *node)
	// reply gives a move as one message, and as the events of a stream.
	reply func(c call, model string) (whole object, events []any)
}

var apis = []api{messages, responses, chatCompletions, generateContent}

// Model is an http.Handler for the host, and a conversation for the script.
type Model struct {
	count    func(text string) int
	requests chan *Request
	// lock guards awaited, the id of the last call, and stranger, the path of a request in no known API.
	lock              sync.Mutex
	awaited, stranger string

	calls int
	// Current is the request that the script is to answer.
	Current *Request
}

// New takes the tokenizer with which to answer a host that asks for a count.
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
	if m.stranger != "" {
		return fmt.Errorf("%w; it sent a request to %s, in a form that mcpfine does not know", context.Cause(ctx), m.stranger)
	}
	return context.Cause(ctx)
}

// Ask answers the current request with a call. Await then gives the request that has its result.
func (m *Model) Ask(tool Tool, input string) {
	m.calls++
	id := fmt.Sprintf("call%05d", m.calls) // letters and digits alone, which no host rewrites
	m.lock.Lock()
	m.awaited = id
	m.lock.Unlock()
	m.Current.answer <- call{id, tool, input}
}

// EndTurn answers the current request with a word.
func (m *Model) EndTurn() { m.Current.answer <- call{} }

// mostBytes is far beyond any model's context.
const mostBytes = 256 << 20

func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := read(r)
	spoken := slices.IndexFunc(apis, func(a api) bool { return strings.Contains(r.URL.Path, a.pathHolds) })
	switch {
	case r.Method != http.MethodPost: // such as a list of models, or a tunnel through what the host takes for a proxy
		w.WriteHeader(http.StatusNotFound)
	case err == nil && (strings.HasSuffix(r.URL.Path, "count_tokens") || strings.HasSuffix(r.URL.Path, ":countTokens")):
		count := m.count(string(body.Compact()))
		writeJSON(w, object{"input_tokens": count, "totalTokens": count})
	case err != nil || spoken < 0:
		m.lock.Lock()
		m.stranger = r.URL.Path
		m.lock.Unlock()
		w.WriteHeader(http.StatusNotFound)
	default:
		m.converse(w, r, apis[spoken], body)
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
	text, err := io.ReadAll(io.LimitReader(content, mostBytes))
	if err != nil {
		return nil, err
	}
	return jsontree.Parse(text)
}

// converse leaves to the script only the conversation itself. A host also asks for titles and the like, and gets a word.
func (m *Model) converse(w http.ResponseWriter, r *http.Request, spoken api, body *node) {
	inPath, _, _ := strings.Cut(path.Base(r.URL.Path), ":")
	request := &Request{Body: body, Model: cmp.Or(body.Get("model").Str(), inPath), Tools: spoken.tools(body), answer: make(chan call, 1)}
	var id string
	id, request.Result = spoken.lastResult(body)
	m.lock.Lock()
	isAwaited := strings.Contains(id, m.awaited)
	m.lock.Unlock()
	var move call
	if len(request.Tools) > 0 && isAwaited {
		select {
		case m.requests <- request:
		case <-r.Context().Done():
			return
		}
		select {
		case move = <-request.answer:
		case <-r.Context().Done():
			return
		}
	}
	whole, events := spoken.reply(move, request.Model)
	if body.Get("stream").Is('t') || r.URL.Query().Get("alt") == "sse" {
		writeEvents(w, events)
	} else {
		writeJSON(w, whole)
	}
}

// inOrder keeps a count from varying, since a host sends a move back with its keys in the order that it got them.
var inOrder = json.JoinOptions(json.Deterministic(true), json.JoinOptions(jsontree.Lenient...))

func writeJSON(w http.ResponseWriter, value object) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.MarshalWrite(w, value, inOrder)
}

// writeEvents names an event by its type, if it has one, and writes a string as it is.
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
