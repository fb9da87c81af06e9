package wire

import (
	"context"
	"errors"
	"time"
)

// Lane sends the same few requests repeatedly, one at a time, during a load test. It is not safe for concurrent use.
type Lane struct {
	client   *Client
	requests []Request
	// fastPath is set for a Streamable HTTP client with MinimalHTTP.
	fastPath *httpLane
}

// prepare copies requests and serializes everything after the id, so that they can be sent many times with different ids.
func prepare(requests []*Request) (prepared []Request) {
	for _, request := range requests {
		own := *request
		own.afterID = request.appendAfterID(nil)
		prepared = append(prepared, own)
	}
	return prepared
}

// NewLane returns a lane for the requests. Canceling ctx aborts a request that is in flight.
func (c *Client) NewLane(ctx context.Context, requests []*Request) *Lane {
	l := &Lane{client: c, requests: prepare(requests)}
	if overHTTP, ok := c.transport.(*streamable); ok && overHTTP.pool != nil {
		l.fastPath = newHTTPLane(ctx, overHTTP)
	}
	return l
}

// Ask sends one of the requests with a new id. now is the current time, which the caller has just read. The next Ask may overwrite
// the Reply struct, but not the bytes that it points to. Its ID and Raw may come from an earlier reply that differed only in its id.
func (l *Lane) Ask(ctx context.Context, which int, now time.Time) (*Reply, error) {
	request := &l.requests[which]
	request.ID = l.client.NextID()
	if l.fastPath == nil {
		return l.client.DoOnce(ctx, request)
	}
	return l.fastPath.exchange(ctx, request, now.Add(l.client.options.Timeout))
}

// Close releases the lane, and leaves the client open.
func (l *Lane) Close() {
	if l.fastPath != nil {
		l.fastPath.stopWatching()
	}
}

// ErrWrongID reports a result with the id of another request, which no host would accept.
var ErrWrongID = errors.New("the reply has the id of another request")

// DoOnce is like Do, for load tests. It does not retry a throttled request, and it checks the reply's id even over HTTP.
func (c *Client) DoOnce(ctx context.Context, request *Request) (*Reply, error) {
	request.once = true
	reply, err := c.Do(ctx, request)
	if err == nil && reply.OK() && reply.Key() != key(request.ID) {
		return nil, &StepError{request.Method, ErrWrongID}
	}
	return reply, err
}
