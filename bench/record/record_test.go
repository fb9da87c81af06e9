package record

import (
	"bytes"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestIDsAreUniqueSafeAndRepeatable(t *testing.T) {
	safe := regexp.MustCompile(`^[a-z0-9_+][a-z0-9_.+-]{0,65}$`)
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.OneOf(rapid.String(), rapid.StringMatching(`[a/ .A-]{0,3}(-2)?`), rapid.StringMatching(`x{70}[ab]`))
		first, second, seen := IDs{}, IDs{}, map[string]bool{}
		for _, name := range rapid.SliceOf(name).Draw(t, "names") {
			id := first.New(name)
			if seen[id] || !safe.MatchString(id) || id != second.New(name) {
				t.Fatalf("%q gave %q", name, id)
			}
			seen[id] = true
		}
	})
}

// gated returns a comparison as the first release wrote it, with no ids.
func gated(tokens int) *Run {
	return &Run{
		Targets: []*Target{{Name: "base: s"}, {Name: "head: s", Tools: &Tools{Listing: Listing{Tokens: tokens}}}},
		Gate: &Gate{
			Comparisons: []Comparison{{Name: "s", Base: "base: s", Head: "head: s"}},
			Budgets:     []BudgetCheck{{Target: "head: s", Value: new(float64(tokens))}},
		},
	}
}

func TestAMergedGateStillRefersToItsOwnTargets(t *testing.T) {
	merged, err := Merge(gated(10), gated(20), gated(30))
	if err != nil || len(merged.Targets) != 6 || len(merged.Parts) != 3 {
		t.Fatalf("%+v %v", merged, err)
	}
	names := map[string]bool{}
	for i, budget := range merged.Gate.Budgets {
		target, comparison := merged.Target(budget.TargetID), merged.Gate.Comparisons[i]
		if target.Name != budget.Target || float64(target.Tools.Tokens) != *budget.Value || target.Part != i+1 {
			t.Errorf("%+v refers to %+v", budget, target)
		}
		if merged.Target(comparison.HeadID) != target || merged.Target(comparison.BaseID).Part != i+1 || names[comparison.Name] {
			t.Errorf("%+v", comparison)
		}
		names[comparison.Name] = true
	}
}

func TestARecordSurvivesARoundTrip(t *testing.T) {
	var text bytes.Buffer
	run := &Run{Format: Format, Targets: []*Target{{ID: "a", Startup: NewTiming([]float64{3, 1, 2})}}}
	if err := run.Write(&text); err != nil || strings.Contains(text.String(), "memory") {
		t.Fatalf("%v: %s", err, &text)
	}
	if again, err := parse(text.Bytes()); err != nil || again.Target("a").Startup.MedianMS != 2 {
		t.Errorf("%+v %v", again, err)
	}
}
