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

// Defaults and limits for a load.
const (
	DefaultDuration = 5 * time.Second
	MaxConcurrency  = 10_000
	MaxRate         = 10_000_000
)

// job is a target and how to load it, with the defaults filled in.
type job struct {
	bench.Load
	Target      *launcher.Target
	Result      *record.Target
	allowRemote bool
	// triesBursts is true if the user left the concurrency and the rate at their defaults.
	triesBursts bool
}

const (
	// slicesInDuration is how many samples a load's duration gives.
	slicesInDuration = 25
	// A shorter slice would mostly time the waking of the two processes.
	shortestSlice = 20 * time.Millisecond
	// Several targets take turns of this length, so that drift in the machine's speed falls on all alike.
	longTurn = time.Second
)

func newJob(of *bench.Job, allowRemote bool) job {
	j := job{Load: of.Load, Target: of.Target, Result: of.Result, allowRemote: allowRemote}
	j.triesBursts = j.Concurrency == 0 && j.Rate == 0 && !j.Target.IsRemote() && j.Result.Side == ""
	j.Duration, j.Concurrency = cmp.Or(j.Duration, DefaultDuration), max(1, j.Concurrency)
	return j
}

// sliceLength leaves room for at least one request at a fixed rate.
func (j job) sliceLength() time.Duration {
	length := max(j.Duration/slicesInDuration, shortestSlice)
	if j.Rate > 0 {
		length = max(length, schedule(j.Rate).due(1))
	}
	return length
}

// run loads each job for its duration. What was measured is kept if a server dies or the context ends.
// Calls from several goroutines take turns.
func run(ctx context.Context, jobs []job, counter *tokens.Counter, progress func(done, total int)) {
	withDrivers(ctx, jobs, counter, func(drivers []*driver) {
		var done, total time.Duration
		for _, d := range drivers {
			total += d.Duration
		}
		for before := time.Duration(-1); done > before; {
			before = done
			for _, d := range drivers {
				length := d.Duration - d.played
				if len(drivers) > 1 {
					length = min(length, longTurn)
				}
				if length > 0 && d.goesOn() && ctx.Err() == nil {
					progress(int(done.Milliseconds()), int(total.Milliseconds()))
					d.drive(ctx, length)
					done += length
				}
			}
		}
	})
}

// runPaired loads each job for one slice in every round, so that the slices of two jobs can be compared
// in pairs. A slice is a 25th of the job's duration.
func runPaired(ctx context.Context, jobs []job, counter *tokens.Counter, rounds bench.Rounds) {
	withDrivers(ctx, jobs, counter, func(drivers []*driver) {
		var contenders []bench.Contender
		for _, d := range drivers {
			contenders = append(contenders, d)
		}
		rounds.Play(ctx, contenders)
	})
}

// withDrivers opens a session with each job, lets play load them, and fills their records.
func withDrivers(ctx context.Context, jobs []job, counter *tokens.Counter, play func([]*driver)) {
	quiet.Alone(ctx, func() {
		defer quiet.SetCollector(300)()
		var drivers []*driver
		var whole time.Duration
		for _, job := range jobs {
			whole += job.Duration
		}
		for _, job := range jobs {
			d := newDriver(job)
			d.connector.Lasts = whole // the jobs take turns, and each keeps its session
			defer d.stop()
			if err := d.start(ctx); err != nil {
				d.connector.Record(ctx, job.Result, "connect", err)
				continue
			}
			drivers = append(drivers, d)
		}
		play(drivers)
		watchIdle(ctx, drivers)
		for _, d := range drivers {
			burstFailure := d.tryBursts(ctx)
			d.finish(ctx, counter, burstFailure != "")
			d.stop()
			d.blameParallelCalls(ctx, burstFailure)
		}
	})
}

func milliseconds(d time.Duration) float64 { return float64(d) / 1e6 }
