package soak

import (
	"slices"

	"github.com/mcpfine/mcpfine/internal/stat"
)

// curve is how much a server held after each count of some work. The counts rise, from zero.
type curve struct{ counts, held []float64 }

const (
	// warmUp is the share of a curve that is left to caches, pools and compilers.
	warmUp = 0.4
	// The rest is cut into so many spans. The least and the most of six values are a 97% interval of their median.
	spans = 6
	// fewestSamples are needed for a span to mean anything.
	fewestSamples = 10
)

func (c curve) end() float64 { return c.counts[len(c.counts)-1] }

// kept is what the server never gave back: at each count, the least that it held then or later.
func (c curve) kept() curve {
	kept := slices.Clone(c.held)
	for i := len(kept) - 2; i >= 0; i-- {
		kept[i] = min(kept[i], kept[i+1])
	}
	return curve{c.counts, kept}
}

func (c curve) at(count float64) float64 {
	after, _ := slices.BinarySearch(c.counts, count)
	after = min(max(after, 1), len(c.counts)-1)
	share := (count - c.counts[after-1]) / (c.counts[after] - c.counts[after-1])
	return c.held[after-1] + share*(c.held[after]-c.held[after-1])
}

// growth is what was kept in each of the later spans of a curve.
type growth struct {
	gains     [spans]float64
	spanCount float64
}

func (c curve) growth() (g growth) {
	kept, from := c.kept(), warmUp*c.end()
	g.spanCount = (c.end() - from) / spans
	for i := range g.gains {
		g.gains[i] = kept.at(from+float64(i+1)*g.spanCount) - kept.at(from+float64(i)*g.spanCount)
	}
	return g
}

func (g growth) total() (sum float64) {
	for _, gain := range g.gains {
		sum += gain
	}
	return sum
}

// rate is what was kept for each piece of work.
func (g growth) rate() float64 { return g.total() / (spans * g.spanCount) }

// lastingRate is like rate, but leaves out the first two spans if they gained far more than the rest, as when a cache filled up.
func (g growth) lastingRate() float64 {
	early := g.gains[0] + g.gains[1]
	if later := (g.total() - early) / (spans - 2); early/2 > 2*later {
		return later / g.spanCount
	}
	return g.rate()
}

func (g growth) interval() []float64 {
	return []float64{slices.Min(g.gains[:]) / g.spanCount, slices.Max(g.gains[:]) / g.spanCount}
}

// lateGain is the smaller gain of the last two spans.
func (g growth) lateGain() float64 { return min(g.gains[spans-2], g.gains[spans-1]) }

// rule tells steady growth from warming up and from noise.
type rule struct {
	// leastRate and leastTotal are what warming up, or a collector that has not run, cannot explain.
	leastRate, leastTotal float64
	// step is the least by which the gauge moves, and cycle the count after which the work repeats.
	step  float64
	cycle int
}

// isSteady is true if the growth goes on at about one rate through each third of the later spans, and to their very end.
func (r rule) isSteady(g growth) bool {
	if g.rate() < r.leastRate || g.total() < r.leastTotal {
		return false
	}
	first, second, third := g.gains[0]+g.gains[1], g.gains[2]+g.gains[3], g.gains[4]+g.gains[5]
	usual := stat.Median([]float64{first, second, third}) // a table that doubles makes one third stand out
	pauses := min(first, second, third) <= usual/3
	early, middle, late := min(g.gains[0], g.gains[1]), min(g.gains[2], g.gains[3]), g.lateGain()
	slowsDown := middle < 0.85*early && late < 0.85*middle && early-late > r.coarseness(g)
	return !pauses && !slowsDown && !r.hasStopped(g)
}

// hasStopped is true if one of the last two spans gained less than half as much as any span before them.
func (r rule) hasStopped(g growth) bool {
	return g.lateGain() < slices.Min(g.gains[:spans-2])/2-r.coarseness(g)
}

// coarseness is how much a span's gain can be off, because the figure moves in steps.
func (r rule) coarseness(g growth) float64 { return max(r.step, g.rate()*float64(r.cycle)) }

// smallestLeak is the least rate that the rule would have found on top of this very curve, with all its noise.
func (r rule) smallestLeak(c curve) float64 {
	planted := func(rate float64) growth {
		leaking := curve{c.counts, slices.Clone(c.held)}
		for i, count := range c.counts {
			leaking.held[i] += rate * count
		}
		return leaking.growth()
	}
	const terabyte, nextSmaller = 1e12, 0.9
	floor := max(r.leastRate, r.leastTotal/((1-warmUp)*c.end()))
	rate := float64(terabyte)
	for rate*nextSmaller > floor && r.isSteady(planted(rate*nextSmaller)) {
		rate *= nextSmaller
	}
	return rate
}
