package gate

import (
	"cmp"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/metric"
)

// growth returns the change from base to head in percent, or nil for growth from zero.
func growth(base, head float64) *float64 {
	if base == 0 && head > 0 {
		return nil
	}
	return new(100 * (head - base) / max(base, tiny))
}

// exact compares two counts. Without a threshold, a change is never a regression.
func exact(base, head float64, limitPercent *float64) record.Change {
	change := record.Change{Base: base, Head: head, Percent: growth(base, head), LimitPercent: limitPercent}
	switch {
	case head == base:
		change.Verdict = record.NoChange
	case limitPercent == nil:
		change.Verdict = record.Changed
	case head < base:
		change.Verdict = record.Improvement
	case 100*(head-base) > *limitPercent*base+tiny:
		change.Verdict = record.Regression
	default:
		change.Verdict = record.WithinLimit
	}
	return change
}

// counted compares a count that may vary between launches or rounds, such as the tokens of a result that contains ids.
func counted(p pair, m metric.Metric, limitPercent *float64) record.Change {
	change := exact(*m.Value(p.base), *m.Value(p.head), limitPercent)
	if m.Range != nil && isChance(m, p.base, p.head) && isChance(m, p.head, p.base) {
		change.Verdict = record.NoChange
	}
	if m.Overrule != nil && change.Verdict != record.NoChange {
		change.Verdict = cmp.Or(m.Overrule(p.base, p.head), change.Verdict)
	}
	if m.Worst == nil || limitPercent == nil || change.Verdict == record.Regression {
		return change
	}
	worstCase := exact(max(change.Base, m.Worst(p.base)), max(change.Head, m.Worst(p.head)), new(farBeyond(*limitPercent)))
	if worstCase.Verdict == record.Regression && (m.Range == nil || worstCase.Head > chanceCeiling(m, p.base)) {
		change.Verdict = record.InDoubt
	}
	return change
}

// chanceCeiling returns how high a target's count could be by chance: its maximum plus the width of its range.
func chanceCeiling(m metric.Metric, t *record.Target) float64 {
	least, most := m.Range(t)
	return most + (most - least)
}

// isChance reports whether the smaller side's own variation explains the larger side's count. The larger side's variation is
// ignored, or a server could hide any growth by varying more.
func isChance(m metric.Metric, smaller, larger *record.Target) bool {
	_, smallerMax := m.Range(smaller)
	largerMin, _ := m.Range(larger)
	return largerMin <= smallerMax && *m.Value(larger) <= chanceCeiling(m, smaller)
}
