package soak

import (
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// sampled returns a curve with samples at the same counts as a real repetition.
func sampled(end int, usage func(count float64) float64) (c curve) {
	for count := 0; ; count = min(end, count+max(1, count/8)) {
		c.counts, c.usage = append(c.counts, float64(count)), append(c.usage, usage(float64(count)))
		if count == end {
			return c
		}
	}
}

var heapRule = rule{minRate: minHeapRate, minTotal: 256e3, cycle: 1}

func TestASteadyLeakIsFoundAtItsRateAfterAnyWarmUp(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		end, rate := rapid.IntRange(5000, 1e6).Draw(r, "end"), rapid.Float64Range(100, 1e6).Draw(r, "rate")
		warm := rapid.Float64Range(0, 1e5).Draw(r, "cached per call")
		full := rapid.Float64Range(0, 0.35).Draw(r, "full at") * float64(end)
		g := sampled(end, func(count float64) float64 { return 5e7 + rate*count + warm*min(count, full) }).growth()
		if !heapRule.isSteady(g) || math.Abs(g.rate()/rate-1) > 1e-6 {
			r.Fatalf("a leak of %v per call was measured as %v", rate, g)
		}
	})
}

func TestBoundedGrowthIsNotALeak(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		end, size := rapid.IntRange(100, 1e6).Draw(r, "end"), rapid.Float64Range(1, 1e6).Draw(r, "size")
		part := rapid.Float64Range(0.001, 0.8).Draw(r, "part") * float64(end)
		for name, usage := range map[string]func(float64) float64{
			"a cache that fills":       func(count float64) float64 { return size * min(count, part) },
			"a cache with random keys": func(count float64) float64 { return size * part * -math.Expm1(-count/part*2) },
			"one late load":            func(count float64) float64 { return 1e3 * size * math.Floor(min(1, count/part)) },
			"a GC sawtooth":            func(count float64) float64 { return size * math.Mod(count, math.Ceil(part/40)) },
		} {
			tolerantRule := rule{minRate: minHeapRate, minTotal: 256e3, cycle: 1}
			if strings.Contains(name, "GC") {
				tolerantRule.minTotal += size * math.Ceil(part/40)
			}
			if g := sampled(end, usage).growth(); tolerantRule.isSteady(g) && end > 1000 {
				r.Fatalf("%s was reported as a leak: %v", name, g)
			}
		}
	})
}

func TestATableThatDoublesIsStillALeak(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		inAMap := func(count float64) float64 { return 56*count + 28*math.Exp2(math.Ceil(math.Log2(count+1))) }
		if g := sampled(rapid.IntRange(10_000, 1e6).Draw(r, "end"), inAMap).growth(); !heapRule.isSteady(g) {
			r.Fatalf("%v", g)
		}
	})
}

func TestTheSmallestLeakWouldHaveBeenFoundInThatNoise(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		end, noise := rapid.IntRange(20, 1e5).Draw(r, "end"), rapid.Float64Range(0, 1e7).Draw(r, "noise")
		c := sampled(end, func(float64) float64 { return noise * rapid.Float64Range(0, 1).Draw(r, "sample") })
		smallest := heapRule.smallestLeak(c)
		for i := range c.usage {
			c.usage[i] += smallest * c.counts[i]
		}
		if !heapRule.isSteady(c.growth()) || smallest < minHeapRate || smallest > 1e9 {
			r.Fatalf("a leak of %v per call was not detected", smallest)
		}
	})
}
