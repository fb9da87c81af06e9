package e2e

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

// Visit is one request to a front: a reverse proxy for the test server, which a test can make misbehave.
type Visit struct {
	http.ResponseWriter
	Request *http.Request
	body    []byte
	backend http.Handler
}

// FrontHandler starts the test server with the faults, and returns a proxy for it that calls serve for each request.
func FrontHandler(t *testing.T, serve func(*Visit), faults ...string) http.Handler {
	t.Helper()
	address, err := url.Parse(Listening(t, faults...))
	testenv.Check(t, err)
	address.Path = ""
	backend := httputil.NewSingleHostReverseProxy(address)
	backend.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		serve(&Visit{w, r, body, backend})
	})
}

// Fronted starts the test server with the faults behind a proxy, and returns the proxy's URL.
func Fronted(t *testing.T, serve func(*Visit), faults ...string) string {
	t.Helper()
	front := httptest.NewServer(FrontHandler(t, serve, faults...))
	t.Cleanup(front.Close)
	return front.URL + "/mcp"
}

// Message returns the request's JSON-RPC message.
func (v *Visit) Message() *jsontree.Node {
	message, _ := jsontree.Parse(v.body)
	return message
}

// Method returns the request's JSON-RPC method.
func (v *Visit) Method() string { return v.Message().Get("method").Str() }

// Token returns the request's bearer token.
func (v *Visit) Token() string {
	return strings.TrimPrefix(v.Request.Header.Get("Authorization"), "Bearer ")
}

// Pass forwards the request and its response unchanged.
func (v *Visit) Pass() { v.backend.ServeHTTP(v.ResponseWriter, v.Request) }

// Rewrite forwards the request, and changes the body of the response.
func (v *Visit) Rewrite(change func(body string) string) {
	reply := httptest.NewRecorder()
	v.backend.ServeHTTP(reply, v.Request)
	reply.Header().Del("Content-Length")
	maps.Copy(v.Header(), reply.Header())
	body := change(reply.Body.String())
	v.WriteHeader(reply.Code)
	_, _ = io.WriteString(v, body)
}

// Replace forwards the request, and replaces each old and new pair in the response.
func (v *Visit) Replace(pairs ...string) { v.Rewrite(strings.NewReplacer(pairs...).Replace) }

// Refuse responds with an HTTP status. headers alternates between names and values.
func (v *Visit) Refuse(status int, headers ...string) {
	for i := 0; i < len(headers); i += 2 {
		v.Header().Set(headers[i], headers[i+1])
	}
	v.WriteHeader(status)
}

// Reply responds without calling the server. member is the rest of the JSON-RPC response, such as "result":{}.
func (v *Visit) Reply(member string) {
	v.Header().Set("Content-Type", "application/json")
	_, _ = fmt.Fprintf(v, `{"jsonrpc":"2.0","id":%s,%s}`, v.Message().Get("id").Compact(), member)
}

// OnList returns a handler that only changes the response to tools/list.
func OnList(change func(v *Visit, body string) string) func(*Visit) {
	return func(v *Visit) {
		if v.Method() != "tools/list" {
			v.Pass()
			return
		}
		v.Rewrite(func(body string) string { return change(v, body) })
	}
}

// Replacing returns a handler that replaces each old and new pair in every response.
func Replacing(pairs ...string) func(*Visit) { return func(v *Visit) { v.Replace(pairs...) } }

// Expiring returns a handler that ends each session after the given number of requests.
func Expiring(after int64) func(*Visit) {
	var counts sync.Map
	return func(v *Visit) {
		id := v.Request.Header.Get("Mcp-Session-Id")
		count, _ := counts.LoadOrStore(id, new(atomic.Int64))
		if id != "" && count.(*atomic.Int64).Add(1) > after {
			v.Refuse(http.StatusNotFound)
			return
		}
		v.Pass()
	}
}

// On returns a handler that calls serve for one method, and forwards all other requests.
func On(method string, serve func(*Visit)) func(*Visit) {
	return func(v *Visit) {
		if v.Method() == method {
			serve(v)
		} else {
			v.Pass()
		}
	}
}
