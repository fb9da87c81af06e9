package backend

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"io"
	"log"
	"net/http"
	"net/http/httptrace"
	"net/http/httputil"
	"sync"
	"time"

	"github.com/mcpfine/mcpfine/internal/clock"
)

// upstream is the connection to the real service that belongs to one of the server's connections. A server that reconnects for every
// request therefore pays for that, as it would without mcpfine.
type upstream struct {
	// ctx ends when the server's connection does.
	ctx       context.Context
	once      sync.Once
	transport *http.Transport

	lock sync.Mutex
	// connecting is the time spent connecting that has not been attributed to a request yet.
	connecting time.Duration
}

type upstreamKey struct{}

func (u *upstream) takeConnecting() (elapsed time.Duration) {
	u.lock.Lock()
	defer u.lock.Unlock()
	elapsed, u.connecting = u.connecting, 0
	return elapsed
}

// live sends requests to the real services.
type live struct{ roots *x509.CertPool }

func (l live) RoundTrip(r *http.Request) (*http.Response, error) {
	u := r.Context().Value(upstreamKey{}).(*upstream)
	u.once.Do(func() {
		u.transport = &http.Transport{
			Proxy: http.ProxyFromEnvironment, TLSClientConfig: &tls.Config{RootCAs: l.roots}, ForceAttemptHTTP2: true,
			DisableCompression: true,
		}
		context.AfterFunc(u.ctx, u.transport.CloseIdleConnections)
	})
	started := clock.Now()
	return u.transport.RoundTrip(r.WithContext(httptrace.WithClientTrace(r.Context(), &httptrace.ClientTrace{
		GotConn: func(info httptrace.GotConnInfo) {
			u.lock.Lock()
			defer u.lock.Unlock()
			if !info.Reused {
				u.connecting += clock.Now().Sub(started)
			}
		},
	})))
}

// Live returns a backend that forwards all of a server's connections to the real services. roots, if set, replaces the system's
// certificate authorities. If a service cannot be reached, the server's connection is closed.
func Live(authority *Authority, roots *x509.CertPool) *Backend {
	return forwarding(authority, live{roots})
}

func forwarding(authority *Authority, transport http.RoundTripper) *Backend {
	b := New(authority, &httputil.ReverseProxy{
		Rewrite:       func(r *httputil.ProxyRequest) { r.Out.URL.RawQuery = r.In.URL.RawQuery },
		Transport:     transport,
		FlushInterval: -1,
		ErrorLog:      log.New(io.Discard, "", 0),
		ErrorHandler:  func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
	})
	b.forwardsOthers = true
	return b
}
