package wire

import (
	"context"
	"errors"
	"time"
)

// Lane sends the same few requests again and again, one at a time, and is for one goroutine.
type Lane struct {
	client   *Client
	requests []Request
	// shortCut is set for a Lean client of Streamable HTTP.
	shortCut *httpLane
}

// prepare copies requests that are to be sent under many ids.
func prepare(requests []*Request) (prepared []Request) {
	for _, request := range requests {
		own := *request
		own.afterID = request.appendAfterID(nil)
		prepared = append(prepared, own)
	}
	return prepared
}

// NewLane is for requests that are sent under this context.
func (c *Client) NewLane(ctx context.Context, requests []*Request) *Lane {
	l := &Lane{client: c, requests: prepare(requests)}
	if overHTTP, ok := c.transport.(*streamable); ok && overHTTP.lean != nil {
		l.shortCut = newHTTPLane(ctx, overHTTP)
	}
	return l
}

// Ask sends one of the requests under a new id, at a moment that has just been read. The reply holds until the next Ask, and what
// it points to holds for good. Its ID and Raw may be those of an earlier reply that differed in nothing else.
func (l *Lane) Ask(ctx context.Context, which int, now time.Time) (*Reply, error) {
	request := &l.requests[which]
	request.ID = l.client.NextID()
	if l.shortCut == nil {
		return l.client.DoOnce(ctx, request)
	}
	return l.shortCut.exchange(ctx, request, now.Add(l.client.options.Timeout))
}

// Close releases the lane, and leaves the client open.
func (l *Lane) Close() {
	if l.shortCut != nil {
		l.shortCut.stopWatching()
	}
}

// ErrWrongID reports a result that bears the id of another request, which no host would take.
var ErrWrongID = errors.New("the reply has the id of another request")

// DoOnce is Do for a load. A throttled request is not sent again, and the id is checked even where HTTP has matched the reply.
func (c *Client) DoOnce(ctx context.Context, request *Request) (*Reply, error) {
	request.once = true
	reply, err := c.Do(ctx, request)
	if err == nil && reply.OK() && reply.Key() != key(request.ID) {
		return nil, &StepError{request.Method, ErrWrongID}
	}
	return reply, err
}
