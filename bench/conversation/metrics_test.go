package conversation

import (
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/bench/record"
)

func withSteps(steps ...record.Step) *record.Target {
	target := &record.Target{}
	target.Session = record.NewSession(target, steps)
	return target
}

func TestOnlyTheSameSuccessfulCallsAreComparable(t *testing.T) {
	search := record.Step{Tool: "search", Outcome: record.OutcomeResult}
	failed := record.Step{Tool: "search", Outcome: record.OutcomeToolError}
	expected := record.Step{Tool: "search", Outcome: record.OutcomeToolError, ErrorExpected: true}
	for name, c := range map[string]struct {
		base, head *record.Target
		want       string
	}{
		"the same calls":    {withSteps(search), withSteps(search), ""},
		"an expected error": {withSteps(expected), withSteps(expected), ""},
		"one more call":     {withSteps(search), withSteps(search, search), "different calls"},
		"a failure in head": {withSteps(search), withSteps(failed), "the call to search failed"},
		"a failure in base": {withSteps(failed), withSteps(search), "the call to search failed"},
	} {
		if got := whyCallsNotComparable(c.base, c.head); !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s: %q", name, got)
		}
	}
}

func TestTheRangeOfASessionAddsUpTheRangesOfItsSteps(t *testing.T) {
	target := withSteps(
		record.Step{ArgumentTokens: 5, Tokens: 100, MinTokens: 90, MaxTokens: 130},
		record.Step{Tokens: 20, MinTokens: 20, MaxTokens: 21})
	if least, most := tokenRange(target); least != 115 || most != 156 {
		t.Errorf("from %v to %v", least, most)
	}
}
