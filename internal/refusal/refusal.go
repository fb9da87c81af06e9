// Package refusal finds the tools that a model's provider, or a client, would turn away. One such tool can fail every request.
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

// Find holds a catalogue against the rules. A fault that several rules find is listed once, with all who refuse it.
func Find(definitions []jsontext.Value, protocol *record.Protocol) (faults []record.Refusal) {
	isModern := protocol != nil && protocol.Era == "modern"
	for _, definition := range definitions {
		root, err := jsontree.Parse(definition)
		if err != nil {
			continue
		}
		t := &tool{root, schema.Sites(root.Get("inputSchema"), "inputSchema"), schema.Sites(root.Get("outputSchema"), "outputSchema"),
			isModern}
		faults = append(faults, under(cmp.Or(root.Get("name").Str(), "(unnamed)"), func(r Rule) []fault {
			if r.inTool == nil {
				return nil
			}
			return r.inTool(t)
		})...)
	}
	return append(under("", func(r Rule) []fault {
		if r.inCatalogue == nil {
			return nil
		}
		return r.inCatalogue(len(definitions))
	}), faults...)
}

func under(tool string, find func(Rule) []fault) (found []record.Refusal) {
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

// InCatalogue is Find for a target whose tools were counted.
func InCatalogue(target *record.Target) []record.Refusal {
	return Find(target.Tools.Definitions(), target.Protocol)
}

// Note puts the faults into a target's record, with one warning for each id.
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

// Describe spells out the first few faults, and counts the rest.
func Describe(faults []record.Refusal) string {
	const spelledOut = 3
	var sentences []string
	for _, f := range faults[:min(len(faults), spelledOut)] {
		sentences = append(sentences, f.String())
	}
	if rest := len(faults) - spelledOut; rest > 0 {
		sentences = append(sentences, fmt.Sprintf("The table refusals has %s more", show.Count(rest)))
	}
	return strings.Join(sentences, ". ")
}
