package analyze

import (
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/lazy"
)

// optionalCauses returns the savings that remove information, so the server's author has to decide on them. Each is counted
// separately, after the safe changes.
func optionalCauses() []cause {
	return []cause{
		{record.Dialect, unnecessaryDialect},
		{record.DefaultHints, defaultHints},
		{record.OutputSchemas, outputSchema},
		{record.NullableAnyOf, nullableAnyOf},
		{record.DeprecatedTools, deprecatedTool},
		{record.LargeEnums, largeEnums},
		{record.RepeatedDescriptions, seenDescriptions{}.repeated},
	}
}

func outputSchema(tool *node, _ []*document) []cut {
	if tool.Get("outputSchema") == nil {
		return nil
	}
	return []cut{cutAt(tool, "", "outputSchema")}
}

func largeEnums(tool *node, documents []*document) []cut {
	const largeEnum = 30
	return cutEverywhere(tool, documents, "enum", func(enum *node) bool { return len(enum.Children) >= largeEnum })
}

// seenDescriptions is shared by all tools in a list, so that repeats are found across tools.
type seenDescriptions map[string]bool

func (seen seenDescriptions) repeated(tool *node, documents []*document) []cut {
	const longDescription = 40
	return cutEverywhere(tool, documents, "description", func(description *node) bool {
		if len(description.Str()) < longDescription {
			return false
		}
		isRepeat := seen[description.Text]
		seen[description.Text] = true
		return isRepeat
	})
}

// cutEverywhere returns cuts for a key in the tool and in each of its schemas, wherever the value matches.
func cutEverywhere(tool *node, documents []*document, key string, matches func(member *node) bool) (cuts []cut) {
	sites := []site{{Node: tool}}
	for _, d := range documents {
		sites = append(sites, d.sites...)
	}
	for _, s := range sites {
		if member := s.Get(key); member != nil && matches(member) {
			cuts = append(cuts, cutAt(s.Node, s.Path, key))
		}
	}
	return cuts
}

// nullableAnyOf replaces "X or null" with X in optional arguments.
func nullableAnyOf(_ *node, documents []*document) (cuts []cut) {
	for _, d := range documents {
		if d.Path != "inputSchema" {
			continue
		}
		for _, s := range d.sites {
			required := map[string]bool{}
			for _, name := range s.Get("required").Items() {
				required[name.Text] = true
			}
			for _, property := range s.Get("properties").Items() {
				if !required[property.Key] && !d.pinned[property.Get("anyOf")] {
					cuts = append(cuts, withoutNull(property, s.Path+".properties."+property.Key)...)
				}
			}
		}
	}
	return cuts
}

func withoutNull(property *node, path string) []cut {
	branches := property.Get("anyOf").Items()
	null := slices.IndexFunc(branches, func(b *node) bool { return b.Get("type").Str() == "null" })
	if len(branches) != 2 || null < 0 || !branches[1-null].Is('{') {
		return nil
	}
	merge := cutAt(property, path, "anyOf")
	for _, keyword := range branches[1-null].Children {
		if property.Get(keyword.Key) == nil {
			merge.with = append(merge.with, keyword)
		}
	}
	if property.Get("default").Is('n') {
		return []cut{merge, {parent: property, member: property.Get("default")}}
	}
	return []cut{merge}
}

// selfDeprecation matches text that marks the tool itself as deprecated, but not text such as "lists deprecated packages".
var selfDeprecation = lazy.Regexp(`(?i)(^|[.!\n]\s*)[^\w\s]*\s*deprecated\s*([:.!,\])*–—]|- |$)|[(\[]deprecated[)\]]\W*$|@deprecated|` +
	`this (tool|function|endpoint|method) (is|has been) (now )?deprecated`)

func deprecatedTool(tool *node, _ []*document) (cuts []cut) {
	isMarked := func(key string) bool {
		text := tool.Get(key).Str()
		return strings.Contains(strings.ToLower(text), "deprecated") && selfDeprecation().MatchString(text)
	}
	if !isMarked("description") && !isMarked("title") && !tool.Get("inputSchema", "deprecated").Is('t') {
		return nil
	}
	for _, member := range tool.Children {
		cuts = append(cuts, cut{parent: tool, member: member})
	}
	cuts[0].path = "(the whole tool)"
	return cuts
}
