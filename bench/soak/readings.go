package soak

import (
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
)

// reading is the history of one quantity during a repetition, with the rule that evaluates it. The curve ends at the pause.
type reading struct {
	curve
	growth
	rule
	// later contains the value at the end of the pause, followed by the values during the retest.
	later []float64
}

// grows reports whether there is steady growth, which may still be a cache.
func (r *reading) grows() bool { return r != nil && r.isSteady(r.growth) }

// hasLeveledOff reports whether there was large growth that had nearly stopped by the last span.
func (r *reading) hasLeveledOff() bool {
	return r.total() >= r.minTotal && r.gains[spans-1] < r.total()/spans/4
}

// gained returns the total growth before the pause, extrapolated from the rate after the warm-up.
func (r *reading) gained() float64 { return r.lastingRate() * r.end() }

// released returns how much the value fell during the pause.
func (r *reading) released() float64 {
	if len(r.later) == 0 {
		return 0
	}
	return r.usage[len(r.usage)-1] - r.later[0]
}

// overPeak returns how far the last value of the retest is above the peak before the pause.
func (r *reading) overPeak() float64 { return r.later[len(r.later)-1] - slices.Max(r.usage) }

// peakMargin returns the largest overPeak that does not indicate a leak.
func (r *reading) peakMargin() float64 { return max(r.gained()/4, r.minTotal) }

func (r *reading) exceedsPeak() bool {
	return r.grows() && len(r.later) > 1 && r.overPeak() > r.peakMargin()
}

// read extracts one quantity from the samples. It returns nil if there are too few samples, or if any sample lacks the quantity.
func (r *repetition) read(figure func(record.SoakSample) *float64, by rule) *reading {
	by.cycle = r.cycle
	read := &reading{rule: by}
	for i, sample := range r.Samples {
		switch usage := figure(sample); {
		case usage == nil:
			return nil
		case r.beforePause > 0 && i >= r.beforePause:
			read.later = append(read.later, *usage)
		default:
			read.counts, read.usage = append(read.counts, float64(sample.Count)), append(read.usage, *usage)
		}
	}
	if len(read.counts) < minSamples {
		return nil
	}
	read.growth = read.curve.growth()
	return read
}

func number[N int | int64](n *N) *float64 {
	if n == nil {
		return nil
	}
	return new(float64(*n))
}

// minHeapRate is the smallest leak that is reported, in bytes per call. V8 itself retains 5 to 12 bytes per call as it warms up.
// minHeapGrowth is the smallest total growth that is reported, in bytes.
const minHeapRate, minHeapGrowth = 32, 256e3

func (r *repetition) heap() *reading {
	return r.read(func(s record.SoakSample) *float64 { return number(s.HeapBytes) }, rule{minRate: minHeapRate, minTotal: minHeapGrowth})
}

// certainGrowth is the growth in bytes above which a leak needs no confirmation.
const certainGrowth = 8e6

// allocated returns the reading of process memory as the OS sees it, which includes garbage.
func (r *repetition) allocated() *reading {
	const arena = 1 << 20
	slack := max(certainGrowth, r.meter.garbageAllowed(float64(r.Samples[0].AllocatedBytes)))
	return r.read(func(s record.SoakSample) *float64 { return number(&s.AllocatedBytes) },
		rule{minRate: minHeapRate, minTotal: slack, step: arena})
}

func (r *repetition) descriptors() *reading {
	return r.read(func(s record.SoakSample) *float64 { return number(s.Descriptors) }, rule{minTotal: 6, step: 1})
}

func (r *repetition) processes() *reading {
	return r.read(func(s record.SoakSample) *float64 { return number(&s.Processes) }, rule{minTotal: 4, step: 1})
}

// accumulates reports whether file descriptors or processes leak. They may legitimately stay open for a while, so most of them must
// have outlasted the pause.
func (r *reading) accumulates() bool { return r.grows() && r.released() <= r.total()/2 }

