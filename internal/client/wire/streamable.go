package wire

import (
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/mcpfine/mcpfine/internal/clock"
)

// streamable is the Streamable HTTP transport: each message is a POST, answered as JSON or as events.
type streamable struct {
	*web
	owner   *Client
	session httpSession
	// lingers is set once the server has kept a stream open after its reply.
	lingers atomic.Bool
}

// NewHTTP speaks Streamable HTTP, on connections of its own.
func NewHTTP(endpoint Endpoint, options Options) *Client {
	s := &streamable{web: newWeb(endpoint, options)}
	s.owner = newClient(s, s.inbox, options)
	s.owner.headers = s.headersFor
	return s.owner
}

// post makes one exchange.
func (s *streamable) post(ctx context.Context, request *Request) (*Reply, error) {
	// The stream may outlive this call by a moment, so that its connection can be used again.
	streaming, hangUp := context.WithCancel(s.lifetime)
	defer context.AfterFunc(ctx, hangUp)()
	response, err := s.send(streaming, s.URL, request) //nolint:bodyclose // release closes it
	if err != nil {
		hangUp()
		return nil, err
	}
	defer s.release(response.Body, hangUp, IsEventStream(response.Header))
	if request.Method == "initialize" && request.Verb == "" && s.sessionID() == "" {
		s.session.id.Store(new(response.Header.Get(SessionHeader)))
	}
	if !IsEventStream(response.Header) {
		return s.readWhole(response)
	}
	reply := &Reply{At: clock.Now()}
	if request.ID != "" {
		reply, err = s.awaitOn(streaming, hangUp, response.Body, request)
		if err != nil {
			return nil, err
		}
	}
	reply.Status, reply.Header = response.StatusCode, response.Header
	return reply, nil
}

// release reads a stream to its end, which should follow the reply at once, so that its connection can
// be used again. For a server that keeps streams open it hangs up instead.
func (s *streamable) release(body io.ReadCloser, hangUp context.CancelFunc, isStream bool) {
	defer hangUp() // after the close, which is what frees the connection
	defer body.Close()
	if !isStream || s.lingers.Load() {
		return
	}
	wait := time.Millisecond // it may be inside a timed handshake
	if s.owner.options.Lean {
		wait = leanEndWait
	}
	timer := time.AfterFunc(wait, hangUp)
	_, _ = io.Copy(io.Discard, body)
	hungUp := !timer.Stop()
	if hungUp && s.owner.options.Lean {
		s.lingers.Store(true)
	}
}

// awaitOn reads events up to the reply. A legacy server may hang up first and expect the client to resume.
func (s *streamable) awaitOn(ctx context.Context, hangUp func(), body io.Reader, request *Request) (*Reply, error) {
	stream := s.newEvents(body)
	stream.hangUp, stream.unended = hangUp, s.owner.options.UnendedEvents
	for {
		reply, err := stream.nextMessage()
		switch {
		case errors.Is(err, ErrClosed) && stream.lastID != "" && s.owner.Era() == Legacy && ctx.Err() == nil:
			stream, err = s.resume(ctx, stream, request)
			if err != nil {
				return nil, err
			}
		case errors.Is(err, ErrClosed):
			return nil, emptyStreamError{}
		case err != nil:
			return nil, err
		case reply.Method == "" && (reply.Key() == key(request.ID) || reply.Failed() && request.Raw != nil):
			return reply, nil
		default:
			s.deliver(reply)
		}
	}
}

// emptyStreamError is an ErrClosed that says what came back.
type emptyStreamError struct{}

func (emptyStreamError) Unwrap() error { return ErrClosed }

func (emptyStreamError) Error() string {
	return "the POST was answered with an event stream that ended without the reply; it belongs on that stream, and not on the GET stream"
}

func (s *streamable) resume(ctx context.Context, ended *events, request *Request) (*events, error) {
	const leastWait = 10 * time.Millisecond
	_ = clock.Sleep(ctx, max(ended.retry, leastWait)) // the request below fails if the context has ended
	header := s.headersFor("", nil)
	maps.Copy(header, request.Header)
	header.Set("Last-Event-ID", ended.lastID)
	response, err := s.send(ctx, s.URL, &Request{Verb: http.MethodGet, Header: header}) //nolint:bodyclose // ends with ctx
	if err != nil || !IsEventStream(response.Header) {
		return nil, ErrClosed
	}
	resumed := s.newEvents(response.Body)
	resumed.lastID, resumed.retry = ended.lastID, ended.retry
	return resumed, nil
}

func (s *streamable) close() {
	if s.sessionID() != "" {
		ctx, cancel := context.WithTimeout(s.lifetime, 2*time.Second)
		defer cancel()
		_, _ = s.post(ctx, &Request{Verb: http.MethodDelete, Header: s.headersFor("", nil)})
	}
	s.web.close()
}
