package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/refusal"
)

// newlyRefused judges both sides by today's rules, which a saved base may not have known.
func newlyRefused(p pair) []record.Refusal {
	const most = 200
	type known struct{ id, tool, path, fault string }
	before := map[known]bool{}
	for _, f := range refusal.InCatalogue(p.base) {
		before[known{f.ID, f.Tool, f.Path, f.Fault}] = true
	}
	added := slices.DeleteFunc(refusal.InCatalogue(p.head),
		func(f record.Refusal) bool { return before[known{f.ID, f.Tool, f.Path, f.Fault}] })
	return added[:min(len(added), most)]
}

func ofRefusals(target *record.Target) []Finding {
	if !target.FailOnRefusal || !target.Measurable() {
		return nil
	}
	f := Finding{Subject: target.Name, TargetID: target.ID, Name: "refusals", Outcome: record.Pass}
	switch {
	case target.Refusals == nil || target.Tools != nil && target.Tools.Incomplete && len(target.Refusals.Faults) == 0:
		f.Outcome, f.Detail = record.Unmeasured, "its whole list of tools was not seen, so refusals are unchecked"
	case len(target.Refusals.Faults) > 0:
		f.Outcome, f.Detail = record.Fail, refusal.Describe(target.Refusals.Faults)
	default:
		return []Finding{f}
	}
	f.reason = target.Name + ": " + f.Detail + "."
	return []Finding{f}
}

func failsOnRefusal(t *record.Target) bool {
	return t.FailOnRefusal && t.Refusals != nil && len(t.Refusals.Faults) > 0
}

func ofModels(target *record.Target) (findings []Finding) {
	for _, r := range cmp.Or(target.Tools, &record.Tools{}).Rendered {
		if r.Error != "" {
			findings = append(findings, Finding{
				Subject: target.Name, TargetID: target.ID, Name: r.Model, Outcome: record.Unmeasured, Detail: r.Error,
				reason: fmt.Sprintf("%s was not counted for %s: %s.", target.Name, r.Model, strings.TrimSuffix(r.Error, ".")),
			})
		}
	}
	return findings
}