func (r *repetition) memoryGrows() bool { return r.heap().grows() || r.allocated().grows() }

// risingMemory returns the first memory reading that grows steadily or that grew in both of the last two spans. It may return nil.
func (r *repetition) risingMemory() *reading {
	for _, read := range []*reading{r.heap(), r.allocated()} {
		if read.grows() || read != nil && read.lateGain() >= max(read.minRate*read.spanCount, read.minTotal/spans) {
			return read
		}
	}
	return nil
}

// isInDoubt reports whether there is growth that is not yet steady or large enough to count, but that a longer run might confirm.
func (r *repetition) isInDoubt() bool {
	readings := []*reading{r.heap(), r.allocated(), r.descriptors(), r.processes()}
	return !slices.ContainsFunc(readings, (*reading).grows) && slices.ContainsFunc(readings, func(read *reading) bool {
		return read != nil && read.rate() >= read.minRate && read.total() >= read.minTotal/4
	})
}

// minCountToEndEarly is the number of operations that reveals the smallest leak in the heap that is ever reported.
const minCountToEndEarly = minHeapGrowth / (minHeapRate * (1 - warmUp))

// isClearlyFlat reports whether a repetition that has run for a fraction of its duration shows no sign of growth.
// A leak can hide in memory that the runtime has already reserved, so it takes longer to be sure if the heap cannot be read.
func (r *repetition) isClearlyFlat(fraction float64) bool {
	heap := r.heap()
	mayGrow := func(read *reading) bool { return read != nil && read.mayGrow(fraction) }
	return (heap != nil || fraction >= 0.5) && float64(r.Count) >= minCountToEndEarly &&
		!slices.ContainsFunc([]*reading{heap, r.allocated(), r.descriptors(), r.processes()}, mayGrow)
}

// mayGrow reports whether the largest rise so far would be large enough to report as a leak, if it continued for the full duration.
func (r *reading) mayGrow(fraction float64) bool {
	rise := 2 * r.largestRise() // one drop, such as when a JIT compiler discards code, can hide half of the growth
	return rise >= r.minRate*spans*r.spanCount && rise/fraction >= r.minTotal/2
}

// verdict is what a repetition showed about the growth of one memory reading.
type verdict int

const (
	noLeak verdict = iota
	// undecided is steady growth that a cache could still explain.
	undecided
	leak
)

// verdictOn evaluates a memory reading. Growth that reaches the memory cap counts as a leak, even if it is a cache.
func (r *repetition) verdictOn(read *reading, isComplete bool) verdict {
	switch {
	case !read.grows():
		return noLeak
	case read.exceedsPeak() || r.meter.hasTooManyHandles() || r.isCapped && !isComplete:
		return leak
	case r.isRetested && isComplete && r.cycle == r.passSize: // the retest skips slow calls, so it cannot rule out a leak in them
		return noLeak
	}
	return undecided
}

// retained returns the memory retained per operation for the record, excluding cache growth.
func (r *reading) retained(v verdict) *record.Kept {
	if r == nil {
		return nil
	}
	retained := &record.Kept{Bytes: r.lastingRate(), IntervalBytes: r.interval(), IsLeak: v == leak, IsUndecided: v == undecided}
	switch {
	case v == leak && r.released() > r.gained()/4:
		retained.Bytes = max(r.gained()-r.released(), r.overPeak()) / r.end()
	case v != noLeak:
	case r.grows() && len(r.later) > 1:
		retained.Bytes, retained.SmallestBytes = max(0, r.overPeak())/r.end(), r.peakMargin()/r.end()
	case r.hasLeveledOff():
		retained.Bytes, retained.SmallestBytes = r.gains[spans-1]/r.spanCount, r.smallestLeak(r.curve)
	default:
		retained.SmallestBytes = r.smallestLeak(r.curve)
	}
	retained.IntervalBytes[0] = min(retained.IntervalBytes[0], retained.Bytes)
	return retained
}
