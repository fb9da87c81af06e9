package gate

import (
	"math"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcpfine/mcpfine/bench/record"
)

// fault simulates one thing that can go wrong while a side is measured.
type fault func(t *rapid.T, side *record.Target)

func dropRounds[T any](t *rapid.T, samples []T, rounds []int) (kept []T, keptRounds []int) {
	chance := rapid.SampledFrom([]int{5, 50, 90}).Draw(t, "percent dropped")
	for i, sample := range samples {
		if rapid.IntRange(0, 99).Draw(t, "drop") >= chance {
			kept, keptRounds = append(kept, sample), append(keptRounds, rounds[i])
		}
	}
	return kept, keptRounds
}

func withFewerRounds(t *rapid.T, timing *record.Timing) *record.Timing {
	if timing == nil {
		return nil
	}
	samples, rounds := dropRounds(t, timing.SamplesMS, timing.Rounds)
	if len(samples) == 0 {
		return nil
	}
	return &record.Timing{SamplesMS: samples, Rounds: rounds, Failed: timing.Failed}
}

var faults = []fault{
	func(t *rapid.T, side *record.Target) { side.Startup = withFewerRounds(t, side.Startup) },
	func(_ *rapid.T, side *record.Target) { side.Startup = nil },
	func(_ *rapid.T, side *record.Target) { side.Memory = nil },
	func(_ *rapid.T, side *record.Target) { side.Tools = nil },
	func(_ *rapid.T, side *record.Target) { side.Footprint = nil },
	func(_ *rapid.T, side *record.Target) { side.Session = nil },
	func(_ *rapid.T, side *record.Target) { side.Load = nil },
	func(_ *rapid.T, side *record.Target) { side.Skipped = "its toolchain is absent" },
	func(_ *rapid.T, side *record.Target) { side.Error = &record.Failure{Step: "launch"} },
	func(_ *rapid.T, side *record.Target) {
		if side.Startup != nil {
			side.Startup.Failed++
		}
	},
	func(_ *rapid.T, side *record.Target) {
		if side.Memory != nil {
			side.Memory.Counted = record.CountedSum
		}
	},
	func(_ *rapid.T, side *record.Target) {
		if side.Load != nil {
			side.Load.Slices = nil
		}
	},
	func(t *rapid.T, side *record.Target) { // another process stalls one launch
		if s := side.Startup; s != nil {
			s.SamplesMS[rapid.IntRange(0, len(s.SamplesMS)-1).Draw(t, "stalled")] *= 20
		}
	},
	func(t *rapid.T, side *record.Target) {
		if m := side.Memory; m != nil {
			m.SamplesBytes, m.Rounds = dropRounds(t, m.SamplesBytes, m.Rounds)
		}
	},
	func(t *rapid.T, side *record.Target) {
		if s := side.Session; s != nil {
			s.Latency = withFewerRounds(t, s.Latency)
		}
	},
	func(_ *rapid.T, side *record.Target) {
		if s := side.Session; s != nil {
			s.Steps[0], s.Tokens = record.Step{Tool: "search", Outcome: record.OutcomeToolError, Tokens: 5, MinTokens: 5, MaxTokens: 5}, 105
		}
	},
	func(_ *rapid.T, side *record.Target) { // a result is occasionally very short
		if s := side.Session; s != nil {
			s.Steps[0].MinTokens = 1
		}
	},
	func(_ *rapid.T, side *record.Target) { // a filter hides the tool that grew
		if tools := side.Tools; tools != nil && tools.LeftOut == 0 && side.Side == record.Head {
			tools.Items, tools.Count, tools.Tokens = tools.Items[1:], 1, tools.Items[1].Tokens
			tools.LeftOut, tools.LeftOutNames = 1, []string{"search"}
		}
	},
	func(t *rapid.T, side *record.Target) { // a rate limit leaves slices empty
		if side.Load == nil {
			return
		}
		for i := range side.Load.Slices {
			if rapid.Bool().Draw(t, "empty") {
				side.Load.Slices[i] = record.Slice{Seconds: 0.2}
			}
		}
	},
}

var plantable = []string{
	record.MetricStartup, record.MetricMemory, record.MetricTokens, record.MetricInstallSize,
	record.MetricSessionTime, record.MetricSessionTokens, record.MetricP50,
}

