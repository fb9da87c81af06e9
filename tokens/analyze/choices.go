package analyze

import (
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/lazy"
)

// choices are for the author to weigh, since each removes information. Each is counted by itself,
// after the safe changes.
func choices() []cause {
	return []cause{
		{record.Dialect, needlessDialect},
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

// seenDescriptions lasts for a catalogue, so that a repeat is found across its tools.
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

// cutEverywhere cuts a key from the tool and from each of its schemas, where its value is one that goes.
func cutEverywhere(tool *node, documents []*document, key string, goes func(member *node) bool) (cuts []cut) {
	sites := []site{{Node: tool}}
	for _, d := range documents {
		sites = append(sites, d.sites...)
	}
	for _, s := range sites {
		if member := s.Get(key); member != nil && goes(member) {
			cuts = append(cuts, cutAt(s.Node, s.Path, key))
		}
	}
	return cuts
}

// nullableAnyOf puts X in place of "X or null" for an argument that may be left out anyway.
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
	merge.with = slices.DeleteFunc(slices.Clone(branches[1-null].Children),
		func(keyword *node) bool { return property.Get(keyword.Key) != nil })
	if property.Get("default").Is('n') {
		return []cut{merge, {parent: property, member: property.Get("default")}}
	}
	return []cut{merge}
}

// A tool that lists deprecated packages does not call itself so.
var selfDeprecation = lazy.Regexp(`(?i)(^|[.!\n]\s*)[^\w\s]*\s*deprecated\s*([:.!,\])*–—]|- |$)|[(\[]deprecated[)\]]\W*$|@deprecated|` +
	`this (tool|function|endpoint|method) (is|has been) (now )?deprecated`)

func deprecatedTool(tool *node, _ []*document) (cuts []cut) {
	saysSo := func(key string) bool {
		text := tool.Get(key).Str()
		return strings.Contains(strings.ToLower(text), "deprecated") && selfDeprecation().MatchString(text)
	}
	if !saysSo("description") && !saysSo("title") && !tool.Get("inputSchema", "deprecated").Is('t') {
		return nil
	}
	for _, member := range tool.Children {
		cuts = append(cuts, cut{parent: tool, member: member})
	}
	cuts[0].path = "(the whole tool)"
	return cuts
}
