package stat

import (
	"math"
	"slices"
)

// Pairs are the samples of two series from the rounds that both have. Drift in the machine's speed cancels out within a pair.
type Pairs struct{ Base, Head []float64 }

// Pair matches two series by round.
func Pair(base, head Series) (pairs Pairs) {
	for round := range min(len(base), len(head)) {
		if !math.IsNaN(base[round]) && !math.IsNaN(head[round]) {
			pairs.Base, pairs.Head = append(pairs.Base, base[round]), append(pairs.Head, head[round])
		}
	}
	return pairs
}

// Difference returns a change in the samples' own unit.
func Difference(base, head float64) float64 { return head - base }

// LogRatio returns a relative change, as the logarithm of head/base. It treats zero as a very small number, to stay finite.
func LogRatio(base, head float64) float64 {
	const tiny = 1e-9
	// Subtracting the logarithms makes equal and opposite rounds cancel exactly.
	return math.Log(max(head, tiny)) - math.Log(max(base, tiny))
}

// Comparison is the change within each pair. All paired estimates and verdicts are computed from a Comparison.
type Comparison []float64

// Compare returns the change within each pair, measured by a function such as Difference or LogRatio.
func (p Pairs) Compare(scale func(base, head float64) float64) Comparison {
	changes := make(Comparison, len(p.Base))
	for i := range changes {
		changes[i] = scale(p.Base[i], p.Head[i])
	}
	return changes
}

// Alpha95 is the error rate on each side of a 95% confidence interval.
const Alpha95 = 0.025

// Estimate is a typical change with its confidence interval. The bounds are infinite if there are too few pairs.
type Estimate struct{ Value, Low, High float64 }

// HasInterval reports whether there were enough pairs for a confidence interval at the requested error rate.
func (e Estimate) HasInterval() bool { return !math.IsInf(e.Low, 0) }

// FewestPairs returns the number of pairs needed to show a change at a one-sided error rate, if the given number of them are
// outliers that go in the opposite direction by more than any other pair.
func FewestPairs(alpha float64, odd int) int {
	changes := slices.Repeat([]float64{math.Inf(-1)}, odd)
	for len(changes) == odd || SignedRank(changes) >= alpha {
		changes = append(changes, float64(len(changes)+1))
	}
	return len(changes)
}

// Test returns the one-sided p-values of the Wilcoxon signed-rank test that the changes tend to be above zero, and below zero.
func (c Comparison) Test() (above, below float64) {
	negated := make([]float64, len(c))
	for i, change := range c {
		negated[i] = -change
	}
	return SignedRank(c), SignedRank(negated)
}
