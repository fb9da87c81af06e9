package gate

import (
	"context"
	"testing"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
)

// roundCounter counts the rounds that it takes part in.
type roundCounter struct{ rounds int }

func (c *roundCounter) Sample(context.Context, bool) { c.rounds++ }

func (*roundCounter) Summarize() {}

func TestRoundsStopBeforeTheFirstLookOnlyIfASideCannotRun(t *testing.T) {
	healthy, failed := record.Target{Name: "s"}, record.Target{Name: "s", Error: &record.Failure{Step: "initialize"}}
	budgeted := record.Target{Name: "s", Budgets: map[string]float64{record.MetricStartup: 500}}
	for name, c := range map[string]struct {
		base, head        record.Target
		looks, runs, want int
	}{
		"head fails":                        {healthy, failed, len(Looks), 0, futilityCheck},
		"base fails":                        {failed, healthy, len(Looks), 0, futilityCheck},
		"head fails, with --runs":           {healthy, failed, 1, 100, futilityCheck},
		"base fails, and head has a budget": {failed, budgeted, len(Looks), 0, earlyLooks[0]},
		"nothing fails":                     {healthy, healthy, len(Looks), 0, earlyLooks[0]},
		"nothing fails, with --runs":        {healthy, healthy, 1, 40, 40},
	} {
		compare := func() Result { return Compare([]*record.Target{&c.base}, []*record.Target{&c.head}, defaults) }
		rule, counter := StoppingRules(map[string]int{"startup": c.looks}, c.runs, compare)["startup"], &roundCounter{}
		bench.Rounds{StoppingRule: *rule}.Run(t.Context(), []bench.Sampler{counter})
		if counter.rounds != c.want {
			t.Errorf("%s: %d rounds, want %d", name, counter.rounds, c.want)
		}
	}
}
