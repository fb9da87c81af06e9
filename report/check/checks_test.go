package check

import (
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/report/section"
)

func TestACheckThatATargetLacksIsNotShownAsPassed(t *testing.T) {
	target := func(name string, checks ...record.Check) *record.Target {
		return &record.Target{Name: name, Checks: checks, Behaviour: &record.Behaviour{Works: map[string]string{"calls": record.Skip}}}
	}
	run := &record.Run{Targets: []*record.Target{
		target("a", record.Check{ID: "ping", Outcome: record.Pass}, record.Check{ID: "cursor", Outcome: record.Fail, Level: record.Should}),
		target("b", record.Check{ID: "ping", Outcome: record.Fail, Level: record.Must}),
	}}
	r := &section.Run{Given: run, Whole: run, Shown: run}
	testenv.Equal(t, allChecks(r).Grid(strings.Clone), [][]string{
		{"check", "a", "b"},
		{"ping", "passed", "failed MUST"},
		{"cursor", "failed SHOULD", "not tested"},
	})
	testenv.Equal(t, checkSummary(r).Grid(strings.Clone)[1], []string{"a", "1", "0", "1", "0", "0", "", "", "not measured", ""})
	testenv.Equal(t, checkSummary(r).Headlines, []string{
		"a passed 1 of 2 checks and failed 1 (1 SHOULD).",
		"b passed 0 of 1 check and failed 1 (1 MUST).",
	})
	testenv.Equal(t, allChecks(r).Rows[0][2].Plain, "fail MUST") // CSV keeps the stored value
	failures := checkFailures(r).Rows
	testenv.Equal(t, failures[0][0].Text+" "+failures[1][0].Text, "ping cursor") // a MUST comes first
}
