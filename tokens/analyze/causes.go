package analyze

import (
	"slices"
	"strings"
	"unicode"

	"github.com/mcpfine/mcpfine/bench/record"
)

// cut is a member to remove, with any that take its place. One without a path is part of another change.
type cut struct {
	parent, member *node
	path           string
	with           []*node
}

func cutAt(parent *node, path, key string) cut {
	return cut{parent: parent, member: parent.Get(key), path: strings.TrimPrefix(path+"."+key, ".")}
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
	{record.Defaults, defaultValues},
	{record.Titles, repeatedTitles},
}

func unreachableDefinitions(_ *node, documents []*document) (cuts []cut) {
	for _, d := range documents {
		if d.opaque {
			continue
		}
		isPinned := func(n *node) bool { return d.pinned[n] }
		for _, container := range d.Children {
			// A reference that ends at the container itself keeps all of it.
			wholeIsUsed := isPinned(container) && !slices.ContainsFunc(container.Children, isPinned)
			if !isDefinitions(container) || wholeIsUsed {
				continue
			}
			if !isPinned(container) {
				cuts = append(cuts, cut{parent: d.Node, member: container, path: d.Path + "." + container.Key})
				continue
			}
			for _, definition := range container.Children {
				if !isPinned(definition) {
					cuts = append(cuts, cut{parent: container, member: definition,
						path: d.Path + "." + container.Key + "." + definition.Key})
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
		"additionalItems", "prefixItems", "dependencies", "dependentRequired", "dependentSchemas", "unevaluatedItems",
		"unevaluatedProperties", "minContains", "maxContains", "format", "contentEncoding", "contentMediaType",
	},
}

// needlessDialect is no safe cause: hosts pick their validator by $schema.
func needlessDialect(_ *node, documents []*document) (cuts []cut) {
	for _, d := range documents {
		_, dialect, _ := strings.Cut(strings.TrimSuffix(d.Get("$schema").Str(), "#"), "://json-schema.org/")
		dialect = strings.TrimSuffix(dialect, "/schema")
		changed, earlier := changedSince[dialect]
		meansTheSame := earlier && !d.opaque && !d.uses(changed...) && !slices.ContainsFunc(d.sites, dependsOnDialect)
		if dialect == "draft/2020-12" || meansTheSame {
			cuts = append(cuts, cutAt(d.Node, d.Path, "$schema"))
		}
	}
	return cuts
}

// A list under items was a tuple, and draft 7 ignores the keywords beside a $ref.
func dependsOnDialect(s site) bool {
	if s.Get("items").Is('[') {
		return true
	}
	return s.Get("$ref") != nil && slices.ContainsFunc(s.Children, mattersBesideRef)
}

func mattersBesideRef(member *node) bool {
	return !slices.Contains([]string{"$ref", "description", "title", "default", "$schema", "$defs", "definitions"}, member.Key)
}

var (
	hintDefaults = map[string]string{"readOnlyHint": "false", "destructiveHint": "true", "idempotentHint": "false",
		"openWorldHint": "true"}
	executionDefaults = map[string]string{"taskSupport": `"forbidden"`}
	keywordDefaults   = map[string]string{
		"required": "[]", "uniqueItems": "false", "minLength": "0", "minItems": "0", "minProperties": "0",
		"deprecated": "false", "readOnly": "false", "writeOnly": "false",
	}
)

func hasValue(member *node, value string) bool {
	return len(member.Children) == 0 && value != "" && string(member.Compact()) == value
}

// defaultsIn cuts the members of one of a tool's sections that have their default value.
func defaultsIn(tool *node, key string, defaults map[string]string) []cut {
	section := tool.Get(key)
	if !section.Is('{') {
		return nil
	}
	return cutMembers(tool, section, func(member *node) bool { return hasValue(member, defaults[member.Key]) })
}

// defaultHints is no safe cause: hosts decide when to ask the user from the hints that are present.
func defaultHints(tool *node, _ []*document) []cut {
	return defaultsIn(tool, "annotations", hintDefaults)
}

func defaultValues(tool *node, documents []*document) []cut {
	cuts := defaultsIn(tool, "execution", executionDefaults)
	for _, d := range documents {
		// Beside unevaluatedProperties, even a true additionalProperties has an effect.
		openByDefault := !d.opaque && !d.uses("unevaluatedProperties")
		for _, s := range d.sites {
			for _, keyword := range s.Children {
				saysOpen := keyword.Key == "additionalProperties" && keyword.Is('t')
				isDefault := hasValue(keyword, keywordDefaults[keyword.Key]) || openByDefault && saysOpen
				if isDefault && !d.pinned[keyword] {
					cuts = append(cuts, cut{parent: s.Node, member: keyword, path: s.Path + "." + keyword.Key})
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
			cuts = append(cuts, cut{parent: section, member: member, path: section.Key + "." + member.Key})
		}
	}
	if len(cuts) == len(section.Children) {
		return []cut{{parent: tool, member: section, path: section.Key}}
	}
	return cuts
}

// repeats reports whether a title is one of the names but for case and separators.
func repeats(title *node, names ...string) bool {
	if !title.Is('"') {
		return false
	}
	return slices.ContainsFunc(names, func(name string) bool { return name != "" && bare(name) == bare(title.Text) })
}

// bare is a text in lower case and without separators.
func bare(text string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(" _-.", r) {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
}

func repeatedTitles(tool *node, documents []*document) (cuts []cut) {
	name := tool.Get("name").Str()
	title := tool.Get("title")
	annotations := tool.Get("annotations")
	// Hosts show title, then annotations.title, then name, so removing one must not bring up another.
	if repeats(title, name) && (annotations.Get("title") == nil || repeats(annotations.Get("title"), name)) {
		cuts = append(cuts, cutAt(tool, "", "title"))
	}
	if repeats(annotations.Get("title"), name, title.Str()) {
		cuts = append(cuts, cutMembers(tool, annotations, func(member *node) bool { return member.Key == "title" })...)
	}
	for _, d := range documents {
		for _, s := range d.sites {
			title := s.Get("title")
			isRoot := s.Node == d.Node
			if repeats(title, s.Name) || isRoot && repeats(title, name, name+"Arguments", name+"Output") {
				cuts = append(cuts, cutAt(s.Node, s.Path, "title"))
			}
		}
	}
	return cuts
}
