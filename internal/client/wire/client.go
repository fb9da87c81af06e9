package wire

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/warning"
)

// Defaults for Options.
const (
	DefaultTimeout    = 30 * time.Second
	DefaultMaxMessage = 64 << 20
)

// Options configures a client.
type Options struct {
	Era          string
	Capabilities []string      // any of roots, sampling and elicitation
	Timeout      time.Duration // for each request
	MaxMessage   int
	// MinimalHTTP selects a minimal HTTP/1.1 client that uses less CPU and ignores proxies. It is for load tests on loopback.
	MinimalHTTP bool
	// UnendedEvents is shared by all clients of one server. It is set once the server sends an event without the final blank line.
	UnendedEvents *atomic.Bool
}

type transport interface {
	exchange(ctx context.Context, request *Request) (*Reply, error)
	close()
}

// Client is one connection that uses one protocol version. After Open it is safe for concurrent use.
type Client struct {
	// Version is the requested protocol version, and after Open the negotiated one.
	Version string
	// HandshakeResult is the result of initialize or server/discover.
	HandshakeResult *jsontree.Node
	// Greeting is the whole reply to initialize or server/discover. Acknowledgement is the reply to notifications/initialized.
	Greeting, Acknowledgement *Reply
	// FirstReply is when the server's first reply arrived, and Ready is when the handshake was complete.
	FirstReply, Ready time.Time

	options   Options
	transport transport
	inbox     *inbox
	lastID    atomic.Int64
	headers   func(method string, params map[string]any) http.Header
	tools     atomic.Pointer[Listing]
	timedOut  error
	// timedHandshake is set from TimedOpening until the tools are listed.
	timedHandshake *timedHandshake
}

func newClient(t transport, in *inbox, options Options) *Client {
	options.Timeout = cmp.Or(options.Timeout, DefaultTimeout)
	options.MaxMessage = cmp.Or(options.MaxMessage, DefaultMaxMessage)
	if options.UnendedEvents == nil {
		options.UnendedEvents = new(atomic.Bool)
	}
	c := &Client{Version: LegacyVersion, options: options, transport: t, inbox: in, timedOut: TimeoutError{options.Timeout}}
	if options.Era == Modern {
		c.Version = ModernVersion
	}
	in.answer = c.answer
	return c
}

// TimeoutError reports a request that got no reply.
type TimeoutError struct{ After time.Duration }

func (e TimeoutError) Error() string { return fmt.Sprintf("timeout: no reply in %v", e.After) }

// TimedOut reports whether an error is a TimeoutError.
func TimedOut(err error) bool {
	_, is := errors.AsType[TimeoutError](err)
	return is
}

// StepError wraps an error with the method of the request that failed.
type StepError struct {
	Step string
	Err  error
}

func (e *StepError) Error() string { return e.Step + ": " + e.Err.Error() }
func (e *StepError) Unwrap() error { return e.Err }

// Era returns Legacy or Modern.
func (c *Client) Era() string { return c.options.Era }

// Abort fails all pending and future waits for a reply with the error.
func (c *Client) Abort(err error) { c.inbox.fail(err) }

// Close releases the connection.
func (c *Client) Close() { c.transport.close() }

func (c *Client) capabilities() map[string]any {
	declared := map[string]any{}
	for _, name := range c.options.Capabilities {
		declared[name] = struct{}{}
	}
	return declared
}

var clientInfo = jsontext.Value(`{"name":"mcpfine","version":"1"}`)

// RequestMeta returns the _meta that every modern request carries.
func (c *Client) RequestMeta() map[string]any {
	return map[string]any{
		Meta + "protocolVersion":    ModernVersion,
		Meta + "clientCapabilities": c.capabilities(),
		Meta + "clientInfo":         clientInfo,
	}
}

// InitializeParams returns the params of an initialize request for a protocol version.
func (c *Client) InitializeParams(version string) map[string]any {
	return map[string]any{"protocolVersion": version, "capabilities": c.capabilities(), "clientInfo": clientInfo}
}

// NextID returns a request id that this client has not used.
func (c *Client) NextID() string { return strconv.FormatInt(c.lastID.Add(1), 10) }

// NewRequest builds a valid request for the client's protocol version. It keeps any _meta that is already in params.
func (c *Client) NewRequest(method string, params map[string]any) *Request {
	request := &Request{ID: c.NextID(), Method: method}
	if _, given := params["_meta"]; c.Era() == Modern && !given && method != "initialize" {
		withMeta := map[string]any{"_meta": c.RequestMeta()}
		maps.Copy(withMeta, params)
		params = withMeta
	}
	if params != nil {
		request.Params, _ = json.Marshal(params, json.Deterministic(true), lenient)
	}
	if c.headers != nil {
		request.Header = c.headers(method, params)
	}
	return request
}

// Bare builds an HTTP request with no message, such as GET or DELETE, in the client's session.
func (c *Client) Bare(verb string) *Request {
	return &Request{Verb: verb, Method: verb, Header: c.headers("", nil)}
}

// Notification builds a notification.
func (c *Client) Notification(method string, params map[string]any) *Request {
	request := c.NewRequest(method, params)
	request.ID = ""
	return request
}

// Do sends a request. It returns an error only when there is no reply; a JSON-RPC or HTTP error counts as a reply.
// A throttled request is sent again after the wait that the server asks for.
func (c *Client) Do(ctx context.Context, request *Request) (*Reply, error) {
	for retries := 0; ; retries++ {
		reply, err := c.try(ctx, request)
		if err != nil {
			return nil, err
		}
		if !reply.Throttled() || !c.waitToRetry(ctx, request, reply, retries) {
			return reply, nil
		}
	}
}

