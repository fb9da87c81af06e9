// Package load measures call latency and throughput.
package load

import (
	"cmp"
	"context"
	"time"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/quiet"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/tokens"
)

// Defaults and limits for a load test.
const (
	DefaultDuration = 5 * time.Second
	MaxConcurrency  = 10_000
	MaxRate         = 10_000_000
)

// job is a target and its load settings, with the defaults filled in.
type job struct {
	bench.Load
	Target      *launcher.Target
	Result      *record.Target
	allowRemote bool
	// triesBursts is true if the user left the concurrency and the rate at their defaults.
	triesBursts bool
}

const (
	// slicesInDuration is the number of slices that a load test is divided into. Each slice is one sample.
	slicesInDuration = 25
	// A shorter slice would mostly measure the time to wake the two processes.
	shortestSlice = 20 * time.Millisecond
	// Multiple targets take turns of this length, so that drift in the machine's speed affects them equally.
	longTurn = time.Second
)

func newJob(of *bench.Job, allowRemote bool) job {
	j := job{Load: of.Load, Target: of.Target, Result: of.Result, allowRemote: allowRemote}
	j.triesBursts = j.Concurrency == 0 && j.Rate == 0 && !j.Target.IsRemote() && j.Result.Side == ""
	j.Duration, j.Concurrency = cmp.Or(j.Duration, DefaultDuration), max(1, j.Concurrency)
	return j
}

// sliceLength returns the length of one slice. At a fixed rate, it is long enough for at least one request.
func (j job) sliceLength() time.Duration {
	length := max(j.Duration/slicesInDuration, shortestSlice)
	if j.Rate > 0 {
		length = max(length, schedule(j.Rate).due(1))
	}
	return length
}

// run load tests each job for its duration. Partial results are kept if a server exits or ctx is canceled.
// Concurrent calls to run are serialized.
func run(ctx context.Context, jobs []job, counter *tokens.Counter, progress func(done, total int)) {
	withDrivers(ctx, jobs, counter, func(drivers []*driver) {
		var done, total time.Duration
		for _, d := range drivers {
			total += d.Duration
		}
		for before := time.Duration(-1); done > before; {
			before = done
			for _, d := range drivers {
				length := d.Duration - d.planned
				if len(drivers) > 1 {
					length = min(length, longTurn)
				}
				if length > 0 && d.canContinue() && ctx.Err() == nil {
					progress(int(done.Milliseconds()), int(total.Milliseconds()))
					d.drive(ctx, length)
					done += length
				}
			}
		}
	})
}

// runPaired runs one slice of each job per round, so that the slices of two jobs can be compared in pairs.
// A slice is 1/25 of the job's duration.
func runPaired(ctx context.Context, jobs []job, counter *tokens.Counter, rounds bench.Rounds) {
	withDrivers(ctx, jobs, counter, func(drivers []*driver) {
		var samplers []bench.Sampler
		for _, d := range drivers {
			samplers = append(samplers, d)
		}
		rounds.Run(ctx, samplers)
	})
}

// withDrivers connects to each job's server, calls generateLoad, and then records the results.
func withDrivers(ctx context.Context, jobs []job, counter *tokens.Counter, generateLoad func([]*driver)) {
	quiet.Exclusive(ctx, func() {
		defer quiet.SetGCPercent(300)()
		var drivers []*driver
		var whole time.Duration
		for _, job := range jobs {
			whole += job.Duration
		}
		for _, job := range jobs {
			d := newDriver(job)
			d.connector.Lasts = whole // the jobs take turns, so each connection stays open for the total duration
			defer d.stop()
			if err := d.start(ctx); err != nil {
				d.connector.Record(ctx, job.Result, "connect", err)
				continue
			}
			drivers = append(drivers, d)
		}
		generateLoad(drivers)
		measureIdleCPU(ctx, drivers)
		for _, d := range drivers {
			burstFailure := d.tryBursts(ctx)
			d.finish(ctx, counter, burstFailure != "")
			d.stop()
			d.confirmParallelFailure(ctx, burstFailure)
		}
	})
}

func milliseconds(d time.Duration) float64 { return float64(d) / 1e6 }
