package startup

import (
	"cmp"
	"fmt"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/metric"
	"github.com/mcpfine/mcpfine/internal/stat"
)

var metrics = []metric.Metric{
	{
		Name:         record.MetricStartup,
		Label:        "start-up",
		Unit:         metric.Milliseconds,
		Measurement:  bench.MeasureStartup,
		Value:        metric.MedianOf(startupSamples),
		Samples:      startupSamples,
		Limit:        metric.Slowdown,
		DefaultLimit: 5,
		Floor:        metric.Fixed(1),
		Budget:       "startup",
		BudgetHelp:   "the median start-up, such as 500ms",
		Partial:      hadFailedLaunches,
		Unlike:       unlikeStarts,
	},
	{
		Name:         record.MetricMemory,
		Label:        "memory",
		AskedAs:      record.AskedMemory,
		Unit:         metric.Bytes,
		Measurement:  bench.MeasureStartup,
		Value:        metric.MedianOf(memorySamples),
		Samples:      memorySamples,
		Limit:        metric.MemoryGrowth,
		DefaultLimit: 5,
		Floor:        metric.Fixed(1e6),
		Budget:       "memory",
		BudgetHelp:   "the median memory, such as 80MB",
		Worst:        func(t *record.Target) float64 { return *cmp.Or(movedMemory(t), new(float64)) },
		WorstIs:      "once it has settled",
		Unlike:       unlikeMemory,
		Partial:      hadFailedLaunches,
	},
	{
		Name:         record.MetricSettledMemory,
		Label:        "settled memory",
		Unit:         metric.Bytes,
		Measurement:  bench.MeasureStartup,
		Value:        func(t *record.Target) *float64 { return t.Settled.Bytes() },
		OfMachine:    true,
		Limit:        metric.MemoryGrowth,
		DefaultLimit: 5,
		Compared: func(base, head *record.Target) bool {
			return base.Settled.Bytes() != nil && head.Settled.Bytes() != nil
		},
		Overrule: unlessMemoryMoved,
	},
}

func startupSamples(t *record.Target) stat.Series { return t.Startup.Series() }

func memorySamples(t *record.Target) stat.Series { return t.Memory.Series() }

func hadFailedLaunches(t *record.Target) bool { return t.Startup != nil && t.Startup.Failed > 0 }

func unlikeStarts(base, head *record.Target) string {
	if base.Protocol != nil && head.Protocol != nil && base.IsConnection() != head.IsConnection() {
		return "one side is started and the other only connected to; give two of a kind, or --measure tools"
	}
	return ""
}

func unlikeMemory(base, head *record.Target) string {
	ways := map[string]string{
		record.CountedOnce:      "counts a shared page once",
		record.CountedSum:       "counts a shared page for each process",
		record.CountedFootprint: "is the memory footprint on macOS",
		record.CountedByEngine:  "is a container engine's figure",
	}
	before, after := base.Memory.Counted, head.Memory.Counted
	if before != after {
		return fmt.Sprintf("base %s, and head %s; measure both in the same way, with this release", ways[before], ways[after])
	}
	return ""
}

func movedMemory(t *record.Target) *float64 {
	if !t.Settled.Moved() {
		return nil
	}
	return t.Settled.Bytes()
}

// unlessMemoryMoved leaves a server that stays as it starts to the test of the memory at its start, which has many more launches.
func unlessMemoryMoved(base, head *record.Target) string {
	before, after := *base.Settled.Bytes(), *head.Settled.Bytes()
	switch {
	case !record.AreFarApart(before, after):
		return record.NoChange
	case !base.Settled.Moved() && !head.Settled.Moved():
		return record.Changed
	}
	return ""
}
