package why

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/why/internal/trace"
	"github.com/mcpfine/mcpfine/internal/quiet"
)

// Blame profiles two jobs whose start-up is known, in the same rounds. It notes on head the parts that are new
// or clearly longer there. A failure here leaves the causes out, and both results as they were.
func Blame(ctx context.Context, base, head *bench.Job, rounds bench.Rounds) {
	var profilers []*Profiler
	var contenders []bench.Contender
	for _, job := range []*bench.Job{base, head} {
		scratch := &record.Target{Protocol: job.Result.Protocol, Startup: job.Result.Startup, Phases: job.Result.Phases}
		p := NewProfiler(ctx, &bench.Job{Target: job.Target, Result: scratch}, rounds.Most)
		if p == nil {
			return
		}
		profilers, contenders = append(profilers, p), append(contenders, p)
	}
	quiet.Alone(ctx, func() { rounds.Play(ctx, contenders) })
	for _, p := range profilers {
		p.Split(ctx)
		if p.job.Result.Why == nil {
			return
		}
		p.job.Result.Why.Overhead = nil // the unprofiled launches were in other rounds
	}
	base.Result.Why = cmp.Or(base.Result.Why, profilers[0].job.Result.Why)
	head.Result.Why = cmp.Or(head.Result.Why, profilers[1].job.Result.Why)
	head.Result.Causes = causes(profilers[0], profilers[1])
}

// partTiming is a part's time in each profiled launch, less the profiler's share of it.
func (p *Profiler) partTiming(part trace.Part, scale float64) *record.Timing {
	return p.timing(func(l *trace.Launch) (ms float64) {
		for use, spent := range l.Uses {
			if use.Part == part && use.Slowed {
				ms += scale * spent
			} else if use.Part == part {
				ms += spent
			}
		}
		return ms
	})
}

// scale is what fit made of the work that the profiler slows.
func (p *Profiler) scale() float64 {
	var measured, fitted float64
	for use, ms := range typical(slices.Collect(maps.Values(p.launches))) {
		if use.Slowed {
			measured, fitted = measured+ms, fitted+p.uses[use]
		}
	}
	if measured == 0 {
		return 1
	}
	return min(1, fitted/measured)
}

// causes tests a hundred parts at once, so a part that both sides have must also be a fifth of the slowdown to be named.
func causes(base, head *Profiler) (found []record.Cause) {
	before, after := base.job.Result, head.job.Result
	least := max(after.Startup.MedianMS/100, (after.Startup.MedianMS-before.Startup.MedianMS)/5)
	loaded := map[trace.Part]bool{}
	for _, file := range slices.Concat(base.survey.Files(), base.survey.BundledFiles()) {
		loaded[base.survey.Owner(file)] = true
	}
	scale := head.scale() // one for both, or a part that is the same would differ
	for _, part := range after.Why.Parts {
		id := trace.Part{Name: part.Name, Kind: part.Kind}
		difference := head.partTiming(id, scale).Less(base.partTiming(id, scale))
		if difference == nil {
			continue
		}
		isNew := part.Files > 0 && !loaded[id]
		isLonger := difference.LowMS != nil && *difference.LowMS > 0 && difference.DifferenceMS >= least
		if isLonger || isNew && part.Kind == record.PartPackage {
			found = append(found, record.Cause{Name: part.Name, Kind: part.Kind, Via: part.Via, New: isNew, TimeDifference: *difference})
		}
	}
	slices.SortStableFunc(found, func(a, b record.Cause) int { return cmp.Compare(b.DifferenceMS, a.DifferenceMS) })
	return found
}
