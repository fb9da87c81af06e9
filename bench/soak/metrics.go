package soak

import (
	"cmp"
	"math"
	"slices"

	"fmt"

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
	Limit:        metric.Slowdown,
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

func leakOfCalls(t *record.Target) record.SoakFinding {
	if i := slices.IndexFunc(t.Soak.Findings, hasID(leakCall)); i >= 0 {
		return t.Soak.Findings[i]
	}
	return record.SoakFinding{}
}

// unlessItLeaks lets only a leak count. Any other growth is a cache's or a compiler's, and so is a rate that base came near.
func unlessItLeaks(base, head *record.Target) string {
	before, after := keptByCalls(base), keptByCalls(head)
	larger := after
	if before.Bytes > after.Bytes {
		larger = before
	}
	switch {
	case !larger.IsLeak || math.Abs(after.Bytes-before.Bytes) < max(leastInAHeap, min(after.Bytes, before.Bytes)/2):
		return record.NoChange
	case leakOfCalls(head).Allowed:
		return record.Changed
	}
	return ""
}

// unconfirmedGrowth describes steady growth of head's memory that base does not have, and that is not yet too large to be garbage.
// A worker thread's heap, or a runtime whose heap mcpfine cannot read, shows a leak only in this way.
func unconfirmedGrowth(base, head *record.Target) string {
	const leastRate, leastTotal, timesBase = 1e3, 4e6, 4
	before, after := base.Soak.Repetitions[0], head.Soak.Repetitions[0]
	if before.Allocated == nil || after.Allocated == nil || after.Telling().IsLeak || leakOfCalls(head).Allowed {
		return ""
	}
	outsideHeap, inEverySpan := after.Allocated.Bytes, after.Allocated.IntervalBytes[0] > 0
	if after.Heap != nil {
		outsideHeap -= 2 * after.Heap.Bytes
	}
	if !inEverySpan || outsideHeap < max(leastRate, timesBase*before.Allocated.Bytes) || outsideHeap*float64(after.Count) < leastTotal {
		return ""
	}
	return fmt.Sprintf("head's memory grew by %s per call and base's by %s, but the run was too short to tell a leak from garbage; "+
		"run mcpfine soak on head", show.Bytes(int64(after.Allocated.Bytes)), show.Bytes(int64(before.Allocated.Bytes)))
}

func markOld(base, head *record.Target) {
	for i, f := range cmp.Or(head.Soak, &record.Soak{}).Findings {
		head.Soak.Findings[i].Old = base.Soak != nil && slices.ContainsFunc(base.Soak.Findings, hasID(f.ID))
	}
}
