package metric

import (
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/stat"
)

// LatencyFloorMS is the least change in a call's time that counts. A call on loopback can take 0.05 ms, and two processes
// of one build can differ by more than a limit's share of that.
const LatencyFloorMS = 0.5

// Fixed is a Floor that is the same for every target.
func Fixed(floor float64) func(*record.Target) float64 {
	return func(*record.Target) float64 { return floor }
}

// Never is the Compared of a metric that is only for budgets.
func Never(_, _ *record.Target) bool { return false }

// MedianOf is the Value of a noisy metric whose figure is the median of its samples.
func MedianOf(series func(*record.Target) stat.Series) func(*record.Target) *float64 {
	return func(t *record.Target) *float64 {
		samples := series(t).Samples()
		if len(samples) == 0 {
			return nil
		}
		return new(stat.Median(samples))
	}
}

// HadFailedCalls is true if the few words of an error stand in for some result.
func HadFailedCalls(t *record.Target) bool { return t.FailedCall() != "" }

// NamesOver leads with the heaviest, whose count is the one that is quoted.
func NamesOver(counts map[string]int, limit float64) []string {
	return slices.DeleteFunc(stat.LargestFirst(counts), func(name string) bool { return float64(counts[name]) <= limit })
}
