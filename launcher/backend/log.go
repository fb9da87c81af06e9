package backend

import (
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/secret"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/stat"
)

// Outcome says how far an attempt to reach a service got.
type Outcome int

// The outcomes.
const (
	Received  Outcome = iota // an HTTP request arrived
	Refused                  // the backend was refusing connections
	NotHTTP                  // the connection was for another protocol
	Untrusted                // the server ended the TLS handshake, usually because it rejected the backend's certificate
)

// Exchange is one HTTP request, or one connection that carried no request. For such a connection, the URL only has a host and port.
type Exchange struct {
	Outcome Outcome
	Method  string
	URL     *url.URL
	Header  http.Header
	Body    []byte
	// Start and End span the request and its response. End is zero while the request is unanswered.
	Start, End time.Time
	// Connecting is set for the first request on a connection. It is the part of the span that was spent on connecting, including
	// any TLS handshake.
	Connecting time.Duration
}

// Address returns the URL without its query, which can contain credentials.
func (x Exchange) Address() string {
	const longest = 300
	address := (&url.URL{Scheme: x.URL.Scheme, Host: x.URL.Host}).String() + x.URL.Path
	return show.Clip(secret.Only(x.KeysInPath()).Text(address), longest)
}

// Record returns the request in the form that a run record stores.
func (x Exchange) Record() record.Request {
	request := record.Request{Method: x.Method, URL: x.Address()}
	if !x.End.IsZero() {
		request.MS = new(stat.Milliseconds(x.End.Sub(x.Start)))
	}
	return request
}

// Log collects exchanges. It is safe for concurrent use.
type Log struct {
	lock      sync.Mutex
	exchanges []Exchange
	bodyBytes int
	first     chan struct{}
}

// MaxExchanges is the most exchanges that a log stores. Once their bodies exceed MaxBody, it stores them without their bodies.
const MaxExchanges = 10_000

// add stores an exchange, and returns a function that sets its end and adds to its time for connecting. A nil log stores nothing.
func (l *Log) add(x Exchange) (finish func(time.Time, time.Duration)) {
	finish = func(time.Time, time.Duration) {}
	if l == nil {
		return finish
	}
	l.lock.Lock()
	defer l.lock.Unlock()
	index := len(l.exchanges)
	if index == MaxExchanges {
		return finish
	}
	l.bodyBytes += len(x.Body)
	if l.bodyBytes > MaxBody {
		x.Body = nil
	}
	if x.Outcome == Received && !slices.ContainsFunc(l.exchanges, IsRequest) {
		close(l.first)
	}
	l.exchanges = append(l.exchanges, x)
	return func(end time.Time, connecting time.Duration) {
		l.lock.Lock()
		defer l.lock.Unlock()
		l.exchanges[index].End = end
		l.exchanges[index].Connecting += connecting
	}
}

// IsRequest reports whether an exchange is an HTTP request.
func IsRequest(x Exchange) bool { return x.Outcome == Received }

// FirstRequest returns a channel that is closed when the first HTTP request arrives.
func (l *Log) FirstRequest() <-chan struct{} { return l.first }

// Exchanges returns what has been logged so far, in order of arrival.
func (l *Log) Exchanges() []Exchange {
	l.lock.Lock()
	defer l.lock.Unlock()
	return slices.Clone(l.exchanges)
}

// Requests returns the HTTP requests among some exchanges.
func Requests(exchanges []Exchange) (requests []Exchange) {
	for _, x := range exchanges {
		if IsRequest(x) {
			requests = append(requests, x)
		}
	}
	return requests
}
