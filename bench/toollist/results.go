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

// results returns the tokens in the largest result of each tool that was called.
func results(t *record.Target) map[string]int {
	largest := map[string]int{}
	if t.Session != nil {
		for _, step := range t.Session.Steps {
			largest[step.Tool] = max(largest[step.Tool], step.MaxTokens)
		}
	}
	for _, p := range t.Payloads {
		if p.Kind == record.KindCall && p.Body != nil {
			largest[p.Name] = max(largest[p.Name], p.Body.Tokens)
		}
	}
	return largest
}

func largestResult(t *record.Target) *float64 {
	counts := slices.Collect(maps.Values(results(t)))
	isExpected := func(p record.Payload) bool { return p.Kind == record.KindCall && (!p.Failed() || p.ErrorExpected) }
	if len(counts) == 0 || len(t.Payloads) > 0 && !slices.ContainsFunc(t.Payloads, isExpected) { // unexpected errors are not results
		return nil
	}
	return new(float64(slices.Max(counts)))
}

func resultsOver(t *record.Target, limit float64) []string {
	return metric.NamesOver(results(t), limit)
}

func blameLargestResult(_, t *record.Target) string {
	return BlameResult(nil, t, cmp.Or(stat.LargestFirst(results(t))...))
}

// BlameResult describes the path that grew most in a tool's result, or the largest path if base is nil. It returns "" if there is none.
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
		return fmt.Sprintf("the largest part of the result is %s, with %s", most, show.Plural(growth[most], "token"))
	case pathsOf(base, tool) == nil: // the base result was not JSON, or its record has no paths
		return fmt.Sprintf("the largest part of the result is now %s, with %s", most, show.Plural(growth[most], "token"))
	}
	return fmt.Sprintf("%s grew by %s", most, show.Plural(growth[most], "token"))
}

func pathsOf(t *record.Target, tool string) []record.PathTokens {
	if t == nil {
		return nil
	}
	for _, p := range t.Payloads {
		if p.Kind == record.KindCall && p.Name == tool {
			return p.ByPath
		}
	}
	return nil
}

// WhyResultsIncomparable returns the reason that the results of two targets cannot be compared, or "" if they can.
func WhyResultsIncomparable(base, head *record.Target) string {
	hasTwoForms := func(p record.Payload) bool { return p.Form != "" }
	if base.ResultRule == head.ResultRule || !slices.ContainsFunc(base.Payloads, hasTwoForms) {
		return ""
	}
	return fmt.Sprintf("base and head counted their results by different rules (%q and %q); measure base again with the same --host",
		base.ResultRule, head.ResultRule)
}
