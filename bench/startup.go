package bench

import (
	"context"
	"slices"
	"time"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/quiet"
	"github.com/mcpfine/mcpfine/internal/stat"
)

// Startup times every job from spawn, or for a URL from a new connection, to tools/list. The empty program of
// each job's runtime joins the rounds, and is returned. Calls from several goroutines take turns.
func Startup(ctx context.Context, jobs []Job, rounds Rounds) (runtimes []*record.Runtime) {
	census := NewCensus()
	defer census.Conclude(ctx)
	return census.Startup(ctx, jobs, rounds)
}

// Startup is the function of that name, but leaves the lists that it has seen to Conclude.
func (c *Census) Startup(ctx context.Context, jobs []Job, rounds Rounds) (runtimes []*record.Runtime) {
	quiet.Alone(ctx, func() { runtimes = c.timeStartup(ctx, jobs, rounds) })
	return runtimes
}

func (c *Census) timeStartup(ctx context.Context, jobs []Job, rounds Rounds) (runtimes []*record.Runtime) {
	var contenders, goingOn []Contender
	further := Rounds{Seed: rounds.Seed, Progress: rounds.Progress}
	for _, job := range jobs {
		timed := newTimedServer(ctx, job, c.of(job))
		if timed == nil {
			continue
		}
		defer timed.host.Stop()
		contenders = append(contenders, timed)
		if more := rounds.More[job.Result]; more > 0 {
			goingOn = append(goingOn, &limited{timed, more})
			further.Runs = max(further.Runs, more)
		}
		install := job.Target.Install
		if install == nil || job.Target.URL != "" {
			continue
		}
		if !slices.ContainsFunc(runtimes, func(r *record.Runtime) bool { return r.Name == install.Runtime }) {
			runtime := &record.Runtime{Name: install.Runtime}
			runtimes = append(runtimes, runtime)
			empty := proc.Command{Argv: install.Empty, Env: job.Target.Env, NoNetwork: job.Target.NoNetwork}
			contenders = append(contenders, &emptyProgram{command: empty, result: runtime})
		}
	}
	rounds.Play(ctx, append(contenders, rounds.Guests...))
	further.Play(ctx, goingOn)
	return runtimes
}

// limited takes only so many turns.
type limited struct {
	Contender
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
