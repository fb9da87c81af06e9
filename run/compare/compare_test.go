package compare

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/script"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/run/plan"
)

func saved(encoding string, targets ...*record.Target) Side {
	return Side{Saved: &record.Run{Encoding: encoding, Targets: targets}}
}

func withTokens(name, side string, tokens int) *record.Target {
	return &record.Target{Name: name, Side: side, Tools: &record.Tools{Listing: record.Listing{Count: 1, Tokens: tokens}}}
}

func TestASavedComparisonIsComparedByItsHead(t *testing.T) {
	earlier := saved("", withTokens("base: s", record.Base, 10), withTokens("head: s", record.Head, 100))
	options := bench.Options{Budgets: map[string]float64{record.MetricTokens: 50}}
	run, err := Run(t.Context(), options, earlier, saved("", withTokens("s", "", 101)))
	testenv.Check(t, err)
	c, budgets := run.Gate.Comparisons[0], run.Gate.Budgets
	if c.BaseID != "base-s" || c.Base != "base: s" || run.Target(c.HeadID).Tools.Tokens != 101 ||
		c.Changes[0].Verdict != record.WithinLimit {
		t.Errorf("%+v", c)
	}
	if len(budgets) != 1 || budgets[0].TargetID != "head-s" || run.Verdict.Outcome != record.Fail {
		t.Errorf("%+v %+v", budgets, run.Verdict)
	}
	if name := earlier.Saved.Targets[1].Name; name != "head: s" {
		t.Errorf("the saved run's target became %s", name)
	}
}

func TestCountsInTwoEncodingsAreNotCompared(t *testing.T) {
	if _, err := Run(t.Context(), bench.Options{}, saved("cl100k_base"), saved("o200k_base")); err == nil {
		t.Error("counts in different encodings were compared")
	}
}

func TestTooFewRunsIsRejectedWithANumberThatWorks(t *testing.T) {
	server := Side{Source: plan.Source{Entries: []plan.Entry{{Command: []string{"server"}}}}}
	for _, c := range []struct {
		calls []script.Call
		want  int
	}{
		{nil, 7},
		{[]script.Call{{Tool: "a"}, {Tool: "a"}}, 8},
		{[]script.Call{{Tool: "a"}, {Tool: "b"}}, 9}, // the first call of each tool is one more test
	} {
		_, err := newComparison(bench.Options{Runs: c.want - 1, Calls: c.calls}, server, server)
		if err == nil || !strings.Contains(err.Error(), fmt.Sprintf("use --runs %d or more", c.want)) {
			t.Errorf("%+v: %v", c, err)
		}
		_, err = newComparison(bench.Options{Runs: c.want, Calls: c.calls}, server, server)
		testenv.Check(t, err)
	}
}