// wholeSide returns a target with every measurement and some noise. The planted metric is four times its usual size.
func wholeSide(random *rand.Rand, name, planted string, rounds int) *record.Target {
	size := func(metric string, usual float64) float64 {
		if metric == planted {
			return 4 * usual
		}
		return usual
	}
	noisy := func(metric string, usual float64) float64 {
		return size(metric, usual) * math.Exp(0.02*random.NormFloat64())
	}
	search, result := int(size(record.MetricTokens, 50)), int(size(record.MetricSessionTokens, 200))
	side := &record.Target{
		ID: name, Name: "s", Side: name, Asked: []string{"startup", record.AskedMemory, "tools", "footprint", "session", "load"},
		Startup: &record.Timing{}, Memory: &record.Memory{Counted: record.CountedOnce},
		Footprint: &record.Footprint{Bytes: int64(size(record.MetricInstallSize, 1e7))},
		Tools: &record.Tools{Listing: record.Listing{
			Count: 2, Tokens: search + 50, Items: []record.Item{{Name: "search", Tokens: search}, {Name: "other", Tokens: 50}},
		}},
		Session: &record.Session{Tokens: 100 + result, Latency: &record.Timing{}, Steps: []record.Step{
			{Tool: "search", Outcome: record.OutcomeResult, Tokens: result, MinTokens: result, MaxTokens: result},
		}},
		Load: &record.Load{Concurrency: 1, Requests: 1000, PerSecond: 100, Latency: &record.Latency{P50MS: size(record.MetricP50, 10),
			P99MS: 50}},
	}
	for round := range rounds {
		side.Startup.SamplesMS = append(side.Startup.SamplesMS, noisy(record.MetricStartup, 200))
		side.Memory.SamplesBytes = append(side.Memory.SamplesBytes, int64(noisy(record.MetricMemory, 5e7)))
		side.Session.Latency.SamplesMS = append(side.Session.Latency.SamplesMS, noisy(record.MetricSessionTime, 20))
		side.Startup.Rounds = append(side.Startup.Rounds, round)
		part := record.Slice{Requests: 20, Seconds: 0.2, P50MS: new(noisy(record.MetricP50, 10)), P99MS: new(50.0)}
		side.Load.Slices = append(side.Load.Slices, part)
	}
	side.Memory.Rounds, side.Session.Latency.Rounds = side.Startup.Rounds, side.Startup.Rounds
	return side
}

func wholeGate(base, head *record.Target, options Options) *record.Verdict {
	run := &record.Run{Targets: []*record.Target{base, head}}
	comparisons := Compare(run.Targets[:1], run.Targets[1:], options).Comparisons
	Evaluate(run, comparisons)
	return run.Verdict
}

func TestNothingLetsALargeRegressionPass(t *testing.T) {
	const gatesInACheck = 20
	rapid.Check(t, func(t *rapid.T) {
		for range gatesInACheck {
			random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "noise"), 0))
			planted, rounds := rapid.SampledFrom(plantable).Draw(t, "planted"), rapid.IntRange(1, 30).Draw(t, "rounds")
			base, head := wholeSide(random, record.Base, "", rounds), wholeSide(random, record.Head, planted, rounds)
			for range rapid.IntRange(0, 3).Draw(t, "faults") {
				fault := rapid.SampledFrom(faults).Draw(t, "fault")
				for _, side := range rapid.SampledFrom([][]*record.Target{{base}, {head}, {base, head}}).Draw(t, "sides") {
					fault(t, side)
				}
			}
			paired := rapid.Bool().Draw(t, "paired")
			options := Options{Paired: paired, GateUnpaired: !paired, Looks: map[string]int{"load": rapid.IntRange(1, 3).Draw(t, "looks")}}
			if verdict := wholeGate(base, head, options); verdict.Outcome == record.Pass || len(verdict.Reasons) == 0 {
				t.Fatalf("%+v", verdict)
			}
		}
	})
}

func TestTheSameGatesPassWithNothingPlanted(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		if verdict := wholeGate(wholeSide(random, record.Base, "", 25), wholeSide(random, record.Head, "", 25),
			defaults); !verdict.Passed() {
			t.Fatalf("%+v", verdict)
		}
	}
}

func TestMinRoundsIsWhereATestCanFirstFail(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	outcome := func(rounds int) string {
		base, head := wholeSide(random, record.Base, "", rounds), wholeSide(random, record.Head, record.MetricStartup, rounds)
		return wholeGate(base, head, defaults).Outcome
	}
	sides := []*record.Target{wholeSide(random, record.Base, "", 0), wholeSide(random, record.Head, "", 0)}
	least := MinRounds(sides[:1], sides[1:], defaults, "startup", 0)
	if outcome(least) != record.Fail || outcome(least-1) != record.Unmeasured {
		t.Errorf("%d rounds give %s, and one fewer %s", least, outcome(least), outcome(least-1))
	}
}
