package engine

import (
	"context"
	"slices"
	"time"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/why"
	"github.com/mcpfine/mcpfine/run/plan"
)

// Unless --runs says otherwise, a slow server gets fewer rounds, so that an answer comes within minutes.
const (
	timeForParts    = 35 * time.Second
	timeForRemedies = 70 * time.Second
	// fewestRounds still give a median an interval that one odd round cannot stretch.
	fewestRounds = 9
)

// inviteProfilers has the rows that want a profile take one in the rounds of start-up.
func (s *step) inviteProfilers(ctx context.Context, rounds *bench.Rounds) {
	for _, row := range s.rows {
		if !row.entry.Wants(plan.MeasureProfile) {
			continue
		}
		row.profiler = why.NewProfiler(ctx, row.Job, min(rounds.Runs, plan.DefaultRuns))
		if row.profiler != nil {
			rounds.Guests = append(rounds.Guests, row.profiler)
		}
	}
	if !slices.ContainsFunc(s.rows, func(r *row) bool { return !r.entry.Wants(plan.MeasureWhy) }) && rounds.Enough == nil {
		s.hurry(rounds, timeForParts*time.Duration(len(s.rows)))
	}
}

func (e *engine) hurry(rounds *bench.Rounds, limit time.Duration) {
	if !e.RunsAreGiven {
		rounds.Limit, rounds.Fewest = limit, fewestRounds
	}
}

func explainStartup(ctx context.Context, s *step) {
	rows := slices.DeleteFunc(slices.Clone(s.rows), func(r *row) bool { return r.profiler == nil })
	for _, row := range rows {
		row.profiler.Split(ctx)
	}
	for _, row := range rows {
		if !row.entry.Wants(plan.MeasureWhy) || ctx.Err() != nil {
			continue
		}
		rounds := bench.Rounds{Runs: s.Runs, Seed: *s.Seed, Progress: s.progress}
		if s.Precision != nil || s.Enough != nil { // Runs is then only a bound
			rounds.Runs = plan.DefaultRuns
		}
		s.hurry(&rounds, timeForRemedies)
		row.profiler.TryRemedies(ctx, why.Trials{Rounds: rounds, Calls: row.entry.Calls, Installer: s.installer})
	}
}

// blame looks for the cause wherever a comparison finds head slower.
func (e *engine) blame(ctx context.Context) {
	const rounds = 11
	if e.Slower == nil || ctx.Err() != nil {
		return
	}
	jobs := map[string]bench.Job{}
	for _, row := range e.rows {
		jobs[row.Result.ID] = row.Job
	}
	progress := func(done, total int) { e.Progress("looking for the cause", done, total) }
	for _, ids := range e.Slower(e.run) {
		why.Blame(ctx, jobs[ids[0]], jobs[ids[1]], bench.Rounds{Runs: rounds, Seed: *e.Seed, Progress: progress})
	}
}
