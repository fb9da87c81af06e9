package record

import (
	"math"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"
)

// noise returns the two times of one round. Their typical difference is exactly planted.
type noise func(random *rand.Rand, round int, planted float64) (own, reference float64)

// typicalExponential is the median of the mean of two exponential draws, which is what the Hodges-Lehmann estimator measures.
const typicalExponential = 0.839173

var noises = map[string]noise{
	"even": func(r *rand.Rand, _ int, planted float64) (float64, float64) {
		return 200 + planted + 10*r.NormFloat64(), 200 + 10*r.NormFloat64()
	},
	"drift and spikes": func(r *rand.Rand, round int, planted float64) (float64, float64) {
		time := func() float64 {
			ms := 800 + 8*float64(round) + 30*r.NormFloat64()
			if r.IntN(8) == 0 {
				ms += 400 * r.ExpFloat64()
			}
			return ms
		}
		return time() + planted, time()
	},
	"skewed on one side only": func(r *rand.Rand, _ int, planted float64) (float64, float64) {
		return 5 + planted + 100*(r.ExpFloat64()-typicalExponential), 5
	},
	"in coarse ticks": func(r *rand.Rand, _ int, planted float64) (float64, float64) {
		return planted + 10*float64(r.IntN(4)), 10 * float64(r.IntN(4))
	},
}

func TestTheIntervalCoversTheTruth(t *testing.T) {
	const trials, planted = 2000, 10
	for name, noisy := range noises {
		for _, rounds := range []int{6, 25, 100} {
			random, covered := rand.New(rand.NewPCG(1, uint64(rounds))), 0
			for range trials {
				own, reference := &Timing{SamplesMS: make([]float64, rounds)}, &Timing{SamplesMS: make([]float64, rounds)}
				for round := range rounds {
					own.SamplesMS[round], reference.SamplesMS[round] = noisy(random, round, planted)
				}
				if d := own.Less(reference); *d.LowMS <= planted && planted <= *d.HighMS {
					covered++
				}
			}
			rate := 100 * float64(covered) / trials
			t.Logf("%s, %d rounds: %.1f%%", name, rounds, rate)
			if rate < 94 { // two standard errors of this simulation below 95
				t.Errorf("%s, %d rounds: %.1f%%", name, rounds, rate)
			}
		}
	}
}

// Each round takes a different time, so pairing samples from different rounds would change the difference.
func TestAMissedRoundPairsNoWrongSamples(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		own, reference, shared := &Timing{Rounds: []int{}}, &Timing{Rounds: []int{}}, 0
		for round := range 20 {
			hasOwn, hasReference := rapid.Bool().Draw(t, "own"), rapid.Bool().Draw(t, "reference")
			if hasOwn {
				own.SamplesMS, own.Rounds = append(own.SamplesMS, float64(100*round+8)), append(own.Rounds, round)
			}
			if hasReference {
				reference.SamplesMS, reference.Rounds = append(reference.SamplesMS, float64(100*round+1)), append(reference.Rounds, round)
			}
			if hasOwn && hasReference {
				shared++
			}
		}
		d := own.Less(reference)
		if (d == nil) != (shared == 0) || d != nil && (d.DifferenceMS != 7 || d.Rounds != shared || (d.LowMS != nil) != (shared >= 6)) {
			t.Fatalf("%+v from %d shared rounds", d, shared)
		}
	})
}

func TestOnlyTargetsTimedTheSameWayArePaired(t *testing.T) {
	timed := func(id string, part int, transport string, failed int) *Target {
		return &Target{ID: id, Part: part, Protocol: &Protocol{Transport: transport},
			Startup: &Timing{SamplesMS: []float64{1}, Failed: failed}}
	}
	run := &Run{Targets: []*Target{
		timed("a", 1, "stdio", 0), timed("b", 1, "stdio", 0), timed("url", 1, "http", 0), timed("later", 2, "stdio", 0),
		timed("rounds unknown", 1, "stdio", 1),
	}}
	run.Pair("b")
	for _, target := range run.Targets {
		if (target.Versus != nil) != (target.ID == "a") {
			t.Errorf("%s: %+v", target.ID, target.Versus)
		}
	}
}

func TestTheBestOfManyUselessChangesSeldomSeemsToSave(t *testing.T) {
	const trials, changes, rounds = 1000, 6, 25
	random, alone, together := rand.New(rand.NewPCG(1, 2)), 0, 0
	timed := func() *Timing {
		timing := &Timing{}
		for range rounds {
			timing.SamplesMS = append(timing.SamplesMS, 200*math.Exp(0.1*random.NormFloat64()))
		}
		return timing
	}
	for range trials {
		before, bestAlone, bestTogether := timed(), math.Inf(-1), math.Inf(-1)
		for range changes {
			after := timed()
			bestAlone, bestTogether = max(bestAlone, *before.Less(after).LowMS), max(bestTogether, *before.LessAmong(after, changes).LowMS)
		}
		if bestAlone > 0 {
			alone++
		}
		if bestTogether > 0 {
			together++
		}
	}
	t.Logf("one seems to save in %d of %d trials, and in %d without the correction", together, trials, alone)
	if together > trials*35/1000 || alone < 2*together { // two standard errors above 2.5%
		t.Errorf("%d, and %d without the correction", together, alone)
	}
}
