package why

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/why/internal/trace"
)

// typical averages the middle half of the launches by total time. It uses means because the medians of the parts would not add up.
func typical(launches []*trace.Launch) map[trace.Bucket]float64 {
	slices.SortFunc(launches, func(a, b *trace.Launch) int { return cmp.Compare(a.TotalMS, b.TotalMS) })
	middle := launches[len(launches)/4 : len(launches)-len(launches)/4]
	buckets := map[trace.Bucket]float64{}
	for _, launch := range middle {
		for bucket, ms := range launch.Buckets {
			buckets[bucket] += ms / float64(len(middle))
		}
	}
	return buckets
}

// fit scales the buckets so that they sum to the unprofiled startup time. It first shrinks the work that the profiler slows down, by
// no more than profiler overhead can explain. It treats the remaining difference as noise, and spreads it over all work. Waiting is
// scaled only as a last resort, because a profiler does not make a wait longer.
func fit(buckets map[trace.Bucket]float64, totalMS float64) map[trace.Bucket]float64 {
	const minFactor = 0.6
	fitted := maps.Clone(buckets)
	scale := func(chosen func(trace.Bucket) bool, least, most float64) {
		var inside, outside float64
		for bucket, ms := range fitted {
			if chosen(bucket) {
				inside += ms
			} else {
				outside += ms
			}
		}
		for bucket := range fitted {
			if chosen(bucket) && inside > 0 {
				fitted[bucket] *= max(least, min(most, (totalMS-outside)/inside))
			}
		}
	}
	scale(func(bucket trace.Bucket) bool { return bucket.Slowed }, minFactor, 1)
	scale(func(bucket trace.Bucket) bool { return bucket.Kind != record.PartWaiting }, minFactor, 1/minFactor)
	scale(func(trace.Bucket) bool { return true }, 0, math.Inf(1))
	return fitted
}

// inOrder sorts the buckets from longest to shortest, so that sums and ties are deterministic.
func inOrder(buckets map[trace.Bucket]float64) []trace.Bucket {
	return slices.SortedFunc(maps.Keys(buckets), func(a, b trace.Bucket) int {
		return cmp.Or(cmp.Compare(buckets[b], buckets[a]), strings.Compare(a.File, b.File), strings.Compare(a.Name, b.Name))
	})
}

// parts sums the buckets into the record's parts, longest first.
func parts(traced *trace.Server, buckets map[trace.Bucket]float64) (all []record.StartPart) {
	index := map[trace.Part]int{}
	partOf := func(p trace.Part) *record.StartPart {
		if _, known := index[p]; !known {
			index[p], all = len(all), append(all, record.StartPart{Name: p.Name, Kind: p.Kind})
		}
		return &all[index[p]]
	}
	for _, bucket := range inOrder(buckets) {
		part, ms := partOf(bucket.Part), buckets[bucket]
		part.MS += ms
		switch bucket.Step {
		case trace.Finding:
			part.FindingMS += ms
		case trace.Reading:
			part.ReadingMS += ms
		case trace.Compiling:
			part.CompilingMS += ms
		}
	}
	for _, byCall := range []bool{false, true} {
		for _, bucket := range inOrder(buckets) {
			if part := partOf(bucket.Part); part.Via == "" && byCall == (bucket.Place != "") {
				part.Via = via(traced, bucket)
			}
		}
	}
	for _, file := range slices.Concat(traced.Files(), traced.BundledFiles()) {
		if i, timed := index[traced.Owner(file)]; timed {
			all[i].Files++
		}
	}
	slices.SortStableFunc(all, func(a, b record.StartPart) int { return cmp.Compare(b.MS, a.MS) })
	return all
}

// via returns the imports or the call that led to a bucket. A part shows the chain of its longest import, or else of its longest call.
func via(traced *trace.Server, bucket trace.Bucket) string {
	switch {
	case bucket.Kind == record.PartWaiting:
		return bucket.Place
	case bucket.Kind == record.PartPackage && bucket.Place != "":
		return bucket.Place + " > " + bucket.Name
	case bucket.Kind == record.PartPackage || bucket.Kind == record.PartOwn:
		return traced.Via(bucket.File)
	}
	return ""
}

func loadedPackages(traced *trace.Server) (packages, files int) {
	names := map[string]bool{}
	for _, file := range traced.Files() {
		if owner := traced.Owner(file); owner.Kind == record.PartPackage {
			names[owner.Name] = true
			files++
		}
	}
	return len(names), files
}

// flame builds the flame graph of a startup, nested by import chain.
func flame(traced *trace.Server, buckets map[trace.Bucket]float64) []record.Frame {
	graph := &trace.FlameGraph{}
	for _, bucket := range inOrder(buckets) {
		graph.Add(traced.Frames(bucket), buckets[bucket])
	}
	frames := graph.Frames()
	rank := func(frame record.Frame) int { return slices.Index(record.PartKinds(), frame.Kind) }
	slices.SortStableFunc(frames, func(a, b record.Frame) int { return rank(a) - rank(b) })
	return frames
}
