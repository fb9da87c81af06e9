package gate

import (
	"cmp"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/metric"
)

// growth is a percentage, or nil for a growth from zero.
func growth(base, head float64) *float64 {
	if base == 0 && head > 0 {
		return nil
	}
	return new(100 * (head - base) / max(base, tiny))
}

// exact judges a count. With no limit it is never a regression.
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

// counted judges a count that may differ between launches or rounds, as one with ids in it does.
func counted(p pair, m metric.Metric, limitPercent *float64) record.Change {
	change := exact(*m.Value(p.base), *m.Value(p.head), limitPercent)
	if m.Range != nil && isLuck(m, p.base, p.head) && isLuck(m, p.head, p.base) {
		change.Verdict = record.NoChange
	}
	if m.Overrule != nil && change.Verdict != record.NoChange {
		change.Verdict = cmp.Or(m.Overrule(p.base, p.head), change.Verdict)
	}
	if m.Worst == nil || limitPercent == nil || change.Verdict == record.Regression {
		return change
	}
	worstCase := exact(max(change.Base, m.Worst(p.base)), max(change.Head, m.Worst(p.head)), new(farBeyond(*limitPercent)))
	if worstCase.Verdict == record.Regression && (m.Range == nil || worstCase.Head > reach(m, p.base)) {
		change.Verdict = record.InDoubt
	}
	return change
}

// reach is how high a target's count may come out by chance: beyond its most by as much as it varies.
func reach(m metric.Metric, t *record.Target) float64 {
	least, most := m.Range(t)
	return most + (most - least)
}

// isLuck reports whether the lighter side's own variation explains the heavier's count. The heavier's does not count,
// or a side could hide any growth by varying more.
func isLuck(m metric.Metric, lighter, heavier *record.Target) bool {
	_, lighterMost := m.Range(lighter)
	heavierLeast, _ := m.Range(heavier)
	return heavierLeast <= lighterMost && *m.Value(heavier) <= reach(m, lighter)
}
