package wire

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/mcpfine/mcpfine/internal/clock"
	"github.com/mcpfine/mcpfine/internal/warning"
)

// A request is sent again so often, and waits so long each time, before the refusal stands.
const (
	maxRetries   = 5
	maxRetryWait = time.Minute
)

// RetryAfter is how long the headers ask a client to wait, given in seconds or as a date. It is 0 if they do not say.
func RetryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if moment, err := http.ParseTime(value); err == nil {
		return max(0, time.Until(moment))
	}
	seconds, _ := strconv.ParseUint(value, 10, 32)
	return time.Duration(seconds) * time.Second
}

// Throttled reports whether the server turned the request away only for now.
func (r *Reply) Throttled() bool {
	return r.Status == http.StatusTooManyRequests || r.Status == http.StatusServiceUnavailable && r.Header.Get("Retry-After") != ""
}

// Pause is how long to wait after a reply that is Throttled.
func (r *Reply) Pause() time.Duration {
	if wait := RetryAfter(r.Header); wait > 0 {
		return wait
	}
	return time.Second
}

// waitOut waits as long as a throttled reply asks, and reports whether the request may be sent again.
func (c *Client) waitOut(ctx context.Context, request *Request, reply *Reply, retries int) bool {
	wait := reply.Pause()
	c.inbox.forgive(warning.RateLimited, fmt.Sprintf("the server answered HTTP %d %s and asked for a wait of %v, which is in no timing",
		reply.Status, http.StatusText(reply.Status), wait.Round(time.Second)))
	if request.once || retries == maxRetries || wait > maxRetryWait {
		return false
	}
	c.inbox.heldUp.Store(true)
	return clock.Sleep(ctx, wait) == nil
}
