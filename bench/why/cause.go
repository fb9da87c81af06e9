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

// Blame profiles base and head in the same rounds, after their startup has been timed. It records on head the parts that are new or
// significantly slower. If profiling fails, it records no causes and leaves both results unchanged.
func Blame(ctx context.Context, base, head *bench.Job, rounds bench.Rounds) {
	var profilers []*Profiler
	var samplers []bench.Sampler
	for _, job := range []*bench.Job{base, head} {
		scratch := &record.Target{Protocol: job.Result.Protocol, Startup: job.Result.Startup, Phases: job.Result.Phases}
		p := NewProfiler(ctx, &bench.Job{Target: job.Target, Result: scratch}, rounds.Most)
		if p == nil {
			return
		}
		profilers, samplers = append(profilers, p), append(samplers, p)
	}
	quiet.Exclusive(ctx, func() { rounds.Run(ctx, samplers) })
	for _, p := range profilers {
		p.Split(ctx)
		if p.job.Result.Why == nil {
			return
		}
		p.job.Result.Why.Overhead = nil // The unprofiled launches ran in other rounds, so they are not comparable.
	}
	if base.Result.Why == nil {
		base.Result.Why = profilers[0].job.Result.Why
	}
	if head.Result.Why == nil {
		head.Result.Why = profilers[1].job.Result.Why
	}
	head.Result.Causes = causes(profilers[0], profilers[1])
}

// partTiming returns a part's time in each profiled launch, corrected for the profiler's overhead by scale.
func (p *Profiler) partTiming(part trace.Part, scale float64) *record.Timing {
	return p.timing(func(l *trace.Launch) (ms float64) {
		for bucket, spent := range l.Buckets {
			if bucket.Part == part && bucket.Slowed {
				ms += scale * spent
			} else if bucket.Part == part {
				ms += spent
			}
		}
		return ms
	})
}

// scale returns the factor by which fit shrank the work that the profiler slows down.
func (p *Profiler) scale() float64 {
	var measured, fitted float64
	for bucket, ms := range typical(slices.Collect(maps.Values(p.launches))) {
		if bucket.Slowed {
			measured, fitted = measured+ms, fitted+p.buckets[bucket]
		}
	}
	if measured == 0 {
		return 1
	}
	return min(1, fitted/measured)
}

// causes returns the parts that are new or slower in head, largest first. It may test a hundred parts at once, so to avoid false
// positives a part that both sides have must also account for a fifth of the slowdown.
func causes(base, head *Profiler) (found []record.Cause) {
	before, after := base.job.Result, head.job.Result
	least := max(after.Startup.MedianMS/100, (after.Startup.MedianMS-before.Startup.MedianMS)/5)
	loaded := map[trace.Part]bool{}
	for _, file := range slices.Concat(base.traced.Files(), base.traced.BundledFiles()) {
		loaded[base.traced.Owner(file)] = true
	}
	scale := head.scale() // Both sides use one factor. Otherwise an unchanged part would appear to differ.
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
