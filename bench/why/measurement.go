package why

import (
	"context"

	"github.com/mcpfine/mcpfine/bench"
)

// Measurement profiles startup and tries optimizations. Its "profile" part can be requested separately, and tries none.
var Measurement = bench.Measurement{
	Name:  bench.MeasureWhy,
	Parts: []string{bench.MeasureProfile},
	Needs: []string{bench.MeasureStartup},
	Tasks: []bench.Task{
		{Stage: bench.Discover, Run: attachProfilers},
		{Stage: bench.Inspect, For: []string{bench.MeasureStartup}, Run: explain},
		{Stage: bench.Inspect, For: []string{bench.MeasureWhy}, Doing: "trying optimizations", Run: tryRemedies},
	},
}

func attachProfilers(ctx context.Context, s *bench.Step) {
	for _, job := range s.Jobs {
		if profiler := NewProfiler(ctx, job, min(s.Rule().Most, bench.DefaultRuns)); profiler != nil {
			job.Companion = profiler
		}
	}
}

// explain records the startup breakdown of each profiled job. For other jobs it only checks for missing Python bytecode, which would
// make their startup time misleading.
func explain(ctx context.Context, s *bench.Step) {
	for _, job := range s.Jobs {
		if profiler, isProfiled := job.Companion.(*Profiler); isProfiled {
			profiler.Split(ctx)
		} else {
			checkBytecode(ctx, job)
		}
	}
}

func tryRemedies(ctx context.Context, s *bench.Step) {
	for _, job := range s.Jobs {
		if profiler, isProfiled := job.Companion.(*Profiler); isProfiled && ctx.Err() == nil {
			profiler.TryRemedies(ctx, s)
		}
	}
}
