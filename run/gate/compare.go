// Package gate decides whether a run passes. It compares head with base, checks each budget, and combines the results into a verdict.
package gate

import (
	"cmp"
	"slices"

	"github.com/mcpfine/mcpfine/bench/measurements"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/metric"
)

// significance is the one-sided error rate of the whole gate. False alarms are rarer than this, because a
// change must also exceed its threshold.
const significance = 0.024

// Options control how two sides are compared.
type Options struct {
	// Limits are thresholds, in percent, that override the metrics' defaults.
	Limits map[metric.Limit]float64
	// Paired is true when both sides were measured in the same rounds.
	Paired bool
	// GateUnpaired lets unpaired timings fail the gate.
	GateUnpaired bool
	// Looks is the number of times that each measurement's rounds may be tested. It must list every planned
	// measurement, because those that have not run yet also need their share of the error rate.
	Looks map[string]int
	// BothWays halves each test's error rate, for callers that also report improvements. Alpha, if set, replaces the computed rate.
	BothWays bool
	Alpha    float64
}

// Result is the outcome of comparing two sides.
type Result struct {
	Comparisons []record.Comparison
	// Undecided contains the measurements for which more rounds could change a verdict. Changed contains those in which a
	// statistical test has found a regression or an improvement.
	Undecided, Changed map[string]bool
	// Futile is true if more rounds are pointless, because a target has failed in every pair.
	Futile bool
}

// Compare compares each head target with its base.
func Compare(base, head []*record.Target, options Options) Result {
	pairs := match(base, head)
	if len(pairs) == 0 {
		return Result{Comparisons: []record.Comparison{{Name: "all targets", Problem: "neither base nor head has a measured target"}}}
	}
	result := compareAll(pairs, options, pair.problem)
	result.Futile = !slices.ContainsFunc(pairs, pair.needsRounds)
	return result
}

// ComparePairs is like Compare, for targets that are already matched as {base, head} and have no Flaw.
func ComparePairs(matched [][2]*record.Target, options Options) Result {
	var pairs []pair
	for _, two := range matched {
		pairs = append(pairs, pair{two[0], two[1]})
	}
	return compareAll(pairs, options, func(pair) string { return "" })
}

func compareAll(pairs []pair, options Options, problem func(pair) string) Result {
	j := comparer{Options: options, alphas: shareErrorRate(countTests(pairs, options.Looks), options.Looks),
		open: map[string]bool{}, changed: map[string]bool{}}
	var comparisons []record.Comparison
	for _, p := range pairs {
		comparisons = append(comparisons, j.compare(p, problem(p)))
	}
	return Result{Comparisons: comparisons, Undecided: j.open, Changed: j.changed}
}

// countTests returns the number of statistical tests in each measurement. Every planned measurement has an entry.
func countTests(pairs []pair, looks map[string]int) map[string]int {
	tests := map[string]int{}
	for measurement := range looks {
		tests[measurement] = 0
	}
	for _, p := range pairs {
		for _, m := range measurements.Metrics.Of(cmp.Or(p.head, p.base)) {
			if isTested(m) && (p.requires(m) || p.has(m)) {
				tests[m.Measurement]++
			}
		}
	}
	return tests
}

// shareErrorRate returns the error rate for one test of each measurement. The gate's significance is divided equally
// among the measurements, then among a measurement's looks, and then among its tests.
func shareErrorRate(tests, looks map[string]int) (alphas map[string]float64) {
	alphas = map[string]float64{}
	for measurement, count := range tests {
		alphas[measurement] = significance / float64(len(tests)*max(1, looks[measurement])*max(1, count))
	}
	return alphas
}

// comparer compares pairs of targets. It records in open which measurements need more rounds.
type comparer struct {
	Options
	alphas        map[string]float64
	open, changed map[string]bool
}

