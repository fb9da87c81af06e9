package gate

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

var defaults = Options{Paired: true, Looks: map[string]int{"startup": len(Looks)}}

func outcomeFor(targets []*record.Target, comparisons []record.Comparison) string {
	run := &record.Run{Targets: targets}
	Evaluate(run, comparisons)
	return run.Verdict.Outcome
}

// timed returns a target with these startup times and constant memory, so that the error rate is shared as in a real comparison.
func timed(samples []float64) []*record.Target {
	memory := &record.Memory{SamplesBytes: slices.Repeat([]int64{5e7}, len(samples))}
	return []*record.Target{{Name: "s", Startup: &record.Timing{SamplesMS: samples}, Memory: memory, Tools: &record.Tools{}}}
}

// untilStopped compares after as many rounds as the gate's own stopping rule asks for, and returns the last result.
func untilStopped(measurement string, compareAfter func(rounds int) Result) (result Result) {
	rule := StoppingRules(map[string]int{measurement: len(Looks)}, 0, func() Result { return result })[measurement]
	for _, rounds := range rule.Looks {
		result = compareAfter(rounds)
		if rule.Enough() {
			break
		}
	}
	return result
}

// failureRate simulates gates on consecutive launch times, with head slowed by a factor, and returns the share that do not pass.
func failureRate(times func(*rand.Rand) []float64, slowdown float64) float64 {
	const trials = 500
	random, failures := rand.New(rand.NewPCG(1, 2)), 0
	for range trials {
		var base, head []float64
		for round := range slices.Chunk(times(random), 2) {
			first := random.IntN(2)
			base, head = append(base, round[first]), append(head, round[1-first]*slowdown)
		}
		result := untilStopped("startup", func(rounds int) Result { return Compare(timed(base[:rounds]), timed(head[:rounds]), defaults) })
		if outcomeFor(nil, result.Comparisons) != record.Pass {
			failures++
		}
	}
	return float64(failures) / trials
}

func checkRates(t *testing.T, times func(*rand.Rand) []float64) {
	t.Helper()
	testenv.Slow(t)
	falseAlarms, caught := failureRate(times, 1), failureRate(times, 1.1)
	t.Logf("identical builds fail %.1f%%; a 10%% slowdown is caught %.1f%%", 100*falseAlarms, 100*caught)
	if falseAlarms > 0.02 || caught < 0.95 {
		t.Fail()
	}
}

func TestRatesOnRecordedNoise(t *testing.T) {
	var noise []float64
	for field := range strings.FieldsSeq(testenv.Read(t, testenv.Shared(t, "data", "startup-noise-ms.txt"))) {
		ms, err := strconv.ParseFloat(field, 64)
		testenv.Check(t, err)
		noise = append(noise, ms)
	}
	checkRates(t, func(random *rand.Rand) []float64 { return noise[random.IntN(len(noise)-199):][:200] })
}

func TestRatesOnDriftingNoise(t *testing.T) {
	checkRates(t, func(random *rand.Rand) (times []float64) {
		drift, busy := 0.0, 0.0
		for range 200 {
			drift = 0.97*drift + 0.04*random.NormFloat64()
			if random.Float64() < 0.03 {
				busy = 0.4 - busy // another process starts or stops
			}
			spike := 0.0
			if random.Float64() < 0.03 {
				spike = random.ExpFloat64() / 2
			}
			times = append(times, 250*math.Exp(drift+busy+spike+0.08*random.NormFloat64()))
		}
		return times
	})
}

func TestVerdictsOnStartup(t *testing.T) {
	around := func(ms float64, n int) (samples []float64) {
		for i := range n {
			samples = append(samples, ms*(1+0.002*math.Sin(ms*float64(i))))
		}
		return samples
	}
	unpaired, asked := Options{}, Options{GateUnpaired: true}
	for _, c := range []struct {
		base, head    float64
		rounds        int
		options       Options
		verdict, gate string
	}{
		{100, 110, 25, defaults, record.Regression, record.Fail},
		{100, 103, 25, defaults, record.WithinLimit, record.Pass},
		{100, 80, 25, defaults, record.Improvement, record.Pass},
		{100, 100, 25, defaults, record.NoChange, record.Pass},
		{2, 2.5, 25, defaults, record.WithinLimit, record.Pass}, // under the floor
		{100, 200, 5, defaults, record.Inconclusive, record.Unmeasured},
		{100, 200, 25, unpaired, record.Regression, record.Pass},
		{100, 200, 25, asked, record.Regression, record.Fail},
	} {
		comparisons := Compare(timed(around(c.base, c.rounds)), timed(around(c.head, c.rounds)), c.options).Comparisons
		change := comparisons[0].Changes[0]
		if change.Verdict != c.verdict || outcomeFor(nil, comparisons) != c.gate || math.Abs(*change.Percent-100*(c.head/c.base-1)) > 0.5 {
			t.Errorf("%+v gave %+v", c, change)
		}
	}
}

