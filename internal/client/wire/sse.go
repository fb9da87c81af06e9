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
	*web
	connect    sync.Once
	connectErr error
	postTo     string
}

// NewSSE speaks HTTP+SSE. It connects at the first request.
func NewSSE(endpoint Endpoint, options Options) *Client {
	s := &sse{web: newWeb(endpoint, options)}
	return newClient(s, s.inbox, options)
}

func (s *sse) listen(ctx context.Context) error {
	defer context.AfterFunc(ctx, s.end)()
	get := &Request{Verb: http.MethodGet, Header: http.Header{"Accept": {"text/event-stream"}}}
	response, err := s.send(s.lifetime, s.URL, get) //nolint:bodyclose // ends with the lifetime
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
		return EndpointError("the endpoint event holds no URL")
	}
	if !origin.Same(address, own) {
		return EndpointError(fmt.Sprintf("the event stream names %s for requests, which is another origin than %s://%s, where "+
			"mcpfine does not follow; have the endpoint event name a path alone", origin.WithoutQuery(address), own.Scheme, own.Host))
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

// post hands a request over. Its reply comes on the stream, unless the POST itself is refused.
func (s *sse) post(ctx context.Context, request *Request) error {
	response, err := s.send(ctx, s.postTo, request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	accepted, err := s.readWhole(response)
	if err == nil && (accepted.Status == http.StatusNotFound || accepted.Status == http.StatusMethodNotAllowed) && !accepted.Failed() {
		return EndpointError(fmt.Sprintf("the event stream names %s for requests, which answers HTTP %d; "+
			"behind a proxy, the endpoint event needs the proxy's prefix", origin.WithoutQuery(response.Request.URL), accepted.Status))
	}
	if err == nil && accepted.Status >= 300 {
		return Refusal{accepted}
	}
	return err
}

// EndpointError reports an HTTP+SSE stream that names an endpoint which cannot be used.
type EndpointError string

func (e EndpointError) Error() string { return string(e) }
