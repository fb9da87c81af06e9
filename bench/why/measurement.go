package why

import (
	"context"
	"strings"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/why/internal/calls"
	"github.com/mcpfine/mcpfine/bench/why/label"
	"github.com/mcpfine/mcpfine/internal/input"
	"github.com/mcpfine/mcpfine/internal/quiet"
	"github.com/mcpfine/mcpfine/internal/warning"
)

// Measurement profiles startup and the named calls, and tries optimizations. Its "profile" part tries none.
var Measurement = bench.Measurement{
	Name:  bench.MeasureWhy,
	Parts: []string{bench.MeasureProfile},
	Needs: []string{bench.MeasureStartup},
	Title: "Optimizations",
	Settings: func(o *bench.Options) []bench.Setting {
		return []bench.Setting{{
			Flag: "remedy", Into: bench.List{Into: &o.Remedies}, With: bench.InWhy,
			Usage: "only try the optimizations with these `IDS`, and combine them in the patch: " +
				strings.Join(label.OptimizationIDs(), ", "),
		}}
	},
	CheckOptions: func(o bench.Options) error {
		return input.OneOf("--remedy", label.OptimizationIDs(), chosenRemedies(o)...)
	},
	Tasks: []bench.Task{
		{Stage: bench.Discover, Run: attachProfilers},
		{Stage: bench.Inspect, For: []string{bench.MeasureStartup}, Run: explain},
		{Stage: bench.Inspect, Doing: "profiling the calls", Run: profileCalls},
		{Stage: bench.Inspect, For: []string{bench.MeasureWhy}, Doing: "trying optimizations", Run: tryRemedies},
	},
}

// chosenRemedies returns the ids that the user chose. The id of a combination, as a report shows it, counts as its parts.
func chosenRemedies(o bench.Options) (ids []string) {
	for _, id := range o.Remedies {
		ids = append(ids, strings.Split(id, "+")...)
	}
	return ids
}

func attachProfilers(ctx context.Context, s *bench.Step) {
	for _, job := range s.Jobs {
		if profiler := NewProfiler(ctx, job, min(s.Rule().Most, bench.DefaultRuns)); profiler != nil {
			job.Companion = profiler
			if s.Review { // A review only names the largest part.
				profiler.stride = max(2, profiler.stride)
			}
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

// profileCalls profiles the named calls, unless the user asked for a patch. The calls then only verify the patch, in the sandbox.
func profileCalls(ctx context.Context, s *bench.Step) {
	if s.Patch {
		return
	}
	s.Each(ctx, func(job *bench.Job) {
		profiler, isProfiled := job.Companion.(*Profiler)
		if !isProfiled || job.Result.Why == nil || len(job.Calls) == 0 || job.Side != "" {
			return
		}
		quiet.Exclusive(ctx, func() {
			if err := calls.Profile(ctx, job, profiler.traced); err != nil && ctx.Err() == nil {
				job.Result.Warn(warning.CallsNotProfiled, "the calls were not profiled: "+profiler.connector.Masker.Head(err.Error(), 600))
			}
		})
	})
}

func tryRemedies(ctx context.Context, s *bench.Step) {
	for _, job := range s.Jobs {
		if profiler, isProfiled := job.Companion.(*Profiler); isProfiled && ctx.Err() == nil {
			profiler.TryRemedies(ctx, s)
		}
	}
}
