package wire

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/mcpfine/mcpfine/internal/client/origin"
)

// sse is the deprecated HTTP+SSE transport: replies come on one stream, whose first event says where to POST.
type sse struct {
	*httpBase
	connect    sync.Once
	connectErr error
	postTo     string
}

// NewSSE returns a client for the HTTP+SSE transport. It connects on the first request.
func NewSSE(endpoint Endpoint, options Options) *Client {
	s := &sse{httpBase: newHTTPBase(endpoint, options)}
	return newClient(s, s.inbox, options)
}

func (s *sse) listen(ctx context.Context) error {
	defer context.AfterFunc(ctx, s.end)()
	get := &Request{Verb: http.MethodGet, Header: http.Header{"Accept": {"text/event-stream"}}}
	response, err := s.send(s.lifetime, s.URL, get) //nolint:bodyclose // closed when s.lifetime is canceled
	if err != nil {
		return err
	}
	if !IsEventStream(response.Header) {
		return Refusal{&Reply{Status: response.StatusCode, Header: response.Header}}
	}
	stream := s.newEvents(response.Body)
	name, data, err := stream.next()
	if err != nil || name != "endpoint" {
		return errors.New("the event stream does not start with an endpoint event")
	}
	own, _ := url.Parse(s.URL)
	address, err := response.Request.URL.Parse(strings.TrimSpace(string(data)))
	if err != nil {
		return EndpointError("the endpoint event does not contain a valid URL")
	}
	if !origin.Same(address, own) {
		return EndpointError(fmt.Sprintf("the endpoint event points to %s, but mcpfine only sends requests to the stream's own origin, "+
			"%s://%s; send only a path in the endpoint event", origin.WithoutQuery(address), own.Scheme, own.Host))
	}
	s.postTo = address.String()
	go s.receive(stream)
	return nil
}

func (s *sse) receive(stream *events) {
	for {
		reply, err := stream.nextMessage()
		if err != nil {
			s.fail(err)
			return
		}
		s.deliver(reply)
	}
}

func (s *sse) exchange(ctx context.Context, request *Request) (*Reply, error) {
	s.connect.Do(func() { s.connectErr = s.listen(ctx) })
	if s.connectErr != nil {
		return nil, s.connectErr
	}
	reply, err := s.inbox.exchange(ctx, request, func([]byte) error { return s.post(ctx, request) })
	if refusal, ok := errors.AsType[Refusal](err); ok {
		return refusal.Reply, nil
	}
	return reply, err
}

// post sends a request. The reply arrives on the stream, unless the POST itself is rejected.
func (s *sse) post(ctx context.Context, request *Request) error {
	response, err := s.send(ctx, s.postTo, request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	accepted, err := s.readWhole(response)
	if err == nil && (accepted.Status == http.StatusNotFound || accepted.Status == http.StatusMethodNotAllowed) && !accepted.Failed() {
		return EndpointError(fmt.Sprintf("the endpoint event points to %s, which answers HTTP %d; if the server is behind a proxy, "+
			"add the proxy's path prefix to the endpoint event", origin.WithoutQuery(response.Request.URL), accepted.Status))
	}
	if err == nil && accepted.Status >= 300 {
		return Refusal{accepted}
	}
	return err
}

// EndpointError reports an HTTP+SSE stream that names an endpoint which cannot be used.
type EndpointError string

func (e EndpointError) Error() string { return string(e) }
