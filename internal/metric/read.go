package metric

import (
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/stat"
)

// LatencyFloorMS is the smallest change in call latency that can be a regression. A call over loopback can take 0.05 ms, and at that
// scale two processes of the same build can differ by more than the threshold.
const LatencyFloorMS = 0.5

// Fixed returns a Floor function that is the same for every target.
func Fixed(floor float64) func(*record.Target) float64 {
	return func(*record.Target) float64 { return floor }
}

// Never is the Compared function for a metric that is used only for budgets.
func Never(_, _ *record.Target) bool { return false }

// MedianOf returns the Value function for a noisy metric whose value is the median of its samples.
func MedianOf(series func(*record.Target) stat.Series) func(*record.Target) *float64 {
	return func(t *record.Target) *float64 {
		samples := series(t).Samples()
		if len(samples) == 0 {
			return nil
		}
		return new(stat.Median(samples))
	}
}

// HadFailedCalls reports whether any call failed, in which case a short error message was counted in place of its result.
func HadFailedCalls(t *record.Target) bool { return t.FailedCall() != "" }

// NamesOver returns the names whose counts exceed a limit. The largest comes first, because messages quote its count.
func NamesOver(counts map[string]int, limit float64) []string {
	return slices.DeleteFunc(stat.LargestFirst(counts), func(name string) bool { return float64(counts[name]) <= limit })
}
