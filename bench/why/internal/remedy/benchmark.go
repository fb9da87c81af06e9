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

// Benchmark times the trials in two stages. Only one set of edits can become the patch, so a selection stage first picks the best
// candidate. A confirmation stage then times it in new rounds, along with the trials that have no edits. Reusing the rounds that
// picked the candidate would overstate its saving.
type Benchmark struct {
	// Runs, if set, is the number of rounds in each stage. No candidate is then dropped early.
	Runs     int
	Seed     uint32
	Progress func(step string, done, total int)
	protocol *record.Protocol
}

const (
	// usefulShare is the smallest saving, as a share of startup time, that is worth a change.
	usefulShare = 0.03
	// The selection stage runs at most maxSelectionRounds rounds, and drops no candidate before minSelectionRounds.
	maxSelectionRounds, minSelectionRounds = 5, 2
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
	*r = record.Remedy{ID: r.ID, Title: r.Title, How: r.How, Files: r.Files}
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

// run times the trials, and returns the trial with edits whose saving was confirmed, or nil.
func (b Benchmark) run(ctx context.Context, trials []*trial) (winner *trial) {
	var candidates, toConfirm []*trial
	for _, t := range trials {
		if t.edits != nil {
			candidates = append(candidates, t)
		} else {
			toConfirm = append(toConfirm, t)
		}
	}
	selected := candidates
	if len(candidates) > 1 {
		selected = b.selectBest(ctx, candidates)
	}
	toConfirm = append(toConfirm, selected...)
	stops, confirmation := checkpoints, b.newStage()
	if b.Runs > 0 {
		stops = []int{b.Runs}
	}
	open := slices.Clone(toConfirm)
	for _, rounds := range stops {
		if len(open) == 0 || ctx.Err() != nil {
			break
		}
		confirmation.runRounds(ctx, "confirming the savings", open, rounds)
		for _, t := range open {
			confirmation.evaluate(t, len(stops))
		}
		open = slices.DeleteFunc(open, func(t *trial) bool { return t.result.Outcome != record.RemedyInconclusive })
	}
	if len(selected) == 1 && selected[0].result.Outcome == record.RemedySaves && confirmation.rounds > 0 {
		return selected[0]
	}
	markUnconfirmed(candidates)
	return nil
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

// selectBest returns the best candidate, or nothing if all of them fail. A few noisy rounds cannot rank the candidates, and each edit
// only removes work. So the last candidate, which has the most edits, is the favorite, and only loses to a candidate that is faster in
// every round. If Runs is set, the largest measured saving wins.
func (b Benchmark) selectBest(ctx context.Context, candidates []*trial) []*trial {
	s, running := b.newStage(), slices.Clone(candidates)
	first, last := cmp.Or(b.Runs, minSelectionRounds), cmp.Or(b.Runs, maxSelectionRounds)
	for round := first; round <= last && len(running) > 1 && ctx.Err() == nil; round++ {
		s.runRounds(ctx, "comparing optimizations", running, round)
		for _, t := range running {
			s.evaluate(t, len(candidates))
		}
		running = slices.DeleteFunc(running, func(t *trial) bool { return t.result.SavesMS == nil })
		if b.Runs == 0 && len(running) > 0 {
			favorite := running[len(running)-1]
			running = slices.DeleteFunc(running, func(t *trial) bool { return t != favorite && !s.isAlwaysFaster(t, favorite) })
		}
	}
	if len(running) == 0 || s.rounds == 0 {
		return nil
	}
	winner := slices.MaxFunc(running, func(a, b *trial) int { return cmp.Compare(*a.result.SavesMS, *b.result.SavesMS) })
	for _, t := range candidates {
		if t != winner && t.result.Outcome == record.RemedyInconclusive && b.Runs == 0 {
			t.result.Reason = "stopped early in favor of another optimization; use --runs to measure it fully"
		}
	}
	return []*trial{winner}
}

func (s *stage) isAlwaysFaster(t, other *trial) bool {
	lead := stat.Pair(*s.times[t.target], *s.times[other.target]).Compare(stat.Difference)
	return len(lead) > 0 && slices.Min(lead) > 0
}
