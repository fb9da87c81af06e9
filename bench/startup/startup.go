package startup

import (
	"context"
	"slices"
	"time"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/quiet"
	"github.com/mcpfine/mcpfine/internal/stat"
)

// Time times every job from spawn, or from a new connection for a URL, to tools/list. An empty program for each job's runtime
// is timed in the same rounds, and those timings are returned. Concurrent calls run one at a time.
func Time(ctx context.Context, jobs []*bench.Job, rounds bench.Rounds) (runtimes []*record.Runtime) {
	quiet.Exclusive(ctx, func() { runtimes = runRounds(ctx, jobs, rounds) })
	return runtimes
}

func runRounds(ctx context.Context, jobs []*bench.Job, rounds bench.Rounds) (runtimes []*record.Runtime) {
	var samplers, companions, withMoreRounds []bench.Sampler
	further := bench.Rounds{Seed: rounds.Seed, Progress: rounds.Progress}
	for _, job := range jobs {
		timed := newTimedServer(ctx, job)
		if timed == nil {
			continue
		}
		defer timed.connector.Stop()
		samplers = append(samplers, timed)
		if job.Companion != nil {
			companions = append(companions, job.Companion)
		}
		if job.MoreRounds > 0 {
			withMoreRounds = append(withMoreRounds, &limited{timed, job.MoreRounds})
			further.Most = max(further.Most, job.MoreRounds)
		}
		install := job.Target.Install
		if install == nil || len(install.Empty) == 0 || job.Target.URL != "" {
			continue
		}
		if !slices.ContainsFunc(runtimes, func(r *record.Runtime) bool { return r.Name == install.Runtime }) {
			runtime := &record.Runtime{Name: install.Runtime}
			runtimes = append(runtimes, runtime)
			empty := job.Target.Sandbox.Confine(proc.Command{Argv: install.Empty, Env: job.Target.Env})
			samplers = append(samplers, &emptyProgram{command: empty, result: runtime})
		}
	}
	rounds.Run(ctx, append(samplers, companions...))
	further.Run(ctx, withMoreRounds)
	return runtimes
}

// limited wraps a sampler so that it is only sampled a limited number of times.
type limited struct {
	bench.Sampler
	turns int
}

func (l *limited) Sample(ctx context.Context, keep bool) {
	if l.turns > 0 {
		l.turns--
		l.Sampler.Sample(ctx, keep)
	}
}

type emptyProgram struct {
	command proc.Command
	result  *record.Runtime
	times   stat.Series
	round   int
}

func (e *emptyProgram) Sample(ctx context.Context, keep bool) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	defer quiet.SetGCPercent(-1)()
	if outcome, err := proc.Run(ctx, e.command); err == nil && keep {
		e.times.Set(e.round, stat.Milliseconds(outcome.Elapsed))
	}
	if keep {
		e.round++
	}
}

func (e *emptyProgram) Summarize() { e.result.Empty = record.TimingOf(e.times) }
