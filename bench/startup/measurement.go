// Package startup times a server from spawn to its tools/list response, and measures its memory.
package startup

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/machine"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/input"
)

// Measurement measures startup time and memory.
var Measurement = bench.Measurement{
	Name:         bench.MeasureStartup,
	Title:        "Rounds",
	Tasks:        []bench.Task{{Stage: bench.Start, Doing: "timing startup", Run: measure}},
	Settings:     settings,
	CheckOptions: checkOptions,
	Metrics:      metrics,
	Flaw:         flaw,
}

func settings(o *bench.Options) []bench.Setting {
	return []bench.Setting{
		{
			Flag: "precision", Into: &o.Precision, With: bench.Benchmarks, Unused: bench.TimedLaunches,
			Usage: "keep running until every median is known to within this, such as 3%",
		},
		{
			Flag: "max-time", Into: &o.MaxTime, Default: bench.DefaultMaxTime, Positive: true, With: bench.Benchmarks,
			Unused: func(bench.Outline) string { return bench.Unless(o.Precision != nil, "it needs --precision") },
			Usage:  "time limit for --precision",
		},
	}
}

func checkOptions(o bench.Options) error {
	if o.Precision != nil && !(*o.Precision > 0) {
		return errors.New("--precision must be greater than 0, such as 3%")
	}
	return input.AtLeast("--max-time", o.MaxTime, 0)
}

func flaw(t *record.Target) string {
	if t.Startup != nil && t.Startup.Failed > 0 {
		return fmt.Sprintf("failed in %d of its launches", t.Startup.Failed)
	}
	return ""
}

// ExplainedRounds is used when startup is only timed for why. It is the fewest rounds for which one outlier
// cannot widen the confidence interval of the median.
const ExplainedRounds = 9

// ReviewRounds is the number of timed launches in a review. It is the fewest for which the median has a confidence interval.
const ReviewRounds = 6

func isOnlyExplained(s *bench.Step) bool {
	return !slices.ContainsFunc(s.Jobs, func(job *bench.Job) bool { return !job.Wants(bench.MeasureWhy) })
}

func measure(ctx context.Context, s *bench.Step) {
	rounds := s.Rounds(s.Rule(), *s.Warmup)
	switch {
	case s.Precision != nil && s.Imposed == nil:
		conclude := untilPrecise(s, &rounds)
		defer func() { s.Run.Precision = conclude(ctx) }()
	case s.Runs == 0 && s.Review:
		rounds.Most = ReviewRounds
	case s.Runs == 0 && s.Imposed == nil && isOnlyExplained(s):
		rounds.Most = ExplainedRounds
	}
	s.Run.Warmup = s.Warmup
	watch := machine.Start()
	s.Run.Runtimes = Time(ctx, s.Jobs, rounds)
	s.Run.Machine.Conditions = watch.Stop(s.Run.Targets)
}
