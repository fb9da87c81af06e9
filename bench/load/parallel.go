package load

import (
	"cmp"
	"context"
	"strings"
	"sync"
	"time"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/show"
)

// Hosts send several calls at once, but the default load test sends one at a time. A few untimed bursts afterward detect a server
// that fails only when calls are made in parallel.
const (
	burstSize    = 8
	maxBursts    = 20
	burstingTime = 300 * time.Millisecond
)

// tryBursts sends bursts after a default load test in which nothing failed. It returns a description of the failure, or "".
func (d *driver) tryBursts(ctx context.Context) string {
	if !d.triesBursts || len(d.prepared) == 0 || d.successes == 0 || d.successes < d.requests {
		return ""
	}
	return d.sendBursts(ctx, d.burstTimeout())
}

// burstTimeout returns a timeout that is long enough even for a server that handles the calls of a burst one at a time.
func (d *driver) burstTimeout() time.Duration {
	return 5*time.Second + 4*burstSize*time.Duration(d.latencies.Max())
}

func (d *driver) sendBursts(ctx context.Context, timeLimit time.Duration) (failure string) {
	for burst, started := 0, time.Now(); failure == "" && burst < maxBursts && time.Since(started) < burstingTime; burst++ {
		failure = d.sendAtOnce(ctx, burst*burstSize, burstSize, timeLimit)
	}
	return failure
}

// asksToSlowDown matches the error of a server that rate-limits its clients on purpose.
var asksToSlowDown = lazy.Regexp(`(?i)too many|rate.?limit|quota|retry (later|after)|try again`)

// failsOnlyInBursts reports whether bursts fail. It returns false if the server responds with errors and then fails a single call
// too, as happens when a quota is used up.
func (d *driver) failsOnlyInBursts(ctx context.Context, timeLimit time.Duration) bool {
	failure := d.sendBursts(ctx, timeLimit)
	return failure != "" && (!strings.HasPrefix(failure, answeredWithError) || d.sendAtOnce(ctx, 0, 1, timeLimit) == "")
}

const answeredWithError = "the server responded with "

// sendAtOnce sends count requests in parallel, starting with call number first. It returns a description of one failure, or "".
func (d *driver) sendAtOnce(ctx context.Context, first, count int, timeLimit time.Duration) string {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	failures := make([]string, count)
	var requests sync.WaitGroup
	for i := range failures {
		requests.Go(func() {
			request := d.session.NewRequest("tools/list", nil)
			if len(d.Calls) > 0 {
				request = d.session.NewRequest("tools/call", d.Calls[(first+i)%len(d.Calls)].Params())
			}
			reply, err := d.session.DoOnce(ctx, request)
			// Being rate-limited is acceptable in a burst, but counts as a failure for a single call.
			isExcused := count > 1 && err == nil && (reply.Throttled() || asksToSlowDown().Match(reply.Raw))
			switch kind := failureKind(reply, err, len(d.Calls) > 0); {
			case d.isFatal(err):
				failures[i] = "the server exited"
			case err != nil:
				failures[i] = "a request got no response"
			case kind != "" && !isExcused:
				failures[i] = answeredWithError + d.connector.Masker.Head(string(reply.Raw), 200)
			}
		})
	}
	requests.Wait()
	return cmp.Or(failures...)
}

// confirmParallelFailure attributes a failure to parallel calls if a new connection confirms that. burstFailure is the result of
// tryBursts. The driver must already be stopped.
func (d *driver) confirmParallelFailure(ctx context.Context, burstFailure string) {
	load := d.Result.Load
	failedUnderLoad := d.Concurrency > 1 && (!d.canContinue() || d.successes < d.requests/2)
	if load == nil || d.isScripted() || d.Result.Side != "" || burstFailure == "" && !failedUnderLoad {
		return
	}
	again := newDriver(d.job)
	again.Result = &record.Target{}
	defer again.stop()
	if again.start(ctx) != nil {
		return
	}
	defer again.session.Close()
	switch {
	case burstFailure != "" && again.failsOnlyInBursts(ctx, d.burstTimeout()) && ctx.Err() == nil:
		load.ParallelFailure = "with " + show.Count(burstSize) + " requests in flight, " + burstFailure
	case failedUnderLoad && again.worksSequentially(ctx, d.successes+d.Concurrency):
		load.ParallelFailure = "with " + show.Count(d.Concurrency) + " requests in flight, " + d.describeFailure()
		d.Result.Error = nil
	}
}

// worksSequentially reports whether the given number of requests succeed one at a time. The number must be at least as high as the
// successes under load. Otherwise a server that always fails after N calls would appear to fail only in parallel.
func (d *driver) worksSequentially(ctx context.Context, requests int) bool {
	started := time.Now()
	for i := range requests {
		if time.Since(started) > 2*d.Duration || d.sendAtOnce(ctx, i, 1, d.connector.Timeout()) != "" {
			return false
		}
	}
	return true
}

func (d *driver) describeFailure() string {
	switch {
	case d.fatalErr != nil && d.Result.Error != nil && d.Result.Error.Cause != "":
		return "the server exited: " + d.Result.Error.Cause
	case d.fatalErr != nil:
		return "the server exited"
	case d.silence.TimedOut:
		return "the server stopped responding"
	}
	return show.Count(d.requests-d.successes) + " of " + show.Plural(d.requests, "request") + " failed"
}
