package soak

import (
	"cmp"
	"math"
	"slices"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/metric"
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

func markOld(base, head *record.Target) {
	for i, f := range cmp.Or(head.Soak, &record.Soak{}).Findings {
		head.Soak.Findings[i].Old = base.Soak != nil && slices.ContainsFunc(base.Soak.Findings, hasID(f.ID))
	}
}
