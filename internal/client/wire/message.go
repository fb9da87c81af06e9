// Package wire is an MCP client that keeps the bytes which the server sent. An SDK's client would
// reorder keys, drop unknown ones, cache lists and disconnect on stray output.
package wire

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/internal/jsontree"
)

// The two eras of the protocol, and the revision that is asked for in each.
const (
	Legacy        = "legacy"
	Modern        = "modern"
	LegacyVersion = "2025-11-25"
	ModernVersion = "2026-07-28"
	// Meta starts the protocol's own keys in _meta.
	Meta = "io.modelcontextprotocol/"
)

// Message is any JSON-RPC message.
type Message struct {
	JSONRPC string         `json:"jsonrpc"`
	ID      jsontext.Value `json:"id"`
	Method  string         `json:"method"`
	Params  jsontext.Value `json:"params"`
	Result  jsontext.Value `json:"result"`
	Error   jsontext.Value `json:"error"`
}

var lenient = json.JoinOptions(jsontree.Lenient...)

// Unmarshal reads JSON as leniently as hosts do.
func Unmarshal(data []byte, into any) error { return json.Unmarshal(data, into, lenient) }

// Decode reports whether data is one JSON-RPC message. A JSON log line with an id is not.
func Decode(data []byte) (message Message, ok bool) {
	err := Unmarshal(data, &message)
	return message, err == nil && message.JSONRPC == "2.0" && (message.Method != "" || message.Result != nil || message.Error != nil)
}

// Key matches a reply to its request, forgiving a server that answers id 1 with id "1".
func (m *Message) Key() string { return key(string(m.ID)) }

func key(id string) string { return strings.Trim(id, `"`) }

// Failed reports whether the message holds a JSON-RPC error.
func (m *Message) Failed() bool { return m.Error != nil && m.Error.Kind() != 'n' }

// NeedsInput reports whether the result is a request for input, and so no answer yet.
func (m *Message) NeedsInput() bool {
	var result struct {
		Type string `json:"resultType"`
	}
	return bytes.Contains(m.Result, []byte(`"input_required"`)) && Unmarshal(m.Result, &result) == nil && result.Type == "input_required"
}

// Request is a message to send. The zero ID makes it a notification.
type Request struct {
	ID     string // JSON text
	Method string
	Params jsontext.Value
	Header http.Header // for HTTP alone
	Raw    []byte      // sent in place of the message, if set
	// Verb makes it a bare HTTP request such as GET, and URL sends it elsewhere than to the endpoint.
	Verb, URL string
	// Patience, if set, is a shorter limit than the client's.
	Patience time.Duration

	once bool // set by DoOnce
	// head and afterID are prepared once, for a request that is sent again with another id. headToken is the log-in's token in head.
	head, afterID []byte
	headToken     string
	// sentOn is set while a lane has sent the request, and nothing of the response has been taken.
	sentOn *leanConnection
	// awaited is set for one that is sent ahead, and gets its reply.
	awaited chan *Reply
}

// Body is the request as it is sent.
func (r *Request) Body() []byte { return r.appendBody(make([]byte, 0, 64+len(r.Method)+len(r.Params))) }

func (r *Request) appendBody(body []byte) []byte {
	if r.Raw != nil {
		return append(body, r.Raw...)
	}
	if r.ID == "" {
		return r.appendAfterID(append(body, upToMembers...))
	}
	return r.appendAfterID(append(append(body, upToID...), r.ID...))
}

const (
	upToMembers = `{"jsonrpc":"2.0"`
	upToID      = upToMembers + `,"id":`
)

func (r *Request) appendAfterID(body []byte) []byte {
	if r.afterID != nil {
		return append(body, r.afterID...)
	}
	body = append(body, `,"method":`...)
	body, _ = jsontext.AppendQuote(body, r.Method)
	if r.Params != nil {
		body = append(body, `,"params":`...)
		body = append(body, r.Params...)
	}
	return append(body, '}')
}

// Reply is what came back. Over HTTP it may hold a status and a body that is no JSON-RPC message.
type Reply struct {
	Message
	Raw    []byte
	At     time.Time // when its last byte was read
	Status int
	Header http.Header
}

// OK reports whether the reply holds a result.
func (r *Reply) OK() bool { return r.Result != nil && !r.Failed() && r.Status < 300 }

// TurnedAway reports whether the server refused the request for its credentials.
func (r *Reply) TurnedAway() bool {
	return r.Status == http.StatusUnauthorized || r.Status == http.StatusForbidden
}

// Code is the JSON-RPC error code, or 0.
func (r *Reply) Code() int {
	var failure struct {
		Code int `json:"code"`
	}
	_ = Unmarshal(r.Error, &failure)
	return failure.Code
}

// Refusal is the error for a reply that holds no result.
type Refusal struct{ *Reply }

func (r Refusal) Error() string {
	var parts []string
	if r.Status >= 300 {
		parts = append(parts, fmt.Sprintf("HTTP %d %s", r.Status, http.StatusText(r.Status)))
	}
	if failure, err := jsontree.Parse(r.Message.Error); err == nil && r.Failed() {
		parts = append(parts, fmt.Sprintf("error %d: %s", r.Code(), failure.Get("message").Str()))
	}
	if len(parts) == 0 && len(r.Raw) == 0 && r.Status != 0 {
		parts = append(parts, fmt.Sprintf("HTTP %d with no body, where a request needs its reply", r.Status))
	}
	if len(parts) == 0 {
		parts = append(parts, fmt.Sprintf("%q content, which is no MCP reply; check the URL's path", r.Header.Get("Content-Type")))
	}
	return "the server answered " + strings.Join(parts, ", ")
}

// TooLargeError reports a message beyond the size limit.
type TooLargeError struct{ Limit int }

func (e TooLargeError) Error() string {
	return fmt.Sprintf("a message is over the size limit of %g MiB; raise --max-message if that is intended", float64(e.Limit)/(1<<20))
}

// Error codes of JSON-RPC and MCP.
const (
	ParseError         = -32700
	MethodNotFound     = -32601
	InvalidParams      = -32602
	InternalError      = -32603
	ResourceNotFound   = -32002
	HeaderMismatch     = -32020
	CapabilityMissing  = -32021
	UnsupportedVersion = -32022
)
