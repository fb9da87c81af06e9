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

// Hosts send several calls at once, and the default load sends one at a time. A few untimed bursts after it find a server
// that fails only with calls in parallel.
const (
	burstSize    = 8
	mostBursts   = 20
	burstingTime = 300 * time.Millisecond
)

// tryBursts runs after a default load in which nothing failed. It returns what went wrong, or "".
func (d *driver) tryBursts(ctx context.Context) string {
	if !d.triesBursts || len(d.prepared) == 0 || d.successes == 0 || d.successes < d.requests {
		return ""
	}
	return d.sendBursts(ctx, d.burstPatience())
}

// burstPatience leaves a server that takes its calls in turn ample time for a whole burst.
func (d *driver) burstPatience() time.Duration {
	return 5*time.Second + 4*burstSize*time.Duration(d.latencies.Max())
}

func (d *driver) sendBursts(ctx context.Context, patience time.Duration) (failure string) {
	for burst, started := 0, time.Now(); failure == "" && burst < mostBursts && time.Since(started) < burstingTime; burst++ {
		failure = d.sendAtOnce(ctx, burst*burstSize, burstSize, patience)
	}
	return failure
}

// asksToSlowDown matches the error of a server that limits its callers on purpose.
var asksToSlowDown = lazy.Regexp(`(?i)too many|rate.?limit|quota|retry (later|after)|try again`)

// failsOnlyInBursts is false if the server answers with errors and then fails a single call too, as one does that has used up a quota.
func (d *driver) failsOnlyInBursts(ctx context.Context, patience time.Duration) bool {
	failure := d.sendBursts(ctx, patience)
	return failure != "" && (!strings.HasPrefix(failure, answeredWithError) || d.sendAtOnce(ctx, 0, 1, patience) == "")
}

const answeredWithError = "the server answered "

// sendAtOnce sends some requests together, starting with the one of that number. It describes one that failed.
func (d *driver) sendAtOnce(ctx context.Context, first, count int, patience time.Duration) string {
	ctx, cancel := context.WithTimeout(ctx, patience)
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
			// Throttling excuses a burst. A single call that is throttled has not worked.
			isExcused := count > 1 && err == nil && (reply.Throttled() || asksToSlowDown().Match(reply.Raw))
			switch kind := failureKind(reply, err, len(d.Calls) > 0); {
			case d.isFatal(err):
				failures[i] = "the server exited"
			case err != nil:
				failures[i] = "a request got no answer"
			case kind != "" && !isExcused:
				failures[i] = answeredWithError + d.connector.Masker.Head(string(reply.Raw), 200)
			}
		})
	}
	requests.Wait()
	return cmp.Or(failures...)
}

// blameParallelCalls records a failure as one of parallel calls only if a new session confirms that. burstFailure is the result
// of tryBursts. The driver must have stopped.
func (d *driver) blameParallelCalls(ctx context.Context, burstFailure string) {
	load := d.Result.Load
	failedUnderLoad := d.Concurrency > 1 && (!d.goesOn() || d.successes < d.requests/2)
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
	case burstFailure != "" && again.failsOnlyInBursts(ctx, d.burstPatience()) && ctx.Err() == nil:
		load.ParallelFailure = "with " + show.Count(burstSize) + " in flight, " + burstFailure
	case failedUnderLoad && again.worksInTurn(ctx, d.successes+d.Concurrency):
		load.ParallelFailure = "with " + show.Count(d.Concurrency) + " in flight, " + d.describeFailure()
		d.Result.Error = nil
	}
}

// worksInTurn needs as many successes as the load had, or a server that always fails after so many calls would be misjudged.
func (d *driver) worksInTurn(ctx context.Context, requests int) bool {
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
	case d.death != nil && d.Result.Error != nil && d.Result.Error.Cause != "":
		return "the server exited: " + d.Result.Error.Cause
	case d.death != nil:
		return "the server exited"
	case d.silence.TimedOut:
		return "the server stopped answering"
	}
	return show.Count(d.requests-d.successes) + " of " + show.Plural(d.requests, "request") + " failed"
}
