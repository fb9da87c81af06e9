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

// Time times every job from spawn, or for a URL from a new connection, to tools/list. The empty program of
// each job's runtime joins the rounds, and is returned. Calls from several goroutines take turns.
func Time(ctx context.Context, jobs []*bench.Job, rounds bench.Rounds) (runtimes []*record.Runtime) {
	quiet.Alone(ctx, func() { runtimes = play(ctx, jobs, rounds) })
	return runtimes
}

func play(ctx context.Context, jobs []*bench.Job, rounds bench.Rounds) (runtimes []*record.Runtime) {
	var contenders, companions, goingOn []bench.Contender
	further := bench.Rounds{Seed: rounds.Seed, Progress: rounds.Progress}
	for _, job := range jobs {
		timed := newTimedServer(ctx, job)
		if timed == nil {
			continue
		}
		defer timed.connector.Stop()
		contenders = append(contenders, timed)
		if job.Companion != nil {
			companions = append(companions, job.Companion)
		}
		if job.MoreRounds > 0 {
			goingOn = append(goingOn, &limited{timed, job.MoreRounds})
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
			contenders = append(contenders, &emptyProgram{command: empty, result: runtime})
		}
	}
	rounds.Play(ctx, append(contenders, companions...))
	further.Play(ctx, goingOn)
	return runtimes
}

// limited takes only so many turns.
type limited struct {
	bench.Contender
	turns int
}

func (l *limited) Turn(ctx context.Context, keep bool) {
	if l.turns > 0 {
		l.turns--
		l.Contender.Turn(ctx, keep)
	}
}

type emptyProgram struct {
	command proc.Command
	result  *record.Runtime
	times   stat.Series
	round   int
}

func (e *emptyProgram) Turn(ctx context.Context, keep bool) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	defer quiet.SetCollector(-1)()
	if outcome, err := proc.Run(ctx, e.command); err == nil && keep {
		e.times.Set(e.round, stat.Milliseconds(outcome.Elapsed))
	}
	if keep {
		e.round++
	}
}

func (e *emptyProgram) Summarize() { e.result.Empty = record.TimingOf(e.times) }
