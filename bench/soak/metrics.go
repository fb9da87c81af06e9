package soak

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/metric"
	"github.com/mcpfine/mcpfine/internal/show"
)

var metrics = []metric.Metric{{
	Name:        record.MetricKept,
	Label:       "memory kept for each call",
	Unit:        metric.Bytes,
	Measurement: bench.MeasureKept,
	Value: func(t *record.Target) *float64 {
		if kept := keptByCalls(t); kept != nil {
			return &kept.Bytes
		}
		return nil
	},
	Range: func(t *record.Target) (float64, float64) {
		return keptByCalls(t).IntervalBytes[0], keptByCalls(t).IntervalBytes[1]
	},
	Limit:        metric.MemoryGrowth,
	DefaultLimit: 25,
	Overrule:     unlessItLeaks,
	Unlike:       unconfirmedGrowth,
	Blame: func(_, head *record.Target) string {
		if leak := leakOfCalls(head); leak.Holder != "" {
			return leak.Holder + " holds it"
		}
		return ""
	},
}}

func keptByCalls(t *record.Target) *record.Kept {
	if t.Soak == nil || len(t.Soak.Repetitions) == 0 || t.Soak.Repetitions[0].Of != record.OfCall {
		return nil
	}
	return t.Soak.Repetitions[0].Telling()
}

// leakOfCalls returns the finding about memory per call, even if it is inconclusive.
func leakOfCalls(t *record.Target) record.SoakFinding {
	found := slices.Concat(t.Soak.Findings, t.Soak.Inconclusive)
	if i := slices.IndexFunc(found, hasID(leakCall)); i >= 0 {
		return found[i]
	}
	return record.SoakFinding{}
}

// differ is true if two rates are further apart than the runs of one build are.
func differ(before, after *record.Kept) bool {
	return math.Abs(after.Bytes-before.Bytes) >= max(leastInAHeap, min(after.Bytes, before.Bytes)/2)
}

// unlessItLeaks lets only a leak count as a change. Any other growth belongs to a cache or a compiler.
func unlessItLeaks(base, head *record.Target) string {
	before, after := keptByCalls(base), keptByCalls(head)
	larger := after
	if before.Bytes > after.Bytes {
		larger = before
	}
	switch {
	case !larger.IsLeak || !differ(before, after):
		return record.NoChange
	case leakOfCalls(head).Allowed:
		return record.Changed
	}
	return ""
}

// unconfirmedGrowth describes steady growth of head's memory that base does not have, and that could still be a cache or garbage.
// A runtime whose heap mcpfine cannot read may show a leak only in this way.
func unconfirmedGrowth(base, head *record.Target) string {
	const leastRate, leastTotal, timesBase = 1e3, 4e6, 4
	before, after := base.Soak.Repetitions[0], head.Soak.Repetitions[0]
	if before.Allocated == nil || after.Allocated == nil || after.Telling().IsLeak || leakOfCalls(head).Allowed {
		return ""
	}
	if kept := after.Telling(); kept.IsUndecided && kept.Bytes > before.Telling().Bytes && differ(before.Telling(), kept) {
		return strings.TrimSuffix(leakOfCalls(head).Message, ".")
	}
	outsideHeap, inEverySpan := after.Allocated.Bytes, after.Allocated.IntervalBytes[0] > 0
	if after.Heap != nil {
		outsideHeap -= 2 * after.Heap.IntervalBytes[1] // unlike Heap.Bytes, this includes what a cache took
	}
	if !inEverySpan || outsideHeap < max(leastRate, timesBase*before.Allocated.Bytes) || outsideHeap*float64(after.Count) < leastTotal {
		return ""
	}
	return fmt.Sprintf("head's memory grew by %s per call and base's by %s, but the run was too short to tell a leak from garbage; "+
		"run mcpfine soak on head", show.Bytes(int64(after.Allocated.Bytes)), show.Bytes(int64(before.Allocated.Bytes)))
}

// markOld marks the faults that base has too. Growth in head that is inconclusive is old if base grows in the same way.
func markOld(base, head *record.Target) {
	if base.Soak == nil || head.Soak == nil {
		return
	}
	for i, f := range head.Soak.Findings {
		head.Soak.Findings[i].Old = slices.ContainsFunc(base.Soak.Findings, hasID(f.ID))
	}
	for i, f := range head.Soak.Inconclusive {
		head.Soak.Inconclusive[i].Old = slices.ContainsFunc(slices.Concat(base.Soak.Findings, base.Soak.Inconclusive), hasID(f.ID))
	}
}
