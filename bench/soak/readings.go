package soak

import (
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
)

// reading is one figure through a repetition, with the rule that judges it. The curve ends where the work paused.
type reading struct {
	curve
	growth
	rule
	// later has the figure at the end of the pause, and then during the retest.
	later []float64
}

// grows is true of steady growth, which may still be a cache's.
func (r *reading) grows() bool { return r != nil && r.isSteady(r.growth) }

// hasLeveledOff is true of growth that was large, and that had all but ended by the last span.
func (r *reading) hasLeveledOff() bool {
	return r.total() >= r.leastTotal && r.gains[spans-1] < r.total()/spans/4
}

// gained is the growth over all the work before the pause, at the rate that followed the warm-up.
func (r *reading) gained() float64 { return r.lastingRate() * r.end() }

// released is how much the figure fell during the pause.
func (r *reading) released() float64 {
	if len(r.later) == 0 {
		return 0
	}
	return r.held[len(r.held)-1] - r.later[0]
}

// overPeak is how far the end of the retest lies above the peak before the pause. peakMargin is how far it may.
func (r *reading) overPeak() float64   { return r.later[len(r.later)-1] - slices.Max(r.held) }
func (r *reading) peakMargin() float64 { return max(r.gained()/4, r.leastTotal) }

func (r *reading) exceedsPeak() bool {
	return r.grows() && len(r.later) > 1 && r.overPeak() > r.peakMargin()
}

// read returns nil unless there are enough samples, and each has the figure.
func (r *repetition) read(figure func(record.SoakSample) *float64, by rule) *reading {
	by.cycle = r.cycle
	read := &reading{rule: by}
	for i, sample := range r.Samples {
		switch held := figure(sample); {
		case held == nil:
			return nil
		case r.beforePause > 0 && i >= r.beforePause:
			read.later = append(read.later, *held)
		default:
			read.counts, read.held = append(read.counts, float64(sample.Count)), append(read.held, *held)
		}
	}
	if len(read.counts) < fewestSamples {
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

// leastInAHeap is above the 5 to 12 bytes per call that V8 retains for itself as it warms up.
const leastInAHeap = 32

func (r *repetition) heap() *reading {
	return r.read(func(s record.SoakSample) *float64 { return number(s.HeapBytes) }, rule{leastRate: leastInAHeap, leastTotal: 256e3})
}

// beyondDoubt is the least growth that needs no confirmation.
const beyondDoubt = 8e6

// allocated is the memory as the system sees it, which includes garbage.
func (r *repetition) allocated() *reading {
	const arena = 1 << 20
	slack := max(beyondDoubt, r.meter.garbageAllowed(float64(r.Samples[0].AllocatedBytes)))
	return r.read(func(s record.SoakSample) *float64 { return number(&s.AllocatedBytes) },
		rule{leastRate: leastInAHeap, leastTotal: slack, step: arena})
}

func (r *repetition) descriptors() *reading {
	return r.read(func(s record.SoakSample) *float64 { return number(s.Descriptors) }, rule{leastTotal: 6, step: 1})
}

func (r *repetition) processes() *reading {
	return r.read(func(s record.SoakSample) *float64 { return number(&s.Processes) }, rule{leastTotal: 4, step: 1})
}

// pilesUp is for file descriptors and processes. They may stay open for a while, so most of them must have outlasted the pause.
func (r *reading) pilesUp() bool { return r.grows() && r.released() <= r.total()/2 }

func (r *repetition) memoryGrows() bool { return r.heap().grows() || r.allocated().grows() }

// risingMemory returns the first memory figure that grows steadily or gained in both of the last two spans, or else nil.
func (r *repetition) risingMemory() *reading {
	for _, read := range []*reading{r.heap(), r.allocated()} {
		if read.grows() || read != nil && read.lateGain() >= max(read.leastRate*read.spanCount, read.leastTotal/spans) {
			return read
		}
	}
	return nil
}

// isInDoubt is true of growth that is not steady or large enough yet, and that more work may show to be both.
func (r *repetition) isInDoubt() bool {
	readings := []*reading{r.heap(), r.allocated(), r.descriptors(), r.processes()}
	return !slices.ContainsFunc(readings, (*reading).grows) && slices.ContainsFunc(readings, func(read *reading) bool {
		return read != nil && read.rate() >= read.leastRate && read.total() >= read.leastTotal/4
	})
}

// verdict is what a repetition showed about the growth of one memory figure.
type verdict int

const (
	noLeak verdict = iota
	// undecided is steady growth that a cache could still explain.
	undecided
	leak
)

// verdictOn judges a memory figure. Growth that reaches the memory cap counts as a leak, whatever it is for.
func (r *repetition) verdictOn(read *reading, isWhole bool) verdict {
	switch {
	case !read.grows():
		return noLeak
	case read.exceedsPeak() || r.meter.hasPiledUp() || r.isCapped && !isWhole:
		return leak
	case r.isRetested && isWhole && r.cycle == r.passSize: // the retest leaves out slow calls, so it cannot clear them
		return noLeak
	}
	return undecided
}

// kept is the figure for the record. What a cache took is left out.
func (r *reading) kept(v verdict) *record.Kept {
	if r == nil {
		return nil
	}
	kept := &record.Kept{Bytes: r.lastingRate(), IntervalBytes: r.interval(), IsLeak: v == leak, IsUndecided: v == undecided}
	switch {
	case v == leak && r.released() > r.gained()/4:
		kept.Bytes = max(r.gained()-r.released(), r.overPeak()) / r.end()
	case v != noLeak:
	case r.grows() && len(r.later) > 1:
		kept.Bytes, kept.SmallestBytes = max(0, r.overPeak())/r.end(), r.peakMargin()/r.end()
	case r.hasLeveledOff():
		kept.Bytes, kept.SmallestBytes = r.gains[spans-1]/r.spanCount, r.smallestLeak(r.curve)
	default:
		kept.SmallestBytes = r.smallestLeak(r.curve)
	}
	kept.IntervalBytes[0] = min(kept.IntervalBytes[0], kept.Bytes)
	return kept
}
