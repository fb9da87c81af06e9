package stat

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func series(n int, term func(i int) float64) (values []float64) {
	for i := 1; i <= n; i++ {
		values = append(values, term(i))
	}
	return values
}

// The values are from scipy.stats.wilcoxon(d, alternative="greater") in SciPy 1.17.1.
func TestSignedRankMatchesSciPy(t *testing.T) {
	wave := func(n int, lift float64) []float64 {
		return series(n, func(i int) float64 { return math.Sin(float64(i*i)) + lift })
	}
	for want, differences := range map[float64][]float64{
		0.02734375:           {1.5, -0.5, 2.25, 3, 0.75, -1.25, 4, 2},
		0.0205078125:         {1, 1, -1, 2, 2, 3, -2, 4, 4, 5},
		0.00459071055154624:  {0, 1, 2, -3, 4, 5, 0, 6, 7, -8, 9, 10, 11, 12, 13, 14},
		0.1762598156929016:   wave(25, 0.3),
		0.24516312423193742:  wave(50, 0.2),
		0.008753519150089964: wave(100, 0.15),
		0.010754578118709232: series(40, func(i int) float64 { return float64(i*7%9 - 3) }),
	} {
		if got := SignedRank(differences); math.Abs(got-want) > 1e-12 {
			t.Errorf("got %v, want %v for %v", got, want, differences)
		}
	}
}

func TestTheEstimateIsTheMedianOfPairMeansAndAgreesWithTheTest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sizes := rapid.SliceOfNDistinct(rapid.IntRange(1, 1000), 1, 70, rapid.ID).Draw(t, "sizes")
		d := series(len(sizes), func(i int) float64 { return float64(sizes[i-1] * rapid.SampledFrom([]int{1, 1, -1}).Draw(t, "sign")) })
		var means []float64
		for i := range d {
			for _, other := range d[i:] {
				means = append(means, (d[i]+other)/2)
			}
		}
		got := Comparison(d).Estimate(0.01)
		estimate, low, high := got.Value, got.Low, got.High
		estimateIsRight := estimate == Median(means) && low <= estimate && estimate <= high
		agreesWithTest := (low > 0) == (SignedRank(d) < 0.01)
		lowIsAMean := math.IsInf(low, 0) || slices.Contains(means, low)
		if !estimateIsRight || !agreesWithTest || !lowIsAMean {
			t.Fatalf("%v in %v to %v, with p %v", estimate, low, high, SignedRank(d))
		}
	})
}
