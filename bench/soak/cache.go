package soak

import (
	"context"
	"time"

	"github.com/mcpfine/mcpfine/internal/clock"
)

// A cache that is still filling looks exactly like a leak. Growth is therefore called a leak only if it goes on after the largest
// ordinary cache would be full, and after the entries of the longest ordinary TTL would have expired.

// The largest cache that is not called a leak, unless the user says otherwise.
const (
	DefaultCacheSize = 10_000
	DefaultCacheTTL  = time.Minute
)

// extraTime is how long the work may take in all to fill a cache, unless --duration is longer.
const extraTime = 3 * time.Minute

type cacheBounds struct {
	entries int
	ttl     time.Duration
}

// expiry is the age at which an entry is certain to be gone. Many caches sweep only once per TTL, so it is a little over two TTLs.
func (c cacheBounds) expiry() time.Duration { return 2*c.ttl + c.ttl/12 }

// countToFill is the count at which a cache would have been full for the last two spans, if it gains one entry per period.
func (c cacheBounds) countToFill(period int) int { return c.entries * period * 5 / 4 }

func (r *repetition) hasFilledCaches() bool {
	return r.isCapped || r.meter.hasPiledUp() || r.Count >= r.cache.countToFill(r.passSize)
}

// timeFor estimates how long the work takes to reach a count.
func (r *repetition) timeFor(count int) time.Duration {
	return time.Duration(r.Seconds / float64(r.Count) * float64(count) * float64(time.Second))
}

// fillCaches repeats the work until the memory stops growing, or until no cache could explain the growth. If the work is too slow
// for that, it stops once a TTL or a small cache would have shown.
func (r *repetition) fillCaches(ctx context.Context, length time.Duration) error {
	limit := max(length, extraTime)
	if r.timeFor(r.cache.countToFill(r.passSize)) > limit {
		limit = r.cache.expiry()
	}
	r.progress("memory is growing; repeating the "+r.Of+" to see if a cache fills up", 0, 0)
	var rising *reading
	judged := 0
	return r.repeatUntil(ctx, func() bool {
		if judged < len(r.Samples) {
			judged, rising = len(r.Samples), r.risingMemory()
		}
		// Memory that rises, but not steadily, may be a leak beside a cache that is now full. More work makes that steady.
		return rising == nil || rising.grows() && r.hasFilledCaches() || r.Seconds >= limit.Seconds() || r.mustStopAtCap()
	})
}

// retestAfterExpiry waits until cached entries have expired, and then does as much work again. New entries reuse the memory of the
// expired ones, so only a leak exceeds its earlier peak. This also works where freed memory is not returned to the system, and where
// entries are dropped only when the cache is next used.
func (r *repetition) retestAfterExpiry(ctx context.Context) error {
	wait := r.cache.expiry() - time.Since(r.started)
	r.progress("memory is growing; waiting up to "+seconds(wait)+" to see if it expires", 0, 0)
	if err := r.pause(ctx, wait); err != nil {
		return err
	}
	r.skipSlowCalls()
	r.isRetested = true
	end, judged, isLeak := 2*r.Count, len(r.Samples), false
	return r.repeatUntil(ctx, func() bool {
		if judged < len(r.Samples) {
			judged, isLeak = len(r.Samples), r.heap().exceedsPeak() || r.allocated().exceedsPeak()
		}
		return isLeak || r.Count >= end
	})
}

// pause leaves the server alone, and then takes a sample. It ends early if the heap has lost nearly all that it had gained.
func (r *repetition) pause(ctx context.Context, length time.Duration) error {
	const between = 2 * time.Second
	r.beforePause = len(r.Samples)
	for end := time.Now().Add(length); ; {
		if err := clock.Sleep(ctx, min(between, time.Until(end))); err != nil {
			return err
		}
		r.Samples = r.Samples[:r.beforePause]
		if err := r.addSample(ctx); err != nil || time.Until(end) <= 0 {
			return err
		}
		if heap := r.heap(); heap.grows() && heap.released() > 0.9*heap.gained() {
			return nil
		}
	}
}
