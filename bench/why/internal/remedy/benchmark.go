package remedy

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/startup"
	"github.com/mcpfine/mcpfine/internal/stat"
	"github.com/mcpfine/mcpfine/launcher"
)

// Benchmark times the trials in two stages. Only one set of edits can become the patch, so a selection stage first picks a
// candidate. A confirmation stage then times it in new rounds, along with the trials that have no edits. Reusing the rounds that
// picked the candidate would overstate its saving.
type Benchmark struct {
	// Runs, if set, is the number of rounds in each stage.
	Runs     int
	Seed     uint32
	Progress func(step string, done, total int)
	protocol *record.Protocol
	// wantsLast is true if the user has chosen the edits. They are in the last trial.
	wantsLast bool
}

const (
	// usefulShare is the smallest saving, as a share of startup time, that is worth a change.
	usefulShare = 0.03
	// selectionRounds is the number of rounds in the selection stage.
	selectionRounds = 6
)

// checkpoints are the round counts at which the confirmation stage evaluates its trials and may stop.
var checkpoints = []int{8, 16}

// stage holds the launch times of one stage, by target. Trials with the same baseline share the baseline's launches.
type stage struct {
	Benchmark
	rounds int
	times  map[*launcher.Target]*stat.Series
	failed map[*launcher.Target]string
}

func (b Benchmark) newStage() *stage {
	return &stage{Benchmark: b, times: map[*launcher.Target]*stat.Series{}, failed: map[*launcher.Target]string{}}
}

// runRounds runs more rounds until the stage has a total of until.
func (s *stage) runRounds(ctx context.Context, step string, trials []*trial, until int) {
	var targets []*launcher.Target
	var jobs []*bench.Job
	for _, t := range trials {
		for _, target := range []*launcher.Target{t.baseline, t.target} {
			if !slices.Contains(targets, target) {
				alone := *target
				alone.Install = nil // Otherwise the runtime's empty program would be timed in every round too.
				targets, jobs = append(targets, target),
					append(jobs, &bench.Job{Target: &alone, Result: &record.Target{Protocol: s.protocol}})
			}
		}
	}
	startup.Time(ctx, jobs, bench.Rounds{
		StoppingRule: bench.StoppingRule{Most: until - s.rounds}, Seed: s.Seed + uint32(s.rounds),
		Progress: func(done, total int) { s.Progress(step, done, total) },
	})
	for i, job := range jobs {
		s.note(targets[i], job.Result)
	}
	s.rounds = until
}

func (s *stage) note(target *launcher.Target, result *record.Target) {
	if s.times[target] == nil {
		s.times[target] = new(stat.Series)
	}
	for round, ms := range result.Startup.Series() {
		s.times[target].Set(s.rounds+round, ms)
	}
	if result.Error != nil {
		s.failed[target] = "the server failed at " + result.Error.Error()
	} else if result.Startup != nil && result.Startup.Failed > 0 {
		s.failed[target] = "some launches failed"
	}
}

// evaluate fills in a trial's result. The confidence interval is corrected for the number of tests. Without the correction, one of
// many useless optimizations would often appear to save time.
func (s *stage) evaluate(t *trial, tests int) {
	pairs := stat.Pair(*s.times[t.baseline], *s.times[t.target])
	r := t.result
	r.Outcome, r.Reason, r.SavesMS, r.LowMS, r.HighMS, r.Before, r.After = "", "", nil, nil, nil, nil, nil
	switch {
	case s.failed[t.target] != "" && s.failed[t.baseline] == "":
		r.Outcome, r.Reason = record.RemedyFailed, s.failed[t.target]
	case len(pairs.Base) == 0:
		r.Outcome, r.Reason = record.RemedyNotTried, "no round timed the server both with and without the change"
	default:
		r.Before, r.After = record.NewTiming(pairs.Base), record.NewTiming(pairs.Head)
		conclude(r, tests)
	}
}

