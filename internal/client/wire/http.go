package wire

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/mcpfine/mcpfine/internal/client/origin"
	"github.com/mcpfine/mcpfine/internal/client/wire/internal/http1"
	"github.com/mcpfine/mcpfine/internal/clock"
)

// Endpoint is a server's URL with the headers that the user gave for it.
type Endpoint struct {
	URL    string
	Header http.Header
	// Bearer, if set, supplies the Authorization header.
	Bearer *Bearer
	// Roots, if set, are the certificate authorities to trust instead of the system's.
	Roots *x509.CertPool
}

// httpBase is the part that both HTTP transports share: a private connection pool, and the handling of credentials.
type httpBase struct {
	*inbox
	Endpoint
	client *http.Client
	// pool is set if requests go through the minimal HTTP client.
	pool *http1.Pool
	// needsNetHTTP is set once the server redirects or sets a cookie, which the minimal client does not handle.
	needsNetHTTP atomic.Bool
	maxMessage   int
	// lifetime is canceled when the client closes, which ends every stream.
	lifetime context.Context
	end      context.CancelFunc
}

func newHTTPBase(endpoint Endpoint, options Options) *httpBase {
	const maxConnections = 10_000
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost = maxConnections, maxConnections
	transport.DisableCompression = true // see decodedBody
	transport.TLSClientConfig = &tls.Config{RootCAs: endpoint.Roots}
	w := &httpBase{inbox: newInbox(), Endpoint: endpoint, maxMessage: cmp.Or(options.MaxMessage, DefaultMaxMessage)}
	w.client = &http.Client{Transport: transport, CheckRedirect: w.checkRedirect}
	if address, err := url.Parse(endpoint.URL); err == nil {
		w.client.Jar = origin.NewJar(address)
		if options.MinimalHTTP && address.Scheme == "http" && address.User == nil {
			w.pool = http1.NewPool(address)
		}
	}
	w.lifetime, w.end = context.WithCancel(context.Background())
	return w
}

// Headers returns all the headers of a request. One that the request sets to nil is left out.
func (e Endpoint) Headers(request *Request) http.Header {
	header := http.Header{"Accept": {"application/json, text/event-stream"}, "User-Agent": {"mcpfine"}}
	if request.Verb == "" {
		header["Content-Type"] = []string{"application/json"}
	}
	if e.Bearer != nil {
		header.Set("Authorization", "Bearer "+*e.Bearer.token.Load())
	}
	maps.Copy(header, e.Header)
	maps.Copy(header, request.Header)
	maps.DeleteFunc(header, func(_ string, values []string) bool { return values == nil })
	return header
}

func (w *httpBase) sendOnce(ctx context.Context, address string, request *Request) (response *http.Response, err error) {
	if request.sentOn != nil || w.pool != nil && request.Verb == "" && address == w.URL && !w.needsNetHTTP.Load() {
		response, err = w.sendMinimal(ctx, request)
	}
	if response == nil && err == nil {
		response, err = w.sendWithNetHTTP(ctx, address, request)
	}
	if err == nil {
		w.decodeContent(response)
	}
	return response, err
}

func (w *httpBase) sendWithNetHTTP(ctx context.Context, address string, request *Request) (*http.Response, error) {
	var body io.Reader
	if request.Verb == "" {
		body = bytes.NewReader(request.Body())
	}
	outgoing, err := http.NewRequestWithContext(ctx, cmp.Or(request.Verb, http.MethodPost), cmp.Or(request.URL, address), body)
	if err != nil {
		return nil, err
	}
	outgoing.Header = w.Headers(request)
	outgoing.Header.Set("Accept-Encoding", cmp.Or(outgoing.Header.Get("Accept-Encoding"), "gzip"))
	outgoing.Host = cmp.Or(outgoing.Header.Get("Host"), outgoing.Host)
	response, err := w.client.Do(outgoing)
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	return response, err
}

// IsEventStream reports whether the headers announce server-sent events.
func IsEventStream(header http.Header) bool {
	return strings.HasPrefix(strings.ToLower(header.Get("Content-Type")), "text/event-stream")
}

// readWhole reads a reply that is not a stream.
func (w *httpBase) readWhole(response *http.Response) (*Reply, error) {
	body, err := io.ReadAll(io.LimitReader(response.Body, int64(w.maxMessage)+1))
	if len(body) > w.maxMessage {
		err = TooLargeError{w.maxMessage}
	}
	reply := &Reply{Raw: body, At: clock.Now(), Status: response.StatusCode, Header: response.Header}
	if err == nil {
		reply.Message, err = w.decode(body)
	}
	return reply, err
}

func (w *httpBase) close() {
	w.end()
	w.fail(ErrClosed)
	w.client.CloseIdleConnections()
	if w.pool != nil {
		w.pool.Close()
	}
}
