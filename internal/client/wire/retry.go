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

// Limits on the number of retries of a throttled request, and on the wait before each one.
const (
	maxRetries   = 5
	maxRetryWait = time.Minute
)

// RetryAfter returns the wait in the Retry-After header, which is in seconds or a date. It returns 0 if there is none.
func RetryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if moment, err := http.ParseTime(value); err == nil {
		return max(0, time.Until(moment))
	}
	seconds, _ := strconv.ParseUint(value, 10, 32)
	return time.Duration(seconds) * time.Second
}

// Throttled reports whether the server rejected the request temporarily: HTTP 429, or 503 with Retry-After.
func (r *Reply) Throttled() bool {
	return r.Status == http.StatusTooManyRequests || r.Status == http.StatusServiceUnavailable && r.Header.Get("Retry-After") != ""
}

// Pause returns how long to wait after a throttled reply.
func (r *Reply) Pause() time.Duration {
	if wait := RetryAfter(r.Header); wait > 0 {
		return wait
	}
	return time.Second
}

// waitToRetry waits as long as a throttled reply asks, and reports whether the request may be sent again.
func (c *Client) waitToRetry(ctx context.Context, request *Request, reply *Reply, retries int) bool {
	wait := reply.Pause()
	c.inbox.noteFault(warning.RateLimited, fmt.Sprintf(
		"the server answered HTTP %d %s and asked mcpfine to wait %v; the wait is not included in any timing",
		reply.Status, http.StatusText(reply.Status), wait.Round(time.Second)))
	if request.once || retries == maxRetries || wait > maxRetryWait {
		return false
	}
	c.inbox.delayed.Store(true)
	return clock.Sleep(ctx, wait) == nil
}
