package tokens

import (
	"slices"
	"strings"
	"unicode"

	"github.com/mcpfine/mcpfine/bench/record"
)

// cut is a member to remove.
type cut struct {
	parent, member *node
	path           string
}

func cutAt(parent *node, path, key string) cut {
	return cut{parent, parent.Get(key), strings.TrimPrefix(path+"."+key, ".")}
}

// cause finds what can go from a tool for one reason.
type cause struct {
	name string
	find func(tool *node, documents []*document) []cut
}

// safeCauses change nothing that a validator or a host acts on. They apply in this order, each to what
// the last one left, so that their savings sum.
var safeCauses = []cause{
	{record.UnreachableDefs, unreachableDefinitions},
	{record.Dialect, needlessDialect},
	{record.Defaults, defaultValues},
	{record.Titles, repeatedTitles},
}

func unreachableDefinitions(_ *node, documents []*document) (cuts []cut) {
	for _, d := range documents {
		for _, container := range d.Children {
			if !isDefinitions(container) || d.opaque || d.pinned[container] && !slices.ContainsFunc(container.Children, func(n *node) bool { return d.pinned[n] }) {
				continue
			}
			if !d.pinned[container] {
				cuts = append(cuts, cut{d.node, container, d.path + "." + container.Key})
				continue
			}
			for _, definition := range container.Children {
				if !d.pinned[definition] {
					cuts = append(cuts, cut{container, definition, d.path + "." + container.Key + "." + definition.Key})
				}
			}
		}
	}
	return cuts
}

// Without $schema the dialect is 2020-12. These keywords mean something else, or nothing, in an earlier one.
var changedSince = map[string][]string{
	"draft/2019-09": {"additionalItems", "prefixItems", "dependencies", "unevaluatedItems", "$recursiveAnchor"},
	"draft-07": {
		"additionalItems", "prefixItems", "dependencies", "dependentRequired", "dependentSchemas", "unevaluatedItems", "unevaluatedProperties",
		"minContains", "maxContains", "format", "contentEncoding", "contentMediaType",
	},
}

func needlessDialect(_ *node, documents []*document) (cuts []cut) {
	for _, d := range documents {
		_, dialect, _ := strings.Cut(strings.TrimSuffix(d.Get("$schema").Str(), "#"), "://json-schema.org/")
		dialect = strings.TrimSuffix(dialect, "/schema")
		changed, earlier := changedSince[dialect]
		if dialect == "draft/2020-12" || earlier && !d.opaque && !d.uses(changed...) && !slices.ContainsFunc(d.sites, dependsOnDialect) {
			cuts = append(cuts, cutAt(d.node, d.path, "$schema"))
		}
	}
	return cuts
}

// A list under items was a tuple, and draft 7 ignores the keywords beside a $ref.
func dependsOnDialect(s site) bool {
	return s.Get("items").Is('[') || s.Get("$ref") != nil && slices.ContainsFunc(s.Children, func(member *node) bool {
		return !slices.Contains([]string{"$ref", "description", "title", "default", "$schema", "$defs", "definitions"}, member.Key)
	})
}

var (
	toolDefaults = map[string]map[string]string{
		"annotations": {"readOnlyHint": "false", "destructiveHint": "true", "idempotentHint": "false", "openWorldHint": "true"},
		"execution":   {"taskSupport": `"forbidden"`},
	}
	keywordDefaults = map[string]string{
		"required": "[]", "uniqueItems": "false", "minLength": "0", "minItems": "0", "minProperties": "0",
		"deprecated": "false", "readOnly": "false", "writeOnly": "false",
	}
)

func hasValue(member *node, value string) bool {
	return len(member.Children) == 0 && value != "" && string(member.Compact()) == value
}

func defaultValues(tool *node, documents []*document) (cuts []cut) {
	for _, section := range tool.Children {
		if defaults := toolDefaults[section.Key]; defaults != nil && section.Is('{') {
			cuts = append(cuts, cutMembers(tool, section, func(member *node) bool { return hasValue(member, defaults[member.Key]) })...)
		}
	}
	for _, d := range documents {
		// Beside unevaluatedProperties, even a true additionalProperties has an effect.
		openByDefault := !d.opaque && !d.uses("unevaluatedProperties")
		for _, s := range d.sites {
			for _, keyword := range s.Children {
				isDefault := hasValue(keyword, keywordDefaults[keyword.Key]) || openByDefault && keyword.Key == "additionalProperties" && keyword.Is('t')
				if isDefault && !d.pinned[keyword] {
					cuts = append(cuts, cut{s.node, keyword, s.path + "." + keyword.Key})
				}
			}
		}
	}
	return cuts
}

// cutMembers cuts from a section of a tool, and cuts the section if that would leave it empty.
func cutMembers(tool, section *node, goes func(member *node) bool) (cuts []cut) {
	for _, member := range section.Children {
		if goes(member) {
			cuts = append(cuts, cut{section, member, section.Key + "." + member.Key})
		}
	}
	if len(cuts) == len(section.Children) {
		return []cut{{tool, section, section.Key}}
	}
	return cuts
}

// repeats reports whether a title is one of the names but for case and separators.
func repeats(title *node, names ...string) bool {
	bare := func(text string) string {
		return strings.Map(func(r rune) rune {
			if strings.ContainsRune(" _-.", r) {
				return -1
			}
			return unicode.ToLower(r)
		}, text)
	}
	return title.Is('"') && slices.ContainsFunc(names, func(name string) bool { return name != "" && bare(name) == bare(title.Text) })
}

func repeatedTitles(tool *node, documents []*document) (cuts []cut) {
	name, title, annotations := tool.Get("name").Str(), tool.Get("title"), tool.Get("annotations")
	// Hosts show title, then annotations.title, then name, so removing one must not bring up another.
	if repeats(title, name) && (annotations.Get("title") == nil || repeats(annotations.Get("title"), name)) {
		cuts = append(cuts, cutAt(tool, "", "title"))
	}
	if repeats(annotations.Get("title"), name, title.Str()) {
		cuts = append(cuts, cutMembers(tool, annotations, func(member *node) bool { return member.Key == "title" })...)
	}
	for _, d := range documents {
		for _, s := range d.sites {
			if title := s.Get("title"); repeats(title, s.name) || s.node == d.node && repeats(title, name, name+"Arguments", name+"Output") {
				cuts = append(cuts, cutAt(s.node, s.path, "title"))
			}
		}
	}
	return cuts
}

// choices are for the author to weigh, since each removes information. Each is counted by itself,
// after the safe changes.
func choices() []cause {
	const largeEnum, longDescription = 30, 40
	seen := map[string]bool{}
	eachSite := func(key string, goes func(*node) bool) func(*node, []*document) []cut {
		return func(tool *node, documents []*document) (cuts []cut) {
			sites := []site{{node: tool}}
			for _, d := range documents {
				sites = append(sites, d.sites...)
			}
			for _, s := range sites {
				if member := s.Get(key); member != nil && goes(member) {
					cuts = append(cuts, cutAt(s.node, s.path, key))
				}
			}
			return cuts
		}
	}
	return []cause{
		{record.OutputSchemas, func(tool *node, _ []*document) []cut {
			return eachSite("outputSchema", func(*node) bool { return true })(tool, nil)
		}},
		{record.LargeEnums, eachSite("enum", func(enum *node) bool { return len(enum.Children) >= largeEnum })},
		{record.RepeatedDescriptions, eachSite("description", func(description *node) bool {
			if len(description.Str()) < longDescription {
				return false
			}
			defer func() { seen[description.Text] = true }()
			return seen[description.Text]
		})},
	}
}
