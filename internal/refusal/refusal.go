// Package refusal finds the tools that a model provider or a client would reject. One such tool can make every request fail.
package refusal

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/schema"
	"github.com/mcpfine/mcpfine/internal/show"
)

const mostFaults = 1000

// Find checks a tool list against the rules. A fault that breaks several rules is listed once, with everyone who rejects it.
func Find(definitions []jsontext.Value, protocol *record.Protocol) (faults []record.Refusal) {
	isModern := protocol != nil && protocol.Era == "modern"
	for _, definition := range definitions {
		root, err := jsontree.Parse(definition)
		if err != nil {
			continue
		}
		t := &tool{root, schema.Sites(root.Get("inputSchema"), "inputSchema"), schema.Sites(root.Get("outputSchema"), "outputSchema"),
			isModern}
		faults = append(faults, applyRules(cmp.Or(root.Get("name").Str(), "(unnamed)"), func(r Rule) []fault {
			if r.inTool == nil {
				return nil
			}
			return r.inTool(t)
		})...)
	}
	return append(applyRules("", func(r Rule) []fault {
		if r.inToolList == nil {
			return nil
		}
		return r.inToolList(len(definitions))
	}), faults...)
}

// applyRules runs find for every rule and merges identical faults. tool is empty for the rules about the whole list.
func applyRules(tool string, find func(Rule) []fault) (found []record.Refusal) {
	places := map[fault]int{}
	for _, rule := range Rules {
		for _, f := range find(rule) {
			if _, known := places[f]; !known {
				places[f] = len(found)
				found = append(found, record.Refusal{ID: rule.ID, Tool: show.Clip(tool, 200), Path: show.Clip(f.path, 400), Fault: f.what,
					Edit: f.edit})
			}
			found[places[f]].By = append(found[places[f]].By, rule.By...)
		}
	}
	return found
}

// InToolList calls Find on the recorded tool list of a target.
func InToolList(target *record.Target) []record.Refusal {
	return Find(target.Tools.Definitions(), target.Protocol)
}

// Note stores the faults in a target's record and adds one warning for each rule ID.
func Note(target *record.Target, faults []record.Refusal) {
	target.Refusals = &record.Refusals{RulesOf: Date, ToolsBy: map[string]int{}, Faults: faults[:min(len(faults), mostFaults)]}
	type pair struct{ tool, by string }
	counted, byID := map[pair]bool{}, map[string][]record.Refusal{}
	for _, f := range faults {
		byID[f.ID] = append(byID[f.ID], f)
		for _, by := range f.By {
			if !counted[pair{f.Tool, by}] && f.Tool != "" {
				counted[pair{f.Tool, by}] = true
				target.Refusals.ToolsBy[by]++
			}
		}
	}
	target.Warnings = slices.DeleteFunc(target.Warnings, func(w record.Warning) bool { return byID[w.ID] != nil })
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		target.Warn(id, Describe(byID[id]))
	}
}

// Describe returns the first few faults in full, followed by the number of remaining faults.
func Describe(faults []record.Refusal) string {
	const shownInFull = 3
	var sentences []string
	for _, f := range faults[:min(len(faults), shownInFull)] {
		sentences = append(sentences, f.String())
	}
	if rest := len(faults) - shownInFull; rest > 0 {
		sentences = append(sentences, fmt.Sprintf("Use --table refusals to see %s more", show.Count(rest)))
	}
	return strings.Join(sentences, ". ")
}
