package gate

import (
	"math"
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/stat"
)

// tiny keeps a ratio finite.
const tiny = 1e-9

// minSamplesForInterval is the fewest samples whose median has a 95% confidence interval.
const minSamplesForInterval = 6

// farBeyond returns the percentage above which a change is inconclusive, and cannot pass, even though no test confirms it.
// Identical builds often differ by slightly more than a threshold, but rarely by this much.
func farBeyond(limitPercent float64) float64 { return max(farFactor*limitPercent, 15) }

const farFactor = 3

// rule decides whether a change in a noisy metric is a regression. The change must be statistically significant, and it must
// exceed both the threshold and the floor.
type rule struct {
	// base and head are the values for the whole run.
	base, head                 float64
	alpha, limitPercent, floor float64
	inBursts, higherIsBetter   bool
}

// worsening returns the logarithm of how many times worse head is than base.
func (r rule) worsening(base, head float64) float64 {
	if r.higherIsBetter {
		return stat.LogRatio(head, base)
	}
	return stat.LogRatio(base, head)
}

// percent converts a worsening back to the percentage change of the value itself.
func (r rule) percent(worsening float64) float64 {
	if r.higherIsBetter {
		worsening = -worsening
	}
	return 100 * math.Expm1(worsening)
}

func (r rule) interval(low, high float64) []float64 {
	bounds := []float64{r.percent(low), r.percent(high)}
	slices.Sort(bounds)
	return bounds
}

// threshold returns the smallest worsening that can be a regression.
func (r rule) threshold() float64 {
	byFloor := math.Log1p(r.floor / max(r.base, r.floor, tiny))
	if r.higherIsBetter {
		byFloor = r.worsening(r.base, max(r.base-r.floor, r.base/100))
	}
	return max(math.Log1p(r.limitPercent/100), byFloor)
}

// differs reports whether two values are further apart than both the threshold and the floor. Either value may be zero.
func (r rule) differs(a, b float64) bool {
	return math.Abs(a-b) > max(r.floor, min(a, b)*r.limitPercent/100)
}

// far returns the rule with the wider threshold of farBeyond, and a floor widened to match.
func (r rule) far() rule {
	r.limitPercent, r.floor = farBeyond(r.limitPercent), farFactor*r.floor
	return r
}

// orInDoubt prevents a worsening far beyond the threshold from passing just because a few outlier rounds spoiled its test.
func (r rule) orInDoubt(verdict string, worsening float64) string {
	if verdict != record.Regression && worsening > r.far().threshold() {
		return record.InDoubt
	}
	return verdict
}

func (r rule) newChange(rounds int) record.Change {
	return record.Change{Base: r.base, Head: r.head, LimitPercent: &r.limitPercent, Rounds: rounds, Verdict: record.Inconclusive}
}

// verdict classifies a change by whether a test found head worse or better, and whether the change exceeds the threshold.
func verdict(worse, better, large bool) string {
	switch {
	case worse && large:
		return record.Regression
	case better && large:
		return record.Improvement
	case worse || better:
		return record.WithinLimit
	}
	return record.NoChange
}

// paired compares the rounds that both sides have. The result is decided if it is a regression, or if more rounds
// are unlikely to make it one.
func (r rule) paired(base, head stat.Series) (change record.Change, decided bool) {
	pairs := stat.Pair(base, head)
	switch {
	case len(pairs.Base) == 0:
		return r.newChange(0), false
	case r.inBursts:
		return r.pairedInBursts(pairs)
	}
	return r.pairedByRatio(pairs)
}

// pairedByRatio estimates the size of the change from the typical ratio of head to base within a round.
func (r rule) pairedByRatio(pairs stat.Pairs) (change record.Change, decided bool) {
	comparison := pairs.Compare(r.worsening)
	size := comparison.Estimate(r.alpha)
	worse, better := comparison.Test()
	change = r.newChange(len(comparison))
	change.Percent, change.P = new(r.percent(size.Value)), &worse
	if shown := comparison.Estimate(stat.Alpha95); shown.HasInterval() {
		change.IntervalPercent = r.interval(shown.Low, shown.High)
	}
	if !size.HasInterval() {
		return change, false
	}
	change.Verdict = r.orInDoubt(verdict(worse < r.alpha, better < r.alpha, math.Abs(size.Value) > r.threshold()), size.Value)
	change.DetectablePercent = r.percent(max(r.threshold(), size.Value-size.Low))
	return change, change.Verdict == record.Regression || size.High < r.threshold()
}

// pairedInBursts tests only the rounds in which the sides clearly differ, because the many uneventful rounds would
// hide them. The selection treats both sides equally, so the test keeps its error rate.
func (r rule) pairedInBursts(pairs stat.Pairs) (change record.Change, decided bool) {
	var differing stat.Pairs
	for i, base := range pairs.Base {
		if r.differs(base, pairs.Head[i]) {
			differing.Base, differing.Head = append(differing.Base, base), append(differing.Head, pairs.Head[i])
		}
	}
	worse, better := differing.Compare(stat.Difference).Test()
	change = r.overTheWholeRun(len(pairs.Base), worse, better)
	tendsWorse := worse < 0.5 && r.head > r.base && r.differs(r.base, r.head)
	return change, change.Verdict == record.Regression || !tendsWorse && change.Verdict != record.InDoubt
}

// overTheWholeRun takes the size of the change from the two whole-run values.
func (r rule) overTheWholeRun(rounds int, worse, better float64) record.Change {
	change := r.newChange(rounds)
	change.Percent, change.P = growth(r.base, r.head), &worse
	large := r.differs(r.base, r.head)
	change.Verdict = verdict(worse < r.alpha && r.head > r.base, better < r.alpha && r.head < r.base, large)
	if change.Verdict == record.NoChange && large {
		change.Verdict = record.Unconfirmed
	}
	if change.Verdict == record.Unconfirmed && r.head > r.base && r.far().differs(r.base, r.head) {
		change.Verdict = record.InDoubt
	}
	return change
}

// unpaired compares samples from different runs, between which anything may have changed. No more samples can be taken, so the
// result is always decided.
func (r rule) unpaired(baseSeries, headSeries stat.Series) (change record.Change, decided bool) {
	base, head := baseSeries.Samples(), headSeries.Samples()
	rounds := min(len(base), len(head))
	if rounds == 0 {
		return r.newChange(0), true
	}
	worse := stat.Unpaired(base, head)
	if r.inBursts {
		apart := min(worse, 1-worse) // both medians may be zero, so the direction comes from the whole-run values
		return r.overTheWholeRun(rounds, apart, apart), true
	}
	if r.higherIsBetter {
		worse = 1 - worse
	}
	size := r.worsening(r.base, r.head)
	change = r.newChange(rounds)
	change.Percent, change.P = new(r.percent(size)), &worse
	before, after := stat.Summarize(base).Interval, stat.Summarize(head).Interval
	if before != nil && after != nil {
		change.IntervalPercent = r.interval(r.worsening(before[1], after[0]), r.worsening(before[0], after[1]))
		change.Verdict = verdict(worse < r.alpha && size > 0, 1-worse < r.alpha && size < 0, math.Abs(size) > r.threshold())
		change.Verdict = r.orInDoubt(change.Verdict, size)
	}
	return change, true
}
