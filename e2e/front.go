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

// Visit is one request to a front: a proxy before the test server, which a test has misbehave.
type Visit struct {
	http.ResponseWriter
	Request *http.Request
	body    []byte
	behind  http.Handler
}

func FrontHandler(t *testing.T, serve func(*Visit), faults ...string) http.Handler {
	t.Helper()
	address, err := url.Parse(Listening(t, faults...))
	testenv.Check(t, err)
	address.Path = ""
	behind := httputil.NewSingleHostReverseProxy(address)
	behind.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		serve(&Visit{w, r, body, behind})
	})
}

// Fronted returns the URL of a front before the test server with the faults.
func Fronted(t *testing.T, serve func(*Visit), faults ...string) string {
	t.Helper()
	front := httptest.NewServer(FrontHandler(t, serve, faults...))
	t.Cleanup(front.Close)
	return front.URL + "/mcp"
}

func (v *Visit) Message() *jsontree.Node {
	message, _ := jsontree.Parse(v.body)
	return message
}

func (v *Visit) Method() string { return v.Message().Get("method").Str() }

func (v *Visit) Token() string {
	return strings.TrimPrefix(v.Request.Header.Get("Authorization"), "Bearer ")
}

func (v *Visit) Pass() { v.behind.ServeHTTP(v.ResponseWriter, v.Request) }

// Rewrite passes the request on, and changes the body of the reply.
func (v *Visit) Rewrite(change func(body string) string) {
	reply := httptest.NewRecorder()
	v.behind.ServeHTTP(reply, v.Request)
	reply.Header().Del("Content-Length")
	maps.Copy(v.Header(), reply.Header())
	body := change(reply.Body.String())
	v.WriteHeader(reply.Code)
	_, _ = io.WriteString(v, body)
}

func (v *Visit) Replace(pairs ...string) { v.Rewrite(strings.NewReplacer(pairs...).Replace) }

// Refuse answers with a status and the pairs of header and value.
func (v *Visit) Refuse(status int, headers ...string) {
	for i := 0; i < len(headers); i += 2 {
		v.Header().Set(headers[i], headers[i+1])
	}
	v.WriteHeader(status)
}

// Reply answers in the server's place, with a member such as "result":{}.
func (v *Visit) Reply(member string) {
	v.Header().Set("Content-Type", "application/json")
	_, _ = fmt.Fprintf(v, `{"jsonrpc":"2.0","id":%s,%s}`, v.Message().Get("id").Compact(), member)
}

// OnList changes the reply to tools/list alone.
func OnList(change func(v *Visit, body string) string) func(*Visit) {
	return func(v *Visit) {
		if v.Method() != "tools/list" {
			v.Pass()
			return
		}
		v.Rewrite(func(body string) string { return change(v, body) })
	}
}

func Replacing(pairs ...string) func(*Visit) { return func(v *Visit) { v.Replace(pairs...) } }

// Expiring ends each session after so many requests.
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

func On(method string, serve func(*Visit)) func(*Visit) {
	return func(v *Visit) {
		if v.Method() == method {
			serve(v)
		} else {
			v.Pass()
		}
	}
}