func TestGrowthOfExactlyTheThresholdPasses(t *testing.T) {
	for _, c := range []struct {
		base, head, limit float64
		want              string
	}{
		{100, 105, 5, record.WithinLimit},
		{100, 106, 5, record.Regression},
		{1000, 1007, 0.7, record.WithinLimit},
		{0, 1, 5, record.Regression},
		{9, 10, 0, record.Regression},
	} {
		if got := exact(c.base, c.head, &c.limit).Verdict; got != c.want {
			t.Errorf("%+v gave %s", c, got)
		}
	}
}

func TestTargetsArePairedByName(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		side := func(label string) (targets []*record.Target) {
			for _, n := range rapid.SliceOfNDistinct(rapid.IntRange(1, 6), 2, 6, rapid.ID).Draw(t, label) {
				tools := &record.Tools{Listing: record.Listing{Count: 1, Tokens: n}}
				targets = append(targets, &record.Target{Name: strconv.Itoa(n), Tools: tools})
			}
			return targets
		}
		base, head := side("base"), side("head")
		has := func(targets []*record.Target, name string) bool {
			return slices.ContainsFunc(targets, func(t *record.Target) bool { return t.Name == name })
		}
		for _, c := range Compare(base, head, defaults).Comparisons {
			changed := len(c.Changes) > 0 && c.Changes[0].Verdict != record.NoChange
			if (c.Base == c.Name) != has(base, c.Name) || (c.Head == c.Name) != has(head, c.Name) || changed {
				t.Fatalf("%+v", c)
			}
		}
	})
}

func TestABudgetDoesNotPassOnAPartialSample(t *testing.T) {
	for metric, target := range map[string]*record.Target{
		record.MetricStartup: {Startup: &record.Timing{SamplesMS: []float64{5}, Failed: 1}},
		record.MetricP99:     {Load: &record.Load{Unsent: 1, Latency: &record.Latency{P99MS: 5}}},
	} {
		for limit, want := range map[float64]string{10: record.Unmeasured, 1: record.Fail} {
			target.Budgets = map[string]float64{metric: limit}
			if outcomeFor([]*record.Target{target}, nil) != want {
				t.Errorf("%s at %v is not %s", metric, limit, want)
			}
		}
	}
}

func TestTheWaitForACoreIsLeftOutOnlyIfThatIsFairToBothSides(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	side := func(ms float64) []*record.Target {
		var wall, uncontended []float64
		for range Looks[0] {
			uncontended = append(uncontended, ms+random.Float64())
			wall = append(wall, uncontended[len(uncontended)-1]+200*random.Float64())
		}
		targets := timed(wall)
		targets[0].Uncontended = record.NewTiming(uncontended)
		targets[0].CPU, targets[0].MainThreadCPU = record.NewTiming([]float64{ms}), record.NewTiming([]float64{0.9 * ms})
		return targets
	}
	base, head := side(100), side(110)
	testenv.Equal(t, Compare(base, head, defaults).Comparisons[0].Changes[0].Verdict, record.Regression)
	unknown, threaded := side(100), side(100)
	unknown[0].Uncontended = nil
	threaded[0].Uncontended, threaded[0].MainThreadCPU = threaded[0].Startup, record.NewTiming([]float64{10}) // its worker waits instead
	for _, head := range [][]*record.Target{unknown, threaded} {
		if change := Compare(base, head, defaults).Comparisons[0].Changes[0]; change.Verdict == record.Regression {
			t.Errorf("%+v", change)
		}
	}
}
