package gate

import (
	"context"
	"testing"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
)

// turnCounter counts the rounds that it takes part in.
type turnCounter struct{ turns int }

func (c *turnCounter) Sample(context.Context, bool) { c.turns++ }

func (*turnCounter) Summarize() {}

func TestRoundsStopEarlyOnlyIfASideCannotRun(t *testing.T) {
	healthy, failed := record.Target{Name: "s"}, record.Target{Name: "s", Error: &record.Failure{Step: "initialize"}}
	budgeted := record.Target{Name: "s", Budgets: map[string]float64{record.MetricStartup: 500}}
	for name, c := range map[string]struct {
		base, head        record.Target
		looks, runs, want int
	}{
		"head fails":                        {healthy, failed, len(Looks), 0, futilityCheck},
		"base fails":                        {failed, healthy, len(Looks), 0, futilityCheck},
		"head fails, with --runs":           {healthy, failed, 1, 100, futilityCheck},
		"base fails, and head has a budget": {failed, budgeted, len(Looks), 0, Looks[0]},
		"nothing fails":                     {healthy, healthy, len(Looks), 0, Looks[0]},
		"nothing fails, with --runs":        {healthy, healthy, 1, 40, 40},
	} {
		compare := func() Result { return Compare([]*record.Target{&c.base}, []*record.Target{&c.head}, defaults) }
		rule, counter := StoppingRules(map[string]int{"startup": c.looks}, c.runs, compare)["startup"], &turnCounter{}
		bench.Rounds{StoppingRule: *rule}.Run(t.Context(), []bench.Sampler{counter})
		if counter.turns != c.want {
			t.Errorf("%s: %d rounds, want %d", name, counter.turns, c.want)
		}
	}
}
