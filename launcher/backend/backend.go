// Package backend stands between a sandboxed server and the HTTP services that it calls, on any host name and port. The server needs
// no changes: the backend answers its DNS queries, accepts its connections, and presents certificates that only this server trusts.
//
// An http.Handler decides what each request gets: a failure, a recorded answer, or the answer of the real service.
package backend

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/mcpfine/mcpfine/internal/clock"
	"github.com/mcpfine/mcpfine/launcher/sandbox"
)

// MaxBody is the size of the largest request body that a backend accepts.
const MaxBody = 64 << 20

// Backend is a sandbox.Gateway for HTTP and HTTPS. Any number of launches can share one.
type Backend struct {
	// forwardsOthers connects other protocols, such as a database's, to the real network. They are refused by default.
	forwardsOthers bool
	// onLaunch, if set, is called before each launch.
	onLaunch func()

	authority *Authority
	handler   http.Handler
	names     names
	log       atomic.Pointer[Log]
	// hosts maps each host that was contacted to an Outcome.
	hosts sync.Map
	// refusal is canceled while connections are being refused, which also closes the open ones.
	refusal atomic.Pointer[cancelable]
}

type cancelable struct {
	context.Context
	cancel context.CancelFunc
}

// New returns a backend that passes every request to the handler. The handler gets the whole URL, and a body that has already arrived.
// It can panic with http.ErrAbortHandler to close the connection without an answer.
func New(authority *Authority, handler http.Handler) *Backend {
	b := &Backend{authority: authority, handler: handler}
	b.Refuse(false)
	return b
}

// Refuse closes all connections and refuses new ones, or accepts connections again.
func (b *Backend) Refuse(refuses bool) {
	switch current := b.refusal.Load(); {
	case refuses:
		current.cancel()
	case current == nil || current.Err() != nil:
		ctx, cancel := context.WithCancel(context.Background())
		b.refusal.Store(&cancelable{ctx, cancel})
	}
}

// Watch returns a new log, to which exchanges are added until the next call of Watch. Without a log, the backend stores nothing.
func (b *Backend) Watch() *Log {
	log := &Log{first: make(chan struct{})}
	b.log.Store(log)
	return log
}

// StopWatching stops adding exchanges to the current log.
func (b *Backend) StopWatching() { b.log.Store(nil) }

// Hosts returns the hosts that have been sent a request, and the other hosts that the server connected to.
func (b *Backend) Hosts() (http, others []string) {
	b.hosts.Range(func(host, outcome any) bool {
		if outcome != Received {
			others = append(others, host.(string))
		} else {
			http = append(http, host.(string))
		}
		return true
	})
	return slices.Sorted(slices.Values(http)), slices.Sorted(slices.Values(others))
}

// Env makes the usual runtimes and HTTP libraries trust the backend, and keeps them from using a proxy.
func (b *Backend) Env() []string {
	env := b.authority.env()
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"} {
		env = append(env, name+"=", strings.ToLower(name)+"=")
	}
	return env
}

// Attach starts answering DNS queries in a sandbox.
func (b *Backend) Attach(network *sandbox.Network) error {
	if b.onLaunch != nil {
		b.onLaunch()
	}
	return b.names.serve(network)
}

// Accepts reports whether the backend accepts a connection, and logs the connection if it does not.
func (b *Backend) Accepts(address netip.AddrPort) bool {
	switch {
	case isOtherProtocol(address) && !b.forwardsOthers:
		b.note(NotHTTP, b.names.of(address))
	case b.refusal.Load().Err() != nil:
		b.note(Refused, b.names.of(address))
	default:
		return true
	}
	return false
}

func (b *Backend) note(outcome Outcome, hostAndPort string) {
	now := clock.Now()
	if outcome != Refused {
		b.hosts.LoadOrStore(strings.TrimSuffix(hostAndPort, ":443"), outcome)
	}
	b.log.Load().add(Exchange{Outcome: outcome, URL: &url.URL{Host: hostAndPort}, Start: now, End: now})
}

// serveRequest logs a request and passes it to the handler.
func (b *Backend) serveRequest(w http.ResponseWriter, r *http.Request, c *connection) {
	x := Exchange{Outcome: Received, Method: r.Method, Header: r.Header, Start: clock.Now()}
	if c.requests.Add(1) == 1 {
		x.Start, x.Connecting = c.accepted, x.Start.Sub(c.accepted)
	}
	r.URL.Scheme, r.URL.Host = c.scheme, withoutDefaultPort(c.scheme, r.Host, c.destination)
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, MaxBody))
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	x.URL, x.Body = r.URL, body
	finish := b.log.Load().add(x)
	b.hosts.Store(x.URL.Host, Received)
	defer func() { finish(clock.Now(), c.upstream.takeConnecting()) }()
	b.handler.ServeHTTP(w, r)
}

// withoutDefaultPort returns the host of a request's URL. destination is the host and port that the connection was made to.
func withoutDefaultPort(scheme, hostHeader, destination string) string {
	host, port, _ := net.SplitHostPort(destination)
	if hostHeader != "" {
		host = (&url.URL{Host: hostHeader}).Hostname()
	}
	return strings.TrimSuffix(net.JoinHostPort(strings.ToLower(host), port), defaultPorts[scheme])
}

var defaultPorts = map[string]string{"http": ":80", "https": ":443"}
