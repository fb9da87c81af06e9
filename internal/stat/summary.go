// Package stat summarizes samples and compares them in pairs.
package stat

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/montanaflynn/stats"
	"golang.org/x/perf/benchmath"
)

// Summary describes a sample without assuming its distribution.
type Summary struct {
	Median, Min, P95 float64
	// Interval is the 95% confidence interval of the median. It is nil for fewer than six samples.
	Interval []float64
}

// Summarize describes a non-empty sample. It does not remove outliers.
func Summarize(sample []float64) Summary {
	sorted := benchmath.NewSample(slices.Clone(sample), &benchmath.DefaultThresholds)
	p95, _ := stats.PercentileNearestRank(sample, 95)
	summary := Summary{Median: Median(sample), Min: sorted.Values[0], P95: p95}
	if ci := benchmath.AssumeNothing.Summary(sorted, 0.95); !math.IsInf(ci.Lo, 0) && !math.IsInf(ci.Hi, 0) {
		summary.Interval = []float64{ci.Lo, ci.Hi}
	}
	return summary
}

// Median returns the median of a sample, or NaN if the sample is empty.
func Median(sample []float64) float64 {
	median, _ := stats.Median(sample)
	return median
}

// Floats converts counts, such as bytes, for the functions of this package.
func Floats(counts []int64) []float64 {
	floats := make([]float64, len(counts))
	for i, count := range counts {
		floats[i] = float64(count)
	}
	return floats
}

// Milliseconds converts a duration to milliseconds, with microsecond precision.
func Milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

// LargestFirst returns the keys of a tally, largest value first. Ties are sorted by name.
func LargestFirst[N int | int64](tally map[string]N) []string {
	return slices.SortedFunc(maps.Keys(tally), func(a, b string) int { return cmp.Or(cmp.Compare(tally[b], tally[a]), cmp.Compare(a, b)) })
}
