package soak

import (
	"context"
	"time"

	"github.com/mcpfine/mcpfine/internal/clock"
)

// A cache that is still filling looks exactly like a leak. Growth is therefore called a leak only if it goes on after the largest
// ordinary cache would be full, and after the entries of the longest ordinary TTL would have expired.

// The size and TTL of the largest cache that is not reported as a leak. --cache-size and --cache-ttl override them.
const (
	DefaultCacheSize = 10_000
	DefaultCacheTTL  = time.Minute
)

// extraTime is the total time that a workload may run in order to fill a cache, unless --duration is longer.
const extraTime = 3 * time.Minute

// cacheBounds describes the largest cache that is not reported as a leak.
type cacheBounds struct {
	entries int
	ttl     time.Duration
}

// expiry returns the age at which an entry is certain to be gone. Many caches sweep only once per TTL, so this is just over two TTLs.
func (c cacheBounds) expiry() time.Duration { return 2*c.ttl + c.ttl/12 }

// countToFill returns the operation count at which a cache would have been full for the last two spans, assuming that it gains one
// entry every period operations.
func (c cacheBounds) countToFill(period int) int { return c.entries * period * 5 / 4 }

func (r *repetition) hasFilledCaches() bool {
	return r.isCapped || r.meter.hasTooManyHandles() || r.Count >= r.cache.countToFill(r.passSize)
}

// timeFor estimates how long the workload takes to perform count operations.
func (r *repetition) timeFor(count int) time.Duration {
	return time.Duration(r.Seconds / float64(r.Count) * float64(count) * float64(time.Second))
}

// fillCaches repeats the workload until memory stops growing, or until no cache could explain the growth. If the workload is too
// slow to fill a cache, fillCaches stops once a TTL or a small cache would have become visible.
func (r *repetition) fillCaches(ctx context.Context, length time.Duration) error {
	limit := max(length, extraTime)
	if r.timeFor(r.cache.countToFill(r.passSize)) > limit {
		limit = r.cache.expiry()
	}
	r.progress("memory is growing; running more "+r.Of+"s to see if it is a cache filling up", 0, 0)
	var rising *reading
	evaluated := 0
	return r.repeatUntil(ctx, func() bool {
		if evaluated < len(r.Samples) {
			evaluated, rising = len(r.Samples), r.risingMemory()
		}
		// Memory that rises unevenly may be a leak next to a cache that has just filled up. Running longer makes such a leak steady.
		return rising == nil || rising.grows() && r.hasFilledCaches() || r.Seconds >= limit.Seconds() || r.mustStopAtCap()
	})
}

// retestAfterExpiry waits until cached entries have expired, and then repeats the same number of operations. New entries reuse the
// memory of the expired ones, so only a leak exceeds the earlier peak. This works even if freed memory is not returned to the OS, or
// if entries are dropped only when the cache is next used.
func (r *repetition) retestAfterExpiry(ctx context.Context) error {
	wait := r.cache.expiry() - time.Since(r.started)
	r.progress("memory is growing; waiting up to "+seconds(wait)+" to see if cache entries expire", 0, 0)
	if err := r.pause(ctx, wait); err != nil {
		return err
	}
	r.skipSlowCalls()
	r.isRetested = true
	end, evaluated, isLeak := 2*r.Count, len(r.Samples), false
	return r.repeatUntil(ctx, func() bool {
		if evaluated < len(r.Samples) {
			evaluated, isLeak = len(r.Samples), r.heap().exceedsPeak() || r.allocated().exceedsPeak()
		}
		return isLeak || r.Count >= end
	})
}

// pause leaves the server idle and then takes a sample. It returns early if the heap has released nearly all of its growth.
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
