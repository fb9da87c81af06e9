// Package cold times first launches through npx or uvx, each with a new, empty package cache.
// That is how long a new user waits, and it depends on the network.
package cold

import (
	"context"
	"errors"
	"slices"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/input"
	"github.com/mcpfine/mcpfine/internal/metric"
	"github.com/mcpfine/mcpfine/internal/quiet"
	"github.com/mcpfine/mcpfine/internal/stat"
)

// Measurement measures cold starts.
var Measurement = bench.Measurement{
	Name:         bench.MeasureCold,
	Title:        "Rounds",
	Tasks:        []bench.Task{{Stage: bench.Download, Doing: "timing cold starts", Run: measure}},
	Settings:     settings,
	CheckOptions: checkOptions,
	Metrics:      metrics,
}

var metrics = []metric.Metric{
	{
		Name:         record.MetricCold,
		Label:        "cold start",
		Unit:         metric.Milliseconds,
		Measurement:  bench.MeasureCold,
		Value:        metric.MedianOf(coldSamples),
		Samples:      coldSamples,
		Unsteady:     true,
		Limit:        metric.Slowdown,
		DefaultLimit: 5,
		Floor:        metric.Fixed(1),
	},
}

func coldSamples(t *record.Target) stat.Series { return t.Cold.Series() }

func settings(o *bench.Options) []bench.Setting {
	return []bench.Setting{
		{Flag: "cold", Into: &o.Cold, Unused: idle, Usage: "also time npx and uvx with an empty cache; this uses the network"},
		{Flag: "cold-runs", Into: &o.ColdRuns, Default: bench.DefaultColdRuns, Unused: idle, Usage: "number of cold starts of each target"},
	}
}

func idle(o bench.Outline) string {
	if !o.Measures(bench.MeasureCold) {
		return "it needs --cold, in a run that measures startup time"
	}
	return bench.Unless(o.Downloads, "no target starts through npx or uvx")
}

func checkOptions(o bench.Options) error {
	if (o.NoNetwork || o.Sandbox) && (o.Cold || slices.Contains(o.Measure, bench.MeasureCold)) {
		return errors.New("a cold start downloads the server, so it cannot be combined with --no-network or --sandbox")
	}
	return input.AtLeast("--cold-runs", o.ColdRuns, 0)
}

// measure times the cold starts of the jobs whose command downloads a package.
func measure(ctx context.Context, s *bench.Step) {
	var samplers []bench.Sampler
	for _, job := range s.Jobs {
		if argv := firstLaunch(job.Target); argv != nil {
			samplers = append(samplers, &coldStart{Job: job, argv: argv})
		}
	}
	if len(samplers) > 0 {
		quiet.Exclusive(ctx, func() { s.Rounds(bench.StoppingRule{Most: s.ColdRuns}, 0).Run(ctx, samplers) })
	}
}
