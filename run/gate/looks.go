package gate

import (
	"math"
	"slices"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/measurements"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/metric"
)

// Looks are the numbers of rounds after which a comparison is tested and may stop.
var Looks = []int{25, 50, 100}

// earlyLooks are the numbers of rounds after which a comparison may stop if it is clear that nothing has changed. No change is
// declared at these points, so they use none of the error rate.
var earlyLooks = []int{10, 12, 15, 17, 20, 30, 35, 40, 60, 75}

// futilityCheck is the number of rounds after which a comparison stops if one side cannot run. A server whose launches all fail
// has been marked as failed by then. No statistical test is evaluated at this point, so it uses none of the error rate.
const futilityCheck = 3

// isTested reports whether a metric is compared with a statistical test.
func isTested(m metric.Metric) bool { return m.Samples != nil && !m.Unsteady }

// PlanLooks returns how many times each noisy measurement may be tested. That is once if runs fixes the number of rounds.
func PlanLooks(outline bench.Outline, runs int) map[string]int {
	looks := map[string]int{}
	for _, m := range measurements.All {
		switch {
		case !outline.Measures(m.Name) || !slices.ContainsFunc(m.Metrics, isTested):
		case runs > 0 && !m.ByDuration:
			looks[m.Name] = 1
		default:
			looks[m.Name] = len(Looks)
		}
	}
	return looks
}

// StoppingRules returns a rule for each measurement, to be used for one series of rounds. The rounds end at the first look at which
// the result is decided, or after the fixed number of runs. They end early if one side cannot run.
func StoppingRules(looks map[string]int, runs int, compare func() Result) map[string]*bench.StoppingRule {
	rules := map[string]*bench.StoppingRule{}
	for measurement, count := range looks {
		rule := &bench.StoppingRule{Most: runs, Looks: []int{futilityCheck}}
		if count > 1 {
			rule.Most, rule.Looks = slices.Max(Looks), slices.Concat(rule.Looks, earlyLooks, Looks)
			slices.Sort(rule.Looks)
		}
		calls := 0
		rule.Enough = func() bool {
			result, rounds := compare(), rule.Looks[calls]
			calls++
			mayStop := slices.Contains(Looks, rounds) || rounds > futilityCheck && !result.Changed[measurement]
			return result.Futile || mayStop && !result.Undecided[measurement]
		}
		rules[measurement] = rule
	}
	return rules
}

// MinRounds returns the fewest rounds with which every test of a measurement can detect a regression. extraTests is the number
// of tests that the targets do not show yet, because their metrics only appear once they are measured.
func MinRounds(base, head []*record.Target, options Options, measurement string, extraTests int) int {
	if !options.Paired {
		return minSamplesForInterval
	}
	tests := countTests(match(base, head), options.Looks)
	tests[measurement] += extraTests
	alpha := shareErrorRate(tests, options.Looks)[measurement]
	return int(-math.Log2(alpha)) + 1 // the chance that head is worse in all of n rounds is 2^-n
}
