package startup

import (
	"fmt"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/metric"
	"github.com/mcpfine/mcpfine/internal/stat"
)

var metrics = []metric.Metric{
	{
		Name:            record.MetricStartup,
		Label:           "startup time",
		Plain:           "start-up",
		Unit:            metric.Milliseconds,
		Measurement:     bench.MeasureStartup,
		Value:           metric.MedianOf(startupSamples),
		Samples:         startupSamples,
		Steadier:        func(t *record.Target) stat.Series { return t.Uncontended.Series() },
		IsSteadierFair:  record.CanCompareUncontended,
		Limit:           metric.Slowdown,
		DefaultLimit:    5,
		Floor:           metric.Fixed(1),
		Budget:          "startup",
		BudgetHelp:      "the median startup time, such as 500ms",
		Partial:         hadFailedLaunches,
		WhyIncomparable: unlikeStarts,
	},
	{
		Name:            record.MetricMemory,
		Label:           "memory",
		AskedAs:         record.AskedMemory,
		Unit:            metric.Bytes,
		Measurement:     bench.MeasureStartup,
		Value:           metric.MedianOf(memorySamples),
		Samples:         memorySamples,
		Limit:           metric.MemoryGrowth,
		DefaultLimit:    5,
		Floor:           metric.Fixed(1e6),
		Budget:          "memory",
		BudgetHelp:      "the median memory, such as 80MB",
		Worst:           memoryAfterWaiting,
		WorstLabel:      "a few seconds after startup",
		WhyIncomparable: unlikeMemory,
		Partial:         hadFailedLaunches,
	},
	{
		Name:             record.MetricSettledMemory,
		Label:            "memory after a few seconds",
		Plain:            "settled memory",
		Unit:             metric.Bytes,
		Measurement:      bench.MeasureStartup,
		Value:            func(t *record.Target) *float64 { return t.Settled.Bytes() },
		DependsOnMachine: true,
		Limit:            metric.MemoryGrowth,
		DefaultLimit:     5,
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
		return "one side is a command and the other is a running server; compare two of the same kind, or use --measure tools"
	}
	return ""
}

func unlikeMemory(base, head *record.Target) string {
	ways := map[string]string{
		record.CountedOnce:      "counts shared pages once",
		record.CountedSum:       "counts shared pages once per process",
		record.CountedFootprint: "is the memory footprint on macOS",
		record.CountedByEngine:  "comes from a container engine",
	}
	before, after := base.Memory.Counted, head.Memory.Counted
	if before != after {
		return fmt.Sprintf("the figure for base %s, but the figure for head %s; measure both in the same way with this release",
			ways[before], ways[after])
	}
	return ""
}

// memoryAfterWaiting returns the memory a few seconds after startup, or 0 if it had not changed significantly by then.
func memoryAfterWaiting(t *record.Target) float64 {
	if !t.Settled.Moved() {
		return 0
	}
	return *t.Settled.Bytes()
}

// unlessMemoryMoved ignores the later figure if neither side's memory changed after startup. Memory at startup is then the better
// test, because it has many more samples.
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