func (j comparer) compare(p pair, problem string) record.Comparison {
	c := record.Comparison{Name: cmp.Or(p.head, p.base).Name, Problem: problem}
	if p.base != nil {
		c.Base, c.BaseID = p.base.Name, p.base.ID
	}
	if p.head != nil {
		c.Head, c.HeadID = p.head.Name, p.head.ID
	}
	if c.Problem != "" || p.base == nil {
		return c
	}
	for _, m := range measurements.Metrics.Of(p.head) {
		reason := j.whyNotCompared(p, m)
		switch {
		case reason != "":
			isAdvisory := j.isAdvisory(m) || m.Limit == "" || !p.has(m) && !p.requires(m)
			c.Unjudged = append(c.Unjudged, record.Unjudged{Metric: m.Name, Reason: reason, Advisory: isAdvisory})
		case p.has(m):
			change := j.change(p, m)
			change.Metric = m.Name
			c.Changes = append(c.Changes, change)
		}
	}
	if tokens := measurements.Metrics.Named(record.MetricTokens); p.has(tokens) && tokens.WhyIncomparable(p.base, p.head) == "" {
		c.Tools = diffTools(p.base.Tools.Items, p.head.Tools.Items)
		c.Refused = newlyRejected(p)
	}
	return c
}

// isAdvisory reports whether a metric is only shown, and cannot affect the verdict.
func (j comparer) isAdvisory(m metric.Metric) bool {
	dependsOnMachine := m.DependsOnMachine || m.Samples != nil && !m.Portable
	return m.Unsteady || dependsOnMachine && !j.Paired && !j.GateUnpaired
}

// whyNotCompared explains why a metric cannot be compared. It returns "" if the metric can be compared, or does not need to be.
func (j comparer) whyNotCompared(p pair, m metric.Metric) string {
	if !p.has(m) {
		if (p.requires(m) || p.isComparedIn(m) && p.cause(m) != "") && m.Limit != "" && !j.isAdvisory(m) {
			return p.whyMissing(m)
		}
		return ""
	}
	if m.WhyIncomparable != nil {
		if reason := m.WhyIncomparable(p.base, p.head); reason != "" {
			return reason
		}
	}
	if m.Samples != nil && !p.hasSamples(m) && !j.isAdvisory(m) {
		return "one side was saved without its samples; measure it again"
	}
	return ""
}

func (j comparer) limit(m metric.Metric) *float64 {
	if m.Limit == "" {
		return nil
	}
	if given, ok := j.Limits[m.Limit]; ok {
		return &given
	}
	return &m.DefaultLimit
}

func (j comparer) alpha(m metric.Metric) float64 {
	alpha := cmp.Or(j.Alpha, j.alphas[m.Measurement], significance)
	if j.BothWays {
		return alpha / 2
	}
	return alpha
}

func (j comparer) change(p pair, m metric.Metric) record.Change {
	base, head := *m.Value(p.base), *m.Value(p.head)
	if m.Samples == nil {
		change := counted(p, m, j.limit(m))
		change.Advisory = j.isAdvisory(m)
		return change
	}
	if !p.hasSamples(m) {
		return exact(base, head, nil)
	}
	r := rule{
		base:           base,
		head:           head,
		alpha:          j.alpha(m),
		limitPercent:   *j.limit(m),
		floor:          m.Floor(p.base),
		inBursts:       m.InBursts,
		higherIsBetter: m.HigherIsBetter,
	}
	compare, samples := r.unpaired, m.Samples
	if j.Paired {
		compare = r.paired
	}
	if j.Paired && m.Steadier != nil && m.IsSteadierFair(p.base, p.head) {
		samples = m.Steadier
	}
	change, decided := compare(samples(p.base), samples(p.head))
	change.Advisory = j.isAdvisory(m)
	if change.Verdict == record.Regression || change.Verdict == record.Improvement {
		j.changed[m.Measurement] = true
	}
	if !decided {
		j.open[m.Measurement] = true
	}
	return change
}
