package soak

import (
	"slices"

	"github.com/mcpfine/mcpfine/internal/stat"
)

// curve is a server's resource usage as a function of the number of operations. The counts start at zero and increase.
type curve struct{ counts, usage []float64 }

const (
	// warmUp is the fraction of a curve that is ignored while caches, pools and JIT compilers warm up.
	warmUp = 0.4
	// spans is the number of equal parts that the rest is divided into. The minimum and maximum of six values are a 97% confidence
	// interval for their median.
	spans = 6
	// minSamples is the number of samples needed for the spans to be meaningful.
	minSamples = 10
)

func (c curve) end() float64 { return c.counts[len(c.counts)-1] }

// retained returns the usage that the server never released: at each count, the minimum of that sample and all later ones.
func (c curve) retained() curve {
	retained := slices.Clone(c.usage)
	for i := len(retained) - 2; i >= 0; i-- {
		retained[i] = min(retained[i], retained[i+1])
	}
	return curve{c.counts, retained}
}

// at returns the usage at a count, interpolated between samples.
func (c curve) at(count float64) float64 {
	after, _ := slices.BinarySearch(c.counts, count)
	after = min(max(after, 1), len(c.counts)-1)
	share := (count - c.counts[after-1]) / (c.counts[after] - c.counts[after-1])
	return c.usage[after-1] + share*(c.usage[after]-c.usage[after-1])
}

// largestRise returns the largest increase from any point after the warm-up to any later point.
func (c curve) largestRise() (rise float64) {
	from := warmUp * c.end()
	lowest := c.at(from)
	for i, usage := range c.usage {
		if c.counts[i] > from {
			rise, lowest = max(rise, usage-lowest), min(lowest, usage)
		}
	}
	return rise
}

// growth is the increase in retained usage in each span after the warm-up.
type growth struct {
	gains     [spans]float64
	spanCount float64
}

func (c curve) growth() (g growth) {
	retained, from := c.retained(), warmUp*c.end()
	g.spanCount = (c.end() - from) / spans
	for i := range g.gains {
		g.gains[i] = retained.at(from+float64(i+1)*g.spanCount) - retained.at(from+float64(i)*g.spanCount)
	}
	return g
}

func (g growth) total() (sum float64) {
	for _, gain := range g.gains {
		sum += gain
	}
	return sum
}

// rate returns the amount retained per operation.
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

// lateGain returns the smaller gain of the last two spans.
func (g growth) lateGain() float64 { return min(g.gains[spans-2], g.gains[spans-1]) }

// rule distinguishes steady growth from warm-up and noise.
type rule struct {
	// minRate and minTotal are the smallest growth that warm-up or uncollected garbage cannot explain.
	minRate, minTotal float64
	// step is the resolution of the measurement, and cycle is the count after which the workload repeats.
	step  float64
	cycle int
}

// isSteady reports whether growth continues at about the same rate through each third of the spans, up to the very end.
func (r rule) isSteady(g growth) bool {
	if g.rate() < r.minRate || g.total() < r.minTotal {
		return false
	}
	first, second, third := g.gains[0]+g.gains[1], g.gains[2]+g.gains[3], g.gains[4]+g.gains[5]
	usual := stat.Median([]float64{first, second, third}) // a hash table that doubles in size makes one third stand out
	pauses := min(first, second, third) <= usual/3
	early, middle, late := min(g.gains[0], g.gains[1]), min(g.gains[2], g.gains[3]), g.lateGain()
	slowsDown := middle < 0.85*early && late < 0.85*middle && early-late > r.stepError(g)
	return !pauses && !slowsDown && !r.hasStopped(g)
}

// hasStopped reports whether one of the last two spans gained less than half as much as every earlier span.
func (r rule) hasStopped(g growth) bool {
	return g.lateGain() < slices.Min(g.gains[:spans-2])/2-r.stepError(g)
}

// stepError returns how far a span's gain can be off because the measurement moves in steps.
func (r rule) stepError(g growth) float64 { return max(r.step, g.rate()*float64(r.cycle)) }

// smallestLeak returns the smallest leak rate that the rule would detect if it were added to this curve, including its noise.
func (r rule) smallestLeak(c curve) float64 {
	withLeak := func(rate float64) growth {
		leaking := curve{c.counts, slices.Clone(c.usage)}
		for i, count := range c.counts {
			leaking.usage[i] += rate * count
		}
		return leaking.growth()
	}
	const terabyte, nextSmaller = 1e12, 0.9
	floor := max(r.minRate, r.minTotal/((1-warmUp)*c.end()))
	rate := float64(terabyte)
	for rate*nextSmaller > floor && r.isSteady(withLeak(rate*nextSmaller)) {
		rate *= nextSmaller
	}
	return rate
}
