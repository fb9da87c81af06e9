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

// Race times the trials. Those with edits are rivals: they meet in a heat, and only its winner goes on. The final has fresh
// rounds, so that being chosen does not flatter a figure.
type Race struct {
	// Runs, if set, is the number of rounds of the heat and of the final, and nothing is dropped early.
	Runs     int
	Seed     uint32
	Progress func(step string, done, total int)
	protocol *record.Protocol
}

const (
	// usefulShare of a start is the least saving that is worth a change.
	usefulShare = 0.03
	// A heat drops a trial after two rounds at the soonest.
	heatRounds, soonestDrop = 5, 2
)

// finalLooks are the rounds after which the final may end.
var finalLooks = []int{8, 16}

// laps are the launches of one stage, by target. The trials share those of what they are held against.
type laps struct {
	Race
	rounds int
	times  map[*launcher.Target]*stat.Series
	failed map[*launcher.Target]string
}

func (r Race) newLaps() *laps {
	return &laps{Race: r, times: map[*launcher.Target]*stat.Series{}, failed: map[*launcher.Target]string{}}
}

// play adds rounds until there are so many.
func (l *laps) play(ctx context.Context, step string, trials []*trial, until int) {
	var targets []*launcher.Target
	var jobs []*bench.Job
	for _, t := range trials {
		for _, target := range []*launcher.Target{t.against, t.target} {
			if !slices.Contains(targets, target) {
				alone := *target
				alone.Install = nil // or its runtime's empty program would join the rounds
				targets, jobs = append(targets, target),
					append(jobs, &bench.Job{Target: &alone, Result: &record.Target{Protocol: l.protocol}})
			}
		}
	}
	startup.Time(ctx, jobs, bench.Rounds{
		StoppingRule: bench.StoppingRule{Most: until - l.rounds}, Seed: l.Seed + uint32(l.rounds),
		Progress: func(done, total int) { l.Progress(step, done, total) },
	})
	for i, job := range jobs {
		l.note(targets[i], job.Result)
	}
	l.rounds = until
}

func (l *laps) note(target *launcher.Target, result *record.Target) {
	l.times[target] = cmp.Or(l.times[target], new(stat.Series))
	for round, ms := range result.Startup.Series() {
		l.times[target].Set(l.rounds+round, ms)
	}
	if result.Error != nil {
		l.failed[target] = "it failed at " + result.Error.Error()
	} else if result.Startup != nil && result.Startup.Failed > 0 {
		l.failed[target] = "some of its launches failed"
	}
}

// judge fills in a trial's result. The interval allows for a number of tests, or one of many useless remedies would often seem to save.
func (l *laps) judge(t *trial, tests int) {
	pairs := stat.Pair(*l.times[t.against], *l.times[t.target])
	r := t.result
	*r = record.Remedy{ID: r.ID, Title: r.Title, How: r.How, Files: r.Files}
	switch {
	case l.failed[t.target] != "" && l.failed[t.against] == "":
		r.Outcome, r.Reason = record.RemedyFailed, l.failed[t.target]
	case len(pairs.Base) == 0:
		r.Outcome, r.Reason = record.RemedyNotTried, "no round gave both times"
	default:
		r.Before, r.After = record.NewTiming(pairs.Base), record.NewTiming(pairs.Head)
		conclude(r, tests)
	}
}

// conclude calls it no gain only if the interval rules a useful one out.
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
	default: // an interval narrows with the root of the rounds
		reach, room := (*saving.HighMS-*saving.LowMS)/2, max(saving.DifferenceMS, useful-saving.DifferenceMS)
		needed = 10 * int(math.Ceil(float64(len(r.Before.SamplesMS))*max(1.5, reach*reach/(room*room))/10))
	}
	r.Outcome, r.Reason = record.RemedyInconclusive, fmt.Sprintf("about --runs %d would settle it", needed)
}

// run returns the trial with edits that was proven, or nil.
func (r Race) run(ctx context.Context, trials []*trial) (winner *trial) {
	var rivals, finalists []*trial
	for _, t := range trials {
		if t.edits != nil {
			rivals = append(rivals, t)
		} else {
			finalists = append(finalists, t)
		}
	}
	leaders := rivals
	if len(rivals) > 1 {
		leaders = r.heat(ctx, rivals)
	}
	finalists = append(finalists, leaders...)
	looks, final := finalLooks, r.newLaps()
	if r.Runs > 0 {
		looks = []int{r.Runs}
	}
	open := slices.Clone(finalists)
	for _, look := range looks {
		if len(open) == 0 || ctx.Err() != nil {
			break
		}
		final.play(ctx, "confirming", open, look)
		for _, t := range open {
			final.judge(t, len(looks))
		}
		open = slices.DeleteFunc(open, func(t *trial) bool { return t.result.Outcome != record.RemedyInconclusive })
	}
	if len(leaders) == 1 && leaders[0].result.Outcome == record.RemedySaves && final.rounds > 0 {
		return leaders[0]
	}
	leaveUnproven(rivals)
	return nil
}

// leaveUnproven is for a race without a winner. There is then no patch, so no rival may say that it saves.
func leaveUnproven(rivals []*trial) {
	for _, t := range rivals {
		if t.result.Outcome == record.RemedySaves {
			t.result.Outcome, t.result.Reason = record.RemedyInconclusive, "fresh rounds did not confirm the best set; give more --runs"
		}
	}
}

// heat leaves one rival, or none if all fail. A few noisy rounds cannot rank them, and each edit only takes work away. So the last,
// which has the most edits, is the favourite, and loses only to one that is ahead in every round. With Runs, the figures decide.
func (r Race) heat(ctx context.Context, rivals []*trial) []*trial {
	l, running := r.newLaps(), slices.Clone(rivals)
	for round := cmp.Or(r.Runs, soonestDrop); round <= cmp.Or(r.Runs, heatRounds) && len(running) > 1 && ctx.Err() == nil; round++ {
		l.play(ctx, "racing the remedies", running, round)
		for _, t := range running {
			l.judge(t, len(rivals))
		}
		running = slices.DeleteFunc(running, func(t *trial) bool { return t.result.SavesMS == nil })
		if r.Runs == 0 && len(running) > 0 {
			favourite := running[len(running)-1]
			running = slices.DeleteFunc(running, func(t *trial) bool { return t != favourite && !l.isAlwaysAhead(t, favourite) })
		}
	}
	if len(running) == 0 || l.rounds == 0 {
		return nil
	}
	winner := slices.MaxFunc(running, func(a, b *trial) int { return cmp.Compare(*a.result.SavesMS, *b.result.SavesMS) })
	for _, t := range rivals {
		if t != winner && t.result.Outcome == record.RemedyInconclusive && r.Runs == 0 {
			t.result.Reason = "dropped early; --runs times it in full"
		}
	}
	return []*trial{winner}
}

func (l *laps) isAlwaysAhead(t, other *trial) bool {
	lead := stat.Pair(*l.times[t.target], *l.times[other.target]).Compare(stat.Difference)
	return len(lead) > 0 && slices.Min(lead) > 0
}