func (c *Client) try(ctx context.Context, request *Request) (*Reply, error) {
	limit, timedOut := c.options.Timeout, c.timedOut
	if request.Timeout > 0 && request.Timeout < limit {
		limit, timedOut = request.Timeout, TimeoutError{request.Timeout}
	}
	ctx, cancel := context.WithTimeoutCause(ctx, limit, timedOut)
	defer cancel()
	reply, err := c.transport.exchange(ctx, request)
	if err != nil {
		return nil, &StepError{request.Method, cmp.Or(context.Cause(ctx), err)}
	}
	c.noteEncoding(reply)
	return reply, nil
}

func (c *Client) noteEncoding(reply *Reply) {
	if reply.JSONRPC != "" && !utf8.Valid(reply.Raw) {
		c.inbox.noteFault(warning.NotUTF8,
			"a reply is not valid UTF-8, so each invalid byte is counted as U+FFFD, as a host would send it; encode replies as UTF-8")
	}
}

// Call sends a request and returns an error unless the reply contains a result.
func (c *Client) Call(ctx context.Context, method string, params map[string]any) (*Reply, error) {
	return c.call(ctx, c.NewRequest(method, params))
}

func (c *Client) call(ctx context.Context, request *Request) (*Reply, error) {
	reply, err := c.Do(ctx, request)
	if err == nil && !reply.OK() {
		err = &StepError{request.Method, Refusal{reply}}
	}
	return reply, err
}

// Opening builds the first request of the handshake: initialize or server/discover.
func (c *Client) Opening() *Request {
	if c.Era() == Modern {
		return c.NewRequest("server/discover", nil)
	}
	return c.NewRequest("initialize", c.InitializeParams(c.Version))
}

const initialized = "notifications/initialized"

// Open performs the handshake, starting with the given request from Opening or TimedOpening.
func (c *Client) Open(ctx context.Context, opening *Request) error {
	reply, err := c.Do(ctx, opening)
	if err != nil {
		return err
	}
	if !reply.OK() {
		return &StepError{opening.Method, Refusal{reply}}
	}
	c.HandshakeResult, err = jsontree.Parse(reply.Result)
	if err != nil {
		return &StepError{opening.Method, err}
	}
	c.Greeting = reply
	c.FirstReply, c.Ready = reply.At, reply.At
	if c.timedHandshake != nil {
		c.Ready = c.timedHandshake.finish()
	}
	if c.Era() == Modern {
		return c.checkSupported()
	}
	c.Version = cmp.Or(c.HandshakeResult.Get("protocolVersion").Str(), c.Version)
	if c.timedHandshake != nil {
		return nil
	}
	if overHTTP, ok := c.transport.(*streamable); ok {
		overHTTP.listen()
	}
	reply, err = c.Do(ctx, c.Notification(initialized, nil))
	if err != nil {
		return err
	}
	c.Acknowledgement = reply
	c.Ready = reply.At
	return nil
}

// checkSupported checks that the server lists the modern version. A server with sessions may answer server/discover without it.
func (c *Client) checkSupported() error {
	var offered []string
	for _, version := range c.HandshakeResult.Get("supportedVersions").Items() {
		if version.Str() == ModernVersion {
			return nil
		}
		offered = append(offered, version.Str())
	}
	return &StepError{"server/discover", NotModernError{offered}}
}

// NotModernError reports a server that does not support the modern protocol version.
type NotModernError struct{ Offered []string }

func (e NotModernError) Error() string {
	return fmt.Sprintf("the server does not support protocol version %s; it lists %q", ModernVersion, e.Offered)
}

// Declares reports whether the server declared a capability, such as "tools" or "tools", "listChanged".
func (c *Client) Declares(path ...string) bool {
	node := c.HandshakeResult.Get("capabilities").Get(path...)
	return node.Is('{') || node.Is('t')
}

// ServerInfo returns the object with the server's name and version, for either protocol version.
func (c *Client) ServerInfo() *jsontree.Node {
	if info := c.HandshakeResult.Get("serverInfo"); info != nil {
		return info
	}
	return c.HandshakeResult.Get("_meta", Meta+"serverInfo")
}

// answers contains the smallest valid result for each request from a server, because this client has no user and no model.
var answers = map[string]struct{ capability, result string }{
	"ping":                   {"", `{}`},
	"roots/list":             {"roots", `{"roots":[]}`},
	"elicitation/create":     {"elicitation", `{"action":"decline"}`},
	"sampling/createMessage": {"sampling", `{"role":"assistant","content":{"type":"text","text":""},"model":"none"}`},
}

// Answer returns the result for a request from the server, or nil if the method is unknown or its capability was not declared.
func (c *Client) Answer(method string) jsontext.Value {
	if answer, known := answers[method]; known && (answer.capability == "" || c.capabilities()[answer.capability] != nil) {
		return jsontext.Value(answer.result)
	}
	return nil
}

func (c *Client) answer(request Message) {
	body := `"error":{"code":-32601,"message":"Method not found"}`
	if result := c.Answer(request.Method); result != nil {
		body = `"result":` + string(result)
	}
	response := &Request{Method: request.Method, Raw: fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,%s}`, request.ID, body)}
	if c.headers != nil {
		response.Header = c.headers("", nil)
	}
	_, _ = c.Do(context.Background(), response)
}

// LegacyVersions are the protocol versions that begin with initialize, oldest first.
var LegacyVersions = []string{"2024-11-05", "2025-03-26", "2025-06-18", LegacyVersion}

// OtherEra returns Modern for Legacy, and Legacy for Modern.
func OtherEra(era string) string {
	if era == Legacy {
		return Modern
	}
	return Legacy
}
