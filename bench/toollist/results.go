package toollist

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/metric"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/stat"
)

// results has the heaviest answer of each tool that was called.
func results(t *record.Target) map[string]int {
	heaviest := map[string]int{}
	for _, step := range cmp.Or(t.Session, &record.Session{}).Steps {
		heaviest[step.Tool] = max(heaviest[step.Tool], step.MaxTokens)
	}
	for _, p := range t.Payloads {
		if p.Kind == record.KindCall && p.Body != nil {
			heaviest[p.Name] = max(heaviest[p.Name], p.Body.Tokens)
		}
	}
	return heaviest
}

func heaviestResult(t *record.Target) *float64 {
	counts := slices.Collect(maps.Values(results(t)))
	isMeant := func(p record.Payload) bool { return p.Kind == record.KindCall && (!p.Failed() || p.ErrorExpected) }
	if len(counts) == 0 || len(t.Payloads) > 0 && !slices.ContainsFunc(t.Payloads, isMeant) { // errors alone say nothing of results
		return nil
	}
	return new(float64(slices.Max(counts)))
}

func resultsOver(t *record.Target, limit float64) []string {
	return metric.NamesOver(results(t), limit)
}

func blameHeaviestResult(_, t *record.Target) string {
	return BlameResult(nil, t, cmp.Or(stat.LargestFirst(results(t))...))
}

// BlameResult names the path that grew most in a tool's result, or without a base the heaviest. It is empty if none is known.
func BlameResult(base, head *record.Target, tool string) string {
	growth := map[string]int{}
	for _, path := range pathsOf(head, tool) {
		growth[path.Path] += path.Tokens
	}
	for _, path := range pathsOf(base, tool) {
		growth[path.Path] -= path.Tokens
	}
	delete(growth, record.OtherPaths)
	most := cmp.Or(stat.LargestFirst(growth)...)
	switch {
	case growth[most] <= 0:
		return ""
	case base == nil:
		return fmt.Sprintf("its heaviest path is %s, with %s", most, show.Plural(growth[most], "token"))
	case pathsOf(base, tool) == nil: // there was no JSON, or its record has no paths
		return fmt.Sprintf("its heaviest path is now %s, with %s", most, show.Plural(growth[most], "token"))
	}
	return fmt.Sprintf("%s grew by %s", most, show.Plural(growth[most], "token"))
}

func pathsOf(t *record.Target, tool string) []record.PathTokens {
	for _, p := range cmp.Or(t, &record.Target{}).Payloads {
		if p.Kind == record.KindCall && p.Name == tool {
			return p.ByPath
		}
	}
	return nil
}

// UnlikeResults says why the results of two targets were not counted alike. It is empty if they were, or if it cannot matter.
func UnlikeResults(base, head *record.Target) string {
	hasTwoForms := func(p record.Payload) bool { return p.Form != "" }
	if base.ResultRule == head.ResultRule || !slices.ContainsFunc(base.Payloads, hasTwoForms) {
		return ""
	}
	return fmt.Sprintf("base's results were counted by the rule %q and head's by %q; measure the base again, with the same --host",
		base.ResultRule, head.ResultRule)
}
