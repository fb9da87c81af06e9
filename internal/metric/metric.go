// Package metric describes the values that can be compared or given a budget. Each measurement lists its own metrics. The gate,
// the flags, the suite file and the report are all driven by those lists.
package metric

import (
	"cmp"
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/stat"
)

// Metric is one measured value of a target, such as startup time.
type Metric struct {
	// Name is the metric's key in the record, and Label is its display name.
	Name, Label string
	// Plain, if set, replaces the label in machine-readable files. It must not change, because trackers identify a series by it.
	Plain string
	Unit  Unit
	// Measurement is the measurement that produces the metric. AskedAs is its name in Target.Asked, if that is different.
	Measurement, AskedAs string
	// Value returns the value for the whole run, or nil if it was not measured.
	Value func(*record.Target) *float64
	// Samples returns the value of each round. It is set only for a noisy metric.
	Samples func(*record.Target) stat.Series
	// Steadier, if set, returns the same samples with less noise. A paired comparison uses them if IsSteadierFair.
	Steadier       func(*record.Target) stat.Series
	IsSteadierFair func(base, head *record.Target) bool
	// Range, if set, returns the minimum and maximum of a count that can vary between rounds.
	Range func(*record.Target) (least, most float64)
	// InBursts marks a metric in which a regression shows in only some rounds, as with rare slow or failed calls.
	InBursts       bool
	HigherIsBetter bool
	// Portable marks a noisy metric that does not depend on the machine, so a comparison with a saved run can fail on it.
	Portable bool
	// DependsOnMachine marks a metric without samples that depends on the machine, so a comparison with a saved run only shows it.
	DependsOnMachine bool
	// Unsteady marks a metric that depends on the network, and never affects the verdict of a comparison.
	Unsteady bool

	// Limit names the flag that sets the metric's threshold, and DefaultLimit is the default threshold in percent.
	// A metric with no Limit is shown, but never fails a comparison.
	Limit        Limit
	DefaultLimit float64
	// Floor returns the smallest change that can be a regression, in the metric's unit. A percentage of a tiny value would be noise.
	Floor func(base *record.Target) float64
	// Overrule, if set, can replace the verdict for a metric without samples that changed. It returns "" to keep the verdict.
	Overrule func(base, head *record.Target) string
	// Compared, if set, reports whether the metric applies to a pair of targets. Either target may have no value.
	Compared func(base, head *record.Target) bool
	// WhyIncomparable, if set, explains why the values of two targets are not comparable, and what to do. It returns "" if they are
	// comparable.
	WhyIncomparable func(base, head *record.Target) string

	// Budget is the metric's key in a suite file. Its flag is --max- followed by the key, and BudgetHelp is the flag's help text.
	Budget, BudgetHelp string
	// UnderBudgetOf names another metric whose budget also applies to this one.
	UnderBudgetOf string
	// Worst, if set, returns the worst case of a value that varies, which must also meet the budget. WorstIs describes that case.
	Worst      func(*record.Target) float64
	WorstLabel string
	// Partial reports whether the worst samples are missing, so that the value may be too low.
	Partial func(*record.Target) bool
	// Blame, if set, names the part of the value that grew most from base to head. If base is nil, it names the largest part.
	Blame func(base, head *record.Target) string
	// Over returns the tools that exceed a budget, for a metric whose budget applies to each tool.
	Over func(t *record.Target, limit float64) []string
}

// PlainLabel returns the metric's name in CSV files and in exports to other benchmark trackers.
func (m Metric) PlainLabel() string { return cmp.Or(m.Plain, m.Label) }

// IsAskedOf reports whether the plan included this metric for the target.
func (m Metric) IsAskedOf(t *record.Target) bool { return slices.Contains(t.Asked, m.askedName()) }

// IsNamedFor reports whether the user asked for this metric explicitly, and did not just get it by default.
func (m Metric) IsNamedFor(t *record.Target) bool {
	return m.IsAskedOf(t) && !slices.Contains(t.Defaults, m.askedName())
}

// WhyUnobservable returns the reason why mcpfine could not measure this metric for the target, or "" if none was recorded.
func (m Metric) WhyUnobservable(t *record.Target) string { return t.Unobservable[m.askedName()] }

func (m Metric) askedName() string { return cmp.Or(m.AskedAs, m.Measurement) }

// Limit is the name of a flag that sets a threshold.
type Limit string

// The threshold flags.
const (
	Slowdown      Limit = "max-slowdown"
	MemoryGrowth  Limit = "max-memory-growth"
	TokenGrowth   Limit = "max-token-growth"
	SizeGrowth    Limit = "max-size-growth"
	RequestGrowth Limit = "max-request-growth"
	ErrorGrowth   Limit = "max-error-growth"
)
