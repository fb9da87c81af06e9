// Package gate judges a run: head against base, each budget, and from all that the run's one verdict.
package gate

import (
	"cmp"

	"github.com/mcpfine/mcpfine/bench/measurements"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/metric"
)

// significance is the one-sided error rate of the whole gate. False alarms are rarer still, since a
// change must also be over its limit.
const significance = 0.024

// Options say how two sides are compared.
type Options struct {
	// Limits are percentages that stand in for the metrics' own.
	Limits map[metric.Limit]float64
	// Paired is true when both sides were measured in the same rounds.
	Paired bool
	// GateUnpaired lets unpaired timings fail the gate.
	GateUnpaired bool
	// Looks says how often each measurement's rounds may be judged on the way. It names all that are
	// planned, since those that are still to come need their share of the error rate.
	Looks map[string]int
	// BothWays halves each test's error rate, where an improvement is a finding too. Alpha, if set, is that rate outright.
	BothWays bool
	Alpha    float64
}

// Result is the comparisons, and the measurements for which more rounds could change a verdict.
type Result struct {
	Comparisons []record.Comparison
	Open        map[string]bool
}

// Compare judges each head target against its base.
func Compare(base, head []*record.Target, options Options) Result {
	pairs := match(base, head)
	if len(pairs) == 0 {
		return Result{Comparisons: []record.Comparison{{Name: "all targets", Problem: "neither side has a measured target"}}}
	}
	return compareAll(pairs, options, pair.problem)
}

// ComparePairs is Compare for targets that are matched already, each as base and head, and that have no Flaw.
func ComparePairs(matched [][2]*record.Target, options Options) Result {
	var pairs []pair
	for _, two := range matched {
		pairs = append(pairs, pair{two[0], two[1]})
	}
	return compareAll(pairs, options, func(pair) string { return "" })
}

func compareAll(pairs []pair, options Options, problem func(pair) string) Result {
	j := judge{Options: options, alphas: shareErrorRate(pairs, options.Looks), open: map[string]bool{}}
	var comparisons []record.Comparison
	for _, p := range pairs {
		comparisons = append(comparisons, j.compare(p, problem(p)))
	}
	return Result{Comparisons: comparisons, Open: j.open}
}

// shareErrorRate gives each test of a measurement its part of the significance, which is divided equally
// among the measurements, then among a measurement's looks, and then among its tests.
func shareErrorRate(pairs []pair, looks map[string]int) (alphas map[string]float64) {
	tests := map[string]int{}
	for measurement := range looks {
		tests[measurement] = 0
	}
	for _, p := range pairs {
		for _, m := range measurements.Metrics.Of(cmp.Or(p.head, p.base)) {
			if isTested(m) && (p.owes(m) || p.has(m)) {
				tests[m.Measurement]++
			}
		}
	}
	alphas = map[string]float64{}
	for measurement, count := range tests {
		alphas[measurement] = significance / float64(len(tests)*max(1, looks[measurement])*max(1, count))
	}
	return alphas
}

type judge struct {
	Options
	alphas map[string]float64
	open   map[string]bool
}

func (j judge) compare(p pair, problem string) record.Comparison {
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
		reason := j.whyNotJudged(p, m)
		switch {
		case reason != "":
			isAdvisory := j.isAdvisory(m) || m.Limit == "" || !p.has(m) && !p.owes(m)
			c.Unjudged = append(c.Unjudged, record.Unjudged{Metric: m.Name, Reason: reason, Advisory: isAdvisory})
		case p.has(m):
			change := j.change(p, m)
			change.Metric = m.Name
			c.Changes = append(c.Changes, change)
		}
	}
	if tokens := measurements.Metrics.Named(record.MetricTokens); p.has(tokens) && tokens.Unlike(p.base, p.head) == "" {
		c.Tools = diffTools(p.base.Tools.Items, p.head.Tools.Items)
		c.Refused = newlyRefused(p)
	}
	return c
}

// isAdvisory is true of a metric that is shown, and decides nothing.
func (j judge) isAdvisory(m metric.Metric) bool {
	dependsOnMachine := m.OfMachine || m.Samples != nil && !m.Portable
	return m.Unsteady || dependsOnMachine && !j.Paired && !j.GateUnpaired
}

// whyNotJudged is empty if the pair can be judged in a metric, or need not be.
func (j judge) whyNotJudged(p pair, m metric.Metric) string {
	if !p.has(m) {
		if (p.owes(m) || p.isComparedIn(m) && p.cause(m) != "") && m.Limit != "" && !j.isAdvisory(m) {
			return p.lack(m)
		}
		return ""
	}
	if m.Unlike != nil {
		if reason := m.Unlike(p.base, p.head); reason != "" {
			return reason
		}
	}
	if m.Samples != nil && !p.hasSamples(m) && !j.isAdvisory(m) {
		return "a side was saved without its samples; measure it again"
	}
	return ""
}

func (j judge) limit(m metric.Metric) *float64 {
	if m.Limit == "" {
		return nil
	}
	if given, ok := j.Limits[m.Limit]; ok {
		return &given
	}
	return &m.DefaultLimit
}

func (j judge) alpha(m metric.Metric) float64 {
	alpha := cmp.Or(j.Alpha, j.alphas[m.Measurement], significance)
	if j.BothWays {
		return alpha / 2
	}
	return alpha
}

func (j judge) change(p pair, m metric.Metric) record.Change {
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
	judged := r.unpaired
	if j.Paired {
		judged = r.paired
	}
	change, settled := judged(m.Samples(p.base), m.Samples(p.head))
	change.Advisory = j.isAdvisory(m)
	if !settled {
		j.open[m.Measurement] = true
	}
	return change
}
