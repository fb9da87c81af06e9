package stat

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func TestSummaryOfOneToTwentyFive(t *testing.T) {
	var sample []float64
	for i := 25; i > 0; i-- {
		sample = append(sample, float64(i))
	}
	// The binomial interval for the median of 25 runs from the 8th value to the 18th.
	want := Summary{Median: 13, Min: 1, P95: 24, Interval: []float64{8, 18}}
	if diff := cmp.Diff(want, Summarize(sample)); diff != "" {
		t.Error(diff)
	}
}

func TestSummaryIsOrderedAndLeavesTheSampleAlone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sample := rapid.SliceOfN(rapid.Float64Range(0, 1e6), 1, 120).Draw(t, "sample")
		before := slices.Clone(sample)
		s := Summarize(sample)
		if !slices.Equal(sample, before) || s.Min > s.Median || s.Median > s.P95 || (s.Interval == nil) != (len(sample) < 6) {
			t.Fatalf("%+v", s)
		}
		if s.Interval != nil && (s.Interval[0] > s.Median || s.Interval[1] < s.Median) {
			t.Fatalf("%+v", s)
		}
	})
}
