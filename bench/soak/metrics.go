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
	Label:       "memory retained per call",
	Plain:       "memory kept for each call",
	Unit:        metric.Bytes,
	Measurement: bench.MeasureRetained,
	Value: func(t *record.Target) *float64 {
		if retained := retainedPerCall(t); retained != nil {
			return &retained.Bytes
		}
		return nil
	},
	Range: func(t *record.Target) (float64, float64) {
		return retainedPerCall(t).IntervalBytes[0], retainedPerCall(t).IntervalBytes[1]
	},
	Limit:           metric.MemoryGrowth,
	DefaultLimit:    25,
	Overrule:        ignoreUnlessLeak,
	WhyIncomparable: unconfirmedGrowth,
	Blame: func(_, head *record.Target) string {
		if leak := leakOfCalls(head); leak.Holder != "" {
			return "the memory is retained by " + leak.Holder
		}
		return ""
	},
}}

func retainedPerCall(t *record.Target) *record.Kept {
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

// differ reports whether two rates are further apart than two runs of the same build would be.
func differ(before, after *record.Kept) bool {
	return math.Abs(after.Bytes-before.Bytes) >= max(minHeapRate, min(after.Bytes, before.Bytes)/2)
}

// ignoreUnlessLeak counts a difference as a change only if it is a leak. Any other growth comes from a cache or a JIT compiler.
func ignoreUnlessLeak(base, head *record.Target) string {
	before, after := retainedPerCall(base), retainedPerCall(head)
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

// unconfirmedGrowth describes steady memory growth in head that base does not have, but that could still be a cache or garbage.
// If mcpfine cannot read a runtime's heap, this may be the only sign of a leak.
func unconfirmedGrowth(base, head *record.Target) string {
	const minRate, minTotal, timesBase = 1e3, 4e6, 4
	before, after := base.Soak.Repetitions[0], head.Soak.Repetitions[0]
	if before.Allocated == nil || after.Allocated == nil || after.Telling().IsLeak || leakOfCalls(head).Allowed {
		return ""
	}
	if retained := after.Telling(); retained.IsUndecided && retained.Bytes > before.Telling().Bytes && differ(before.Telling(), retained) {
		return strings.TrimSuffix(leakOfCalls(head).Message, ".")
	}
	outsideHeap, inEverySpan := after.Allocated.Bytes, after.Allocated.IntervalBytes[0] > 0
	if after.Heap != nil {
		outsideHeap -= 2 * after.Heap.IntervalBytes[1] // unlike Heap.Bytes, this includes cache growth
	}
	if !inEverySpan || outsideHeap < max(minRate, timesBase*before.Allocated.Bytes) || outsideHeap*float64(after.Count) < minTotal {
		return ""
	}
	return fmt.Sprintf("memory grew by %s per call in head and by %s in base, but the run was too short to distinguish a leak from "+
		"uncollected garbage; run mcpfine soak on head",
		show.Bytes(int64(after.Allocated.Bytes)), show.Bytes(int64(before.Allocated.Bytes)))
}

// markOld marks head's findings that base also has. Inconclusive growth in head is old if base leaks or is inconclusive too.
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
