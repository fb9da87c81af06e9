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

	"github.com/mcpfine/mcpfine/internal/client/wire/internal/http1"
	"github.com/mcpfine/mcpfine/internal/jsontree"
)

// The two generations ("eras") of the protocol, and the version that the client requests for each.
const (
	Legacy        = "legacy"
	Modern        = "modern"
	LegacyVersion = "2025-11-25"
	ModernVersion = "2026-07-28"
	// Meta is the prefix of the protocol's own keys in _meta.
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

// Decode parses data and reports whether it is a single JSON-RPC message. A JSON log line that happens to have an id is not.
func Decode(data []byte) (message Message, ok bool) {
	err := Unmarshal(data, &message)
	return message, err == nil && message.JSONRPC == "2.0" && (message.Method != "" || message.Result != nil || message.Error != nil)
}

// Key returns the id without quotes, to match a reply to its request even if the server answers id 1 with id "1".
func (m *Message) Key() string { return key(string(m.ID)) }

func key(id string) string { return strings.Trim(id, `"`) }

// Failed reports whether the message contains a JSON-RPC error.
func (m *Message) Failed() bool { return m.Error != nil && m.Error.Kind() != 'n' }

// NeedsInput reports whether the result asks for more input instead of being the final answer.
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
	Header http.Header // only used over HTTP
	Raw    []byte      // if set, sent instead of the message
	// Verb, if set, makes this a plain HTTP request such as GET. URL, if set, replaces the endpoint's URL.
	Verb, URL string
	// Timeout, if set, is a timeout for this request. It only applies if it is shorter than the client's timeout.
	Timeout time.Duration

	once bool // set by DoOnce
	// head and afterID cache the bytes of a request that is sent repeatedly with new ids. headToken is the bearer token in head.
	head, afterID []byte
	headToken     string
	// sentOn is the connection on which a lane has already sent this request. It is cleared when the response is read.
	sentOn *http1.Conn
	// awaited receives the reply to a request that is sent by a timedHandshake.
	awaited chan *Reply
}

// Body returns the serialized request.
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

// Reply is the server's response to a request. Over HTTP it has a status, and its body may not be a JSON-RPC message.
type Reply struct {
	Message
	Raw    []byte
	At     time.Time // when its last byte was read
	Status int
	Header http.Header
}

// OK reports whether the reply contains a result.
func (r *Reply) OK() bool { return r.Result != nil && !r.Failed() && r.Status < 300 }

// IsRejected reports whether the server rejected the request's credentials, with HTTP 401 or 403.
func (r *Reply) IsRejected() bool {
	return r.Status == http.StatusUnauthorized || r.Status == http.StatusForbidden
}

// Code returns the JSON-RPC error code, or 0.
func (r *Reply) Code() int {
	var failure struct {
		Code int `json:"code"`
	}
	_ = Unmarshal(r.Error, &failure)
	return failure.Code
}

// Refusal is the error for a reply that contains no result.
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
		parts = append(parts, fmt.Sprintf("HTTP %d with an empty body instead of a JSON-RPC reply", r.Status))
	}
	if len(parts) == 0 {
		parts = append(parts, fmt.Sprintf("with %q content instead of an MCP reply; check the URL's path", r.Header.Get("Content-Type")))
	}
	return "the server answered " + strings.Join(parts, ", ")
}

// TooLargeError reports a message that exceeds the size limit.
type TooLargeError struct{ Limit int }

func (e TooLargeError) Error() string {
	return fmt.Sprintf("a message exceeds the size limit of %g MiB; raise --max-message if that is expected", float64(e.Limit)/(1<<20))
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
