package stat

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"golang.org/x/perf/benchmath"
)

// The null distribution is computed exactly up to these sample sizes. Larger samples use the normal approximation, as in SciPy.
const (
	exactWithoutTies = 50
	exactWithTies    = 13
)

// SignedRank returns the one-sided p-value of the Wilcoxon signed-rank test that paired differences tend to be above zero.
// Zeros are dropped, and ties share their mean rank.
func SignedRank(differences []float64) float64 {
	nonzero := slices.DeleteFunc(slices.Clone(differences), func(d float64) bool { return d == 0 })
	slices.SortFunc(nonzero, func(a, b float64) int { return cmp.Compare(math.Abs(a), math.Abs(b)) })
	var ranks []int // doubled, so that mean ranks are integers
	positive := 0
	untied := len(nonzero) == len(differences)
	for first, next := 0, 0; first < len(nonzero); first = next {
		for next < len(nonzero) && math.Abs(nonzero[next]) == math.Abs(nonzero[first]) {
			next++
		}
		untied = untied && next == first+1
		rank := first + 1 + next
		for _, d := range nonzero[first:next] {
			ranks = append(ranks, rank)
			if d > 0 {
				positive += rank
			}
		}
	}
	if len(ranks) == 0 {
		return 1
	}
	exact := len(differences) <= exactWithTies || untied && len(ranks) <= exactWithoutTies
	tail := upperTail(ranks, exact)
	return tail(positive)
}

// upperTail returns a function for the probability that the ranks sum to at least a value, if each is included with probability 1/2.
func upperTail(ranks []int, exact bool) func(sum int) float64 {
	total, squares := 0, 0.0
	for _, rank := range ranks {
		total += rank
		squares += float64(rank) * float64(rank)
	}
	if !exact {
		return func(sum int) float64 { return math.Erfc((float64(sum)-float64(total)/2)/math.Sqrt(squares/2)) / 2 }
	}
	chance := make([]float64, total+2)
	chance[0] = 1
	for _, rank := range ranks {
		for sum := total; sum >= 0; sum-- {
			chance[sum] /= 2
			if sum >= rank {
				chance[sum] += chance[sum-rank] / 2
			}
		}
	}
	for sum := total; sum >= 0; sum-- {
		chance[sum] += chance[sum+1]
	}
	return func(sum int) float64 { return chance[min(sum, total+1)] }
}

// Estimate returns the Hodges-Lehmann estimate of a non-empty comparison, with the confidence bounds that match Test at a one-sided
// error rate. Unlike a median, the estimate moves when some rounds change a lot and the rest do not change.
func (c Comparison) Estimate(alpha float64) Estimate {
	sorted := slices.Sorted(slices.Values(c))
	ranks := make([]int, len(sorted))
	for i := range ranks {
		ranks[i] = i + 1
	}
	averages := len(sorted) * (len(sorted) + 1) / 2
	tail := upperTail(ranks, len(sorted) <= exactWithoutTies)
	value := (walshAverage(sorted, (averages+1)/2) + walshAverage(sorted, averages/2+1)) / 2
	critical := sort.Search(averages+1, func(sum int) bool { return tail(sum) < alpha })
	if critical > averages {
		return Estimate{value, math.Inf(-1), math.Inf(1)}
	}
	return Estimate{value, walshAverage(sorted, averages+1-critical), walshAverage(sorted, critical)}
}

// walshAverage returns the kth smallest of the means of all pairs. It uses bisection, because there are O(n²) pairs.
func walshAverage(sorted []float64, k int) float64 {
	low, high := sorted[0], sorted[len(sorted)-1]
	for range 64 {
		middle := (low + high) / 2
		if count, _ := meansAtMost(sorted, middle); count >= k {
			high = middle
		} else {
			low = middle
		}
	}
	_, kth := meansAtMost(sorted, high)
	return kth
}

// meansAtMost returns the number of pairwise means that do not exceed a limit, and the greatest of them.
func meansAtMost(sorted []float64, limit float64) (count int, greatest float64) {
	greatest = sorted[0]
	for i, j := 0, len(sorted)-1; i <= j; {
		mean := (sorted[i] + sorted[j]) / 2
		if mean > limit {
			j--
			continue
		}
		count += j - i + 1
		greatest = max(greatest, mean)
		i++
	}
	return count, greatest
}

// Unpaired returns the one-sided p-value of the Mann-Whitney test that head tends to be above base.
func Unpaired(base, head []float64) float64 {
	sample := func(values []float64) *benchmath.Sample {
		return benchmath.NewSample(slices.Clone(values), &benchmath.DefaultThresholds)
	}
	half := benchmath.AssumeNothing.Compare(sample(base), sample(head)).P / 2
	if Median(head) > Median(base) {
		return half
	}
	return 1 - half
}
