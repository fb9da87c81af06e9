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
	// Interval holds the median with 95% confidence. It is nil below six samples, which are too few.
	Interval []float64
}

// Summarize describes a sample that is not empty. Outliers stay in.
func Summarize(sample []float64) Summary {
	sorted := benchmath.NewSample(slices.Clone(sample), &benchmath.DefaultThresholds)
	p95, _ := stats.PercentileNearestRank(sample, 95)
	summary := Summary{Median: Median(sample), Min: sorted.Values[0], P95: p95}
	if ci := benchmath.AssumeNothing.Summary(sorted, 0.95); !math.IsInf(ci.Lo, 0) && !math.IsInf(ci.Hi, 0) {
		summary.Interval = []float64{ci.Lo, ci.Hi}
	}
	return summary
}

// Median is NaN for an empty sample.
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

// Milliseconds makes a sample of a duration, to the microsecond.
func Milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

// LargestFirst orders the keys of a tally, and equals by name.
func LargestFirst[N int | int64](tally map[string]N) []string {
	return slices.SortedFunc(maps.Keys(tally), func(a, b string) int { return cmp.Or(cmp.Compare(tally[b], tally[a]), cmp.Compare(a, b)) })
}