// conclude sets an optimization's saving and outcome. The outcome is "no gain" only if the interval rules out a useful saving.
func conclude(r *record.Remedy, tests int) {
	saving, useful := r.Before.LessAmong(r.After, tests), usefulShare*r.Before.MedianMS
	r.SavesMS, r.LowMS, r.HighMS = &saving.DifferenceMS, saving.LowMS, saving.HighMS
	needed := stat.FewestPairs(stat.Alpha95/float64(tests), 0)
	switch {
	case saving.LowMS == nil:
	case *saving.LowMS > 0 && saving.DifferenceMS >= useful:
		r.Outcome = record.RemedySaves
		return
	case *saving.HighMS < useful:
		r.Outcome = record.RemedyNoGain
		return
	default: // The interval narrows with the square root of the number of rounds.
		reach, room := (*saving.HighMS-*saving.LowMS)/2, max(saving.DifferenceMS, useful-saving.DifferenceMS)
		needed = 10 * int(math.Ceil(float64(len(r.Before.SamplesMS))*max(1.5, reach*reach/(room*room))/10))
	}
	r.Outcome, r.Reason = record.RemedyInconclusive, fmt.Sprintf("try again with --runs %d", needed)
}

// run times the trials, and returns the trial with edits whose saving was confirmed. Otherwise it may say why there is none.
func (b Benchmark) run(ctx context.Context, trials []*trial) (winner *trial, whyNone string) {
	var candidates, withoutEdits []*trial
	for _, t := range trials {
		if t.edits != nil {
			candidates = append(candidates, t)
		} else {
			withoutEdits = append(withoutEdits, t)
		}
	}
	const mostAttempts = 2 // The second is for when the first choice turns out to save too little.
	attempts, remaining := min(mostAttempts, len(candidates)), slices.Clone(candidates)
	b.estimate(ctx, candidates)
	if b.wantsLast && len(candidates) > 0 {
		attempts, remaining = 1, remaining[len(remaining)-1:]
	}
	for attempt := range attempts {
		t := remaining[0]
		if len(remaining) > 1 || attempt > 0 {
			t = choose(remaining)
		}
		if t == nil || attempt > 0 && shareSaved(t.result) < usefulShare {
			break
		}
		b.confirm(ctx, append(withoutEdits, t), attempts)
		withoutEdits, remaining = nil, slices.DeleteFunc(remaining, func(other *trial) bool { return other == t })
		switch {
		case t.result.Outcome != record.RemedySaves || ctx.Err() != nil:
		case b.wantsLast || isWorthItsCost(t.result):
			return t, ""
		default:
			whyNone = tooCostly(t.result)
		}
	}
	b.confirm(ctx, withoutEdits, 1)
	if whyNone == "" {
		markUnconfirmed(candidates)
	}
	return nil, whyNone
}

// confirm times trials in new rounds, until each has a clear outcome. attempts is how many candidates may get this chance.
func (b Benchmark) confirm(ctx context.Context, open []*trial, attempts int) {
	stops, s := checkpoints, b.newStage()
	if b.Runs > 0 {
		stops = []int{b.Runs}
	}
	for _, rounds := range stops {
		if len(open) == 0 || ctx.Err() != nil {
			break
		}
		s.runRounds(ctx, "confirming the savings", open, rounds)
		for _, t := range open {
			s.evaluate(t, len(stops)*max(1, attempts))
		}
		open = slices.DeleteFunc(open, func(t *trial) bool { return t.result.Outcome != record.RemedyInconclusive })
	}
}

// markUnconfirmed makes every apparent saving inconclusive. It is used when no candidate was confirmed, so there is no patch to offer.
func markUnconfirmed(candidates []*trial) {
	for _, t := range candidates {
		if t.result.Outcome == record.RemedySaves {
			t.result.Outcome = record.RemedyInconclusive
			t.result.Reason = "a second measurement did not confirm the best candidate; try again with a higher --runs"
		}
	}
}

// estimate runs the selection stage, if there is a choice to make.
func (b Benchmark) estimate(ctx context.Context, candidates []*trial) {
	if len(candidates) <= 1 {
		return
	}
	s := b.newStage()
	s.runRounds(ctx, "comparing optimizations", candidates, cmp.Or(b.Runs, selectionRounds))
	for _, t := range candidates {
		s.evaluate(t, len(candidates))
		if t.result.Outcome == record.RemedyInconclusive && b.Runs == 0 {
			t.result.Reason = record.OnlyEstimated
		}
	}
}
