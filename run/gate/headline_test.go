package gate

import (
	"slices"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/measurements"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

func headlineOf(targets []*record.Target, comparisons ...record.Comparison) string {
	run := &record.Run{Targets: targets}
	Evaluate(run, comparisons)
	return run.Verdict.Headline
}

func TestHeadlinesOfComparisons(t *testing.T) {
	slower := record.Change{
		Metric: record.MetricStartup, Verdict: record.Regression, Base: 100, Head: 140, Percent: new(38.0), LimitPercent: new(5.0),
	}
	steady, tooFew := slower, slower
	steady.Verdict, tooFew.Verdict = record.NoChange, record.Inconclusive
	fromZero := record.Change{Metric: record.MetricErrorRate, Verdict: record.Regression, Head: 2, LimitPercent: new(5.0)}
	two := []record.Breaking{{Tool: "a"}, {Tool: "b"}, {Tool: "c", Allowed: true}}
	label := func(name string) string { return measurements.Metrics.Named(name).Label }
	for want, c := range map[string]record.Comparison{
		"Passed: no regressions found":                                          {Changes: []record.Change{steady}},
		"Failed: startup is 38% slower (threshold 5%)":                          {Changes: []record.Change{slower}},
		"Failed: startup is 38% slower (threshold 5%), and 2 more failures":     {Changes: []record.Change{slower, fromZero, fromZero}},
		"Failed: startup is 38% slower (threshold 5%); also 2 breaking changes": {Changes: []record.Change{slower}, Breaking: two},
		"Failed: startup is 38% slower (threshold 5%), and error rate went from 0.0% to 2.0%": {
			Changes: []record.Change{slower, fromZero},
		},
		"Failed: 2 breaking changes": {
			Changes: []record.Change{steady}, Breaking: two, FailsOnBreaking: true,
		},
		"Needs review: 2 breaking changes (no threshold exceeded)": {Changes: []record.Change{steady}, Breaking: two},
		"Not measured: base and head could not be compared":        {Problem: "head lists no tools"},

		"Failed: " + label(record.MetricErrorRate) + " went from 0.0% to 2.0%":   {Changes: []record.Change{fromZero}},
		"Inconclusive: too few rounds to compare " + label(record.MetricStartup): {Changes: []record.Change{tooFew}},
	} {
		c.Base = "s"
		testenv.Equal(t, headlineOf(nil, c), want)
	}
}

func TestHeadlinesOfSingleTargets(t *testing.T) {
	required := slices.Repeat([]record.Check{{Level: record.Must, Outcome: record.Pass}}, 10)
	recommended, skipped := record.Check{Level: record.Should, Outcome: record.Fail}, record.Check{Level: record.Must, Outcome: record.Skip}
	allowed := record.Check{Level: record.Must, Outcome: record.Fail, Allowed: true}
	soaked := func(passed string, found ...record.SoakFinding) *record.Target {
		return &record.Target{Asked: []string{bench.MeasureSoak}, Soak: &record.Soak{
			Findings: found, Clear: []record.SoakFinding{{ID: passed}},
			Repetitions: []record.Repetition{{Of: record.OfCall, Count: 4507, Seconds: 25}},
		}}
	}
	for want, target := range map[string]*record.Target{
		"Passed: all 10 required checks that apply":            {Checks: required},
		"Passed: 10 of 11 required checks (1 allowed failure)": {Checks: slices.Concat(required, []record.Check{allowed})},
		"Passed: all 10 required checks that apply. 2 recommended checks failed.": {
			Checks: slices.Concat(required, []record.Check{recommended, recommended, skipped}),
		},
		"Passed: no leaks found in 4,507 calls over 25 s":            soaked("leak-call"),
		"Passed: no problems found in the soak tests that could run": soaked("idle-cpu"),
		"Passed: no problems found, apart from 1 allowed finding":    soaked("leak-call", record.SoakFinding{Allowed: true}),
		"Not measured: the server failed at the initialize step":     {Error: &record.Failure{Step: "initialize"}},
		"Not measured: the server failed at the call of echo":        {Error: &record.Failure{Step: "the call of echo"}},
		"Failed: 612 ms exceeds the budget of 500 ms for " + measurements.Metrics.Named(record.MetricStartup).Label: {
			Startup: record.TimingOf([]float64{612}), Budgets: map[string]float64{record.MetricStartup: 500},
		},
	} {
		testenv.Equal(t, headlineOf([]*record.Target{target}), want)
	}
}

func TestAPassingHeadlineAdmitsWhatItLetThrough(t *testing.T) {
	slower := record.Change{
		Metric: record.MetricStartup, Verdict: record.Regression, Advisory: true, Percent: new(277.0), LimitPercent: new(5.0),
	}
	compared := &record.Run{Gate: &record.Gate{Comparisons: []record.Comparison{{Changes: []record.Change{slower}}}}}
	if got := passHeadline(compared); !strings.HasPrefix(got, "Passed, but startup is 277% slower") {
		t.Error(got)
	}
	filtered := &record.Run{Gate: &record.Gate{}, Targets: []*record.Target{{FailOnRefusal: true, Tools: &record.Tools{LeftOut: 1}}}}
	if got := passHeadline(filtered); !strings.Contains(got, "were not checked") {
		t.Error(got)
	}
}
