package stat

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestASeriesReturnsItsSamplesAndTheirRounds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rounds := slices.Sorted(slices.Values(rapid.SliceOfNDistinct(rapid.IntRange(0, 12), 1, 13, rapid.ID).Draw(t, "rounds")))
		samples := rapid.SliceOfN(rapid.Float64Range(0, 1e6), len(rounds), len(rounds)).Draw(t, "samples")
		series := NewSeries(samples, rounds)
		again := NewSeries(series.Samples(), series.Rounds())
		for i, round := range rounds {
			if series[round] != samples[i] || again[round] != samples[i] {
				t.Fatalf("%v in %v gave %v, and then %v", samples, rounds, series, again)
			}
		}
		if isUnbroken := len(series) == len(samples); isUnbroken != (series.Rounds() == nil) {
			t.Fatalf("%v has the rounds %v", series, series.Rounds())
		}
	})
}

func TestSwappingTheSidesNegatesAComparison(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		times := rapid.Map(rapid.SliceOfN(rapid.IntRange(1, 1000), 6, 30), func(whole []int) (series Series) {
			for round, ms := range whole {
				series.Set(round, float64(ms))
			}
			return series
		})
		a, b := times.Draw(t, "a"), times.Draw(t, "b")
		forth, back := Pair(a, b).Compare(Difference), Pair(b, a).Compare(Difference)
		there, here := forth.Estimate(Alpha95), back.Estimate(Alpha95)
		above, _ := forth.Test()
		_, below := back.Test()
		if there != (Estimate{-here.Value, -here.High, -here.Low}) || above != below || len(forth) != min(len(a), len(b)) {
			t.Fatalf("%+v against %+v", there, here)
		}
	})
}

func TestSlowLaunchesInSomeRoundsMoveTheEstimate(t *testing.T) {
	var base, head Series
	for round := range 25 {
		base.Set(round, 100)
		head.Set(round, 100)
		if round%5 < 2 {
			head.Set(round, 400)
		}
	}
	if ratio := math.Exp(Pair(base, head).Compare(LogRatio).Estimate(Alpha95).Value); math.Abs(ratio-2) > 1e-9 {
		t.Errorf("the ratio is %v", ratio)
	}
}

func TestFewestPairsAreJustEnoughForAnIntervalAboveZero(t *testing.T) {
	for _, c := range []struct{ comparisons, odd, want int }{{1, 0, 6}, {2, 0, 7}, {4, 0, 8}, {1, 1, 12}, {4, 1, 15}} {
		alpha := Alpha95 / float64(c.comparisons)
		if got := FewestPairs(alpha, c.odd); got != c.want {
			t.Errorf("%+v: %d", c, got)
		}
		changes := Comparison(slices.Repeat([]float64{-1000}, c.odd))
		for len(changes) < c.want {
			changes = append(changes, 10+float64(len(changes)))
		}
		if changes.Estimate(alpha).Low <= 0 || changes[:c.want-1].Estimate(alpha).Low > 0 {
			t.Errorf("%+v: %+v", c, changes.Estimate(alpha))
		}
	}
}
