// Package metric describes a figure that can be compared or given a budget. Each measurement lists its own, and the gate,
// the flags, the suite file and the report all work from those.
package metric

import (
	"cmp"
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/stat"
)

// Metric is one figure of a target.
type Metric struct {
	// Name is its key in the record, and Label its name for people.
	Name, Label string
	// Plain stands for the label in the files that scripts read, if set.
	Plain string
	Unit  Unit
	// Measurement is what must be measured to have it. AskedAs is its word in Target.Asked, if that is another.
	Measurement, AskedAs string
	// Value is the figure for the whole run, or nil if it was not measured.
	Value func(*record.Target) *float64
	// Samples, which only a noisy metric has, gives the value of each round.
	Samples func(*record.Target) stat.Series
	// Range, if set, gives the least and the most of a count that can differ between rounds.
	Range func(*record.Target) (least, most float64)
	// InBursts marks a metric that a change moves in some rounds only, as rare slow or failed calls do.
	InBursts       bool
	HigherIsBetter bool
	// Portable is true of a noisy metric that does not depend on the machine, so that a saved run may gate it.
	Portable bool
	// OfMachine is true of a figure without samples that depends on the machine, so that a saved run may not gate it.
	OfMachine bool
	// Unsteady is true of one that depends on the network, and never decides a gate.
	Unsteady bool

	// Limit names the option that says how much it may worsen, and DefaultLimit is the percentage without
	// that option. A metric with no Limit is shown and never gated.
	Limit        Limit
	DefaultLimit float64
	// Floor is the least change that counts, in the metric's unit, where a share of very little would be noise.
	Floor func(base *record.Target) float64
	// Overrule, if set, may give another verdict to a figure without samples that differs. It is empty to leave that as it is.
	Overrule func(base, head *record.Target) string
	// Compared, if set, says whether a pair of targets has this comparison at all. Either may lack the figure.
	Compared func(base, head *record.Target) bool
	// Unlike, if set, says why the figures of two targets are not of the same thing, and what to do. It is empty if they are.
	Unlike func(base, head *record.Target) string

	// Budget is its key in a suite file. The flag is --max- and the key, and BudgetHelp its help.
	Budget, BudgetHelp string
	// UnderBudgetOf names the metric whose budget holds for this one too.
	UnderBudgetOf string
	// Worst, if set, is what a budget holds where the figure varies, and WorstIs says what that is.
	Worst   func(*record.Target) float64
	WorstIs string
	// Partial is true if the worst samples are missing, so that the figure may read low.
	Partial func(*record.Target) bool
	// Blame, if set, names the part of a figure that grew most from base to head. Without a base, it names the largest.
	Blame func(base, head *record.Target) string
	// Over names the tools that are over a budget, for a metric that holds for each.
	Over func(t *record.Target, limit float64) []string
}

// PlainLabel is its name in CSV, and in the series of another tool's history.
func (m Metric) PlainLabel() string { return cmp.Or(m.Plain, m.Label) }

// IsAskedOf reports whether the target was to have this figure.
func (m Metric) IsAskedOf(t *record.Target) bool { return slices.Contains(t.Asked, m.word()) }

// IsNamedFor reports whether the user asked for this figure, and did not just get it by default.
func (m Metric) IsNamedFor(t *record.Target) bool {
	return m.IsAskedOf(t) && !slices.Contains(t.Defaults, m.word())
}

// WhyUnobservable says why mcpfine could not see this figure of the target. It is empty if no reason was recorded.
func (m Metric) WhyUnobservable(t *record.Target) string { return t.Unobservable[m.word()] }

func (m Metric) word() string { return cmp.Or(m.AskedAs, m.Measurement) }

// Limit is one of the options that bound a change.
type Limit string

// The limits, by their flags.
const (
	Slowdown     Limit = "max-slowdown"
	MemoryGrowth Limit = "max-memory-growth"
	TokenGrowth  Limit = "max-token-growth"
	SizeGrowth   Limit = "max-size-growth"
	ErrorGrowth  Limit = "max-error-growth"
)
