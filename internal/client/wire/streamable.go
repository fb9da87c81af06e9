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
	*httpBase
	owner   *Client
	session httpSession
	// keepsStreamsOpen is set once the server has kept a stream open after its reply.
	keepsStreamsOpen atomic.Bool
}

// NewHTTP returns a client for the Streamable HTTP transport, with its own connection pool.
func NewHTTP(endpoint Endpoint, options Options) *Client {
	s := &streamable{httpBase: newHTTPBase(endpoint, options)}
	s.owner = newClient(s, s.inbox, options)
	s.owner.headers = s.headersFor
	return s.owner
}

// post sends one HTTP request and reads its reply.
func (s *streamable) post(ctx context.Context, request *Request) (*Reply, error) {
	// The stream may briefly outlive this call, so that its connection can be reused.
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

// release drains a stream so that its connection can be reused. The stream should end right after the reply.
// If the server keeps streams open, release closes the connection instead.
func (s *streamable) release(body io.ReadCloser, hangUp context.CancelFunc, isStream bool) {
	defer hangUp() // runs after Close, which returns the connection to the pool
	defer body.Close()
	if !isStream || s.keepsStreamsOpen.Load() {
		return
	}
	wait := time.Millisecond // short, because this may be part of a timed handshake
	if s.owner.options.MinimalHTTP {
		wait = streamEndWait
	}
	timer := time.AfterFunc(wait, hangUp)
	_, _ = io.Copy(io.Discard, body)
	hungUp := !timer.Stop()
	if hungUp && s.owner.options.MinimalHTTP {
		s.keepsStreamsOpen.Store(true)
	}
}

// awaitOn reads events until the reply arrives. A legacy server may close the stream first and expect the client to resume it.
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

// emptyStreamError is an ErrClosed for a POST whose event stream ended without the reply.
type emptyStreamError struct{}

func (emptyStreamError) Unwrap() error { return ErrClosed }

func (emptyStreamError) Error() string {
	return "the POST's event stream ended without a reply; send the reply on that stream, not on the GET stream"
}

func (s *streamable) resume(ctx context.Context, ended *events, request *Request) (*events, error) {
	const minWait = 10 * time.Millisecond
	_ = clock.Sleep(ctx, max(ended.retry, minWait)) // the request below fails if the context has ended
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
	s.httpBase.close()
}
