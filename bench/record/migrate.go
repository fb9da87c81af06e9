package record

import (
	"cmp"
	"slices"

	"github.com/mcpfine/mcpfine/internal/warning"
)

// migrate fills in the keys that a record from an earlier release lacks, so that no other code has to handle old records.
// It does not change any stored figure.
func (r *Run) migrate() {
	r.Identify()
	for _, t := range r.Targets {
		t.migrateMemory()
		t.migrateSession()
		t.migrateResults()
		for _, versus := range []*Versus{t.Versus, t.VersusDirect} {
			if versus != nil {
				versus.Estimator = cmp.Or(versus.Estimator, Median)
			}
		}
	}
	if slices.ContainsFunc(r.Targets, func(t *Target) bool { return t.Versus != nil }) {
		r.pairWithRuntimes()
	} else { // the first release stored no differences
		r.Pair("")
	}
	r.View = cmp.Or(r.View, r.likelyView())
}

func (t *Target) migrateMemory() {
	switch {
	case t.Memory == nil || t.Memory.Counted != "":
	case t.HasWarning(warning.InContainer):
		t.Memory.Counted = CountedByEngine
	default:
		t.Memory.Counted = CountedSum
	}
}

// migrateSession copies the size of binary data to the steps. The second release only recorded it on each tool's first result.
func (t *Target) migrateSession() {
	if t.Session == nil {
		return
	}
	for _, p := range t.Payloads {
		first := slices.IndexFunc(t.Session.Steps, func(step Step) bool { return p.Kind == KindCall && step.Tool == p.Name })
		hasAny := slices.ContainsFunc(t.Session.Steps, func(step Step) bool { return step.Tool == p.Name && step.BinaryBytes > 0 })
		if first >= 0 && !hasAny {
			t.Session.Steps[first].BinaryBytes = p.BinaryBytes
		}
	}
}

// migrateResults records the rule by which the first two releases counted a result: by its text, if it had any.
func (t *Target) migrateResults() {
	if t.ResultRule != "" {
		return
	}
	for i, p := range t.Payloads {
		if p.Kind != KindCall {
			continue
		}
		t.ResultRule = FormText
		if p.ByKey["structuredContent"] > 0 {
			t.Payloads[i].Form = FormText
		}
	}
}

// likelyView infers the view from what was measured.
func (r *Run) likelyView() string {
	some := func(test func(*Target) bool) bool { return slices.ContainsFunc(r.Targets, test) }
	hasTools := some(func(t *Target) bool { return t.Tools != nil })
	switch {
	case r.Gate != nil && len(r.Gate.Comparisons) > 0:
		return ViewCompare
	case len(r.Targets) > 0 && !some(func(t *Target) bool { return t.Tap == nil }):
		return ViewTap
	case r.History != nil:
		return ViewHistory
	case some(func(t *Target) bool { return t.Labels[LabelKind] == "incident" }):
		return ViewSuite
	case some(func(t *Target) bool { return t.Footprint != nil || t.Behaviour != nil || t.Load != nil }):
		return ViewTables
	case some(func(t *Target) bool { return t.Session != nil }) && !some(func(t *Target) bool { return t.Startup != nil }):
		return ViewSession
	case some(func(t *Target) bool { return t.Why != nil }) && !hasTools:
		return ViewWhy
	case r.Config != "" && hasTools:
		return ViewSetup
	}
	return ViewTables
}
