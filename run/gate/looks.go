package gate

import (
	"math"
	"slices"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/measurements"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/metric"
)

// Looks are the numbers of rounds after which a comparison may stop.
var Looks = []int{25, 50, 100}

func isTested(m metric.Metric) bool { return m.Samples != nil && !m.Unsteady }

// PlanLooks says how often each noisy measurement of a run may be judged: once if a number of runs fixes its rounds.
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

// StoppingRules end each measurement's rounds at the first look that leaves no doubt, or else after the number of runs.
func StoppingRules(looks map[string]int, runs int, judge func() Result) map[string]*bench.StoppingRule {
	rules := map[string]*bench.StoppingRule{}
	for measurement, count := range looks {
		rules[measurement] = &bench.StoppingRule{Most: runs}
		if count > 1 {
			isSettled := func() bool { return !judge().Open[measurement] }
			rules[measurement] = &bench.StoppingRule{Most: slices.Max(Looks), Looks: Looks, Enough: isSettled}
		}
	}
	return rules
}

// LeastRounds is the fewest rounds in which every test that will be asked of these targets can fail.
func LeastRounds(base, head []*record.Target, options Options, measurement string) int {
	if !options.Paired {
		return leastForAnInterval
	}
	alpha := shareErrorRate(match(base, head), options.Looks)[measurement]
	return int(-math.Log2(alpha)) + 1 // n rounds that all lean one way have a chance of 2^-n
}
