package gate

import (
	"slices"

	"github.com/mcpfine/mcpfine/internal/run/plan"
)

// Looks are the numbers of rounds after which a comparison may stop.
var Looks = []int{25, 50, 100}

// PlanLooks gives a plan's noisy measurements their rounds, and returns Options.Looks for it.
func PlanLooks(p *plan.Plan, runsAreFixed bool) map[string]int {
	outline, most, looks := p.Outline(), slices.Max(Looks), map[string]int{}
	for _, measurement := range []string{plan.MeasureStartup, plan.MeasureSession} {
		if outline.Measures(measurement) && runsAreFixed {
			looks[measurement] = 1
		} else if outline.Measures(measurement) {
			looks[measurement], p.Runs = len(Looks), most
		}
	}
	if outline.Measures(plan.MeasureLoad) {
		looks[plan.MeasureLoad], p.LoadRounds = len(Looks), most
	}
	p.Looks = Looks
	return looks
}
