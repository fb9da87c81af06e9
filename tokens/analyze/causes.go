package analyze

import (
	"slices"
	"strings"
	"unicode"

	"github.com/mcpfine/mcpfine/bench/record"
)

// cut is a member to remove, and any members that replace it. A cut without a path is part of another cut and is not reported.
type cut struct {
	parent, member *node
	path           string
	with           []*node
}

func cutAt(parent *node, path, key string) cut {
	return cut{parent: parent, member: parent.Get(key), path: strings.TrimPrefix(path+"."+key, ".")}
}

// cause finds the members that can be removed from a tool for one reason.
type cause struct {
	name string
	find func(tool *node, documents []*document) []cut
}

// safeCauses change nothing that a validator or a host acts on. They are applied in this order, each to the output of the previous
// one, so that their savings add up.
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
			// A reference to the container itself keeps all of its definitions.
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

// changedSince lists, for each earlier dialect, the keywords whose meaning differs in 2020-12, which is the default without $schema.
var changedSince = map[string][]string{
	"draft/2019-09": {"additionalItems", "prefixItems", "dependencies", "unevaluatedItems", "$recursiveAnchor"},
	"draft-07": {
		"additionalItems", "prefixItems", "dependencies", "dependentRequired", "dependentSchemas", "unevaluatedItems",
		"unevaluatedProperties", "minContains", "maxContains", "format", "contentEncoding", "contentMediaType",
	},
}

// unnecessaryDialect finds $schema keywords that do not affect the schema's meaning. Removing them is optional rather than safe,
// because hosts use $schema to choose a validator.
func unnecessaryDialect(_ *node, documents []*document) (cuts []cut) {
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

// dependsOnDialect reports whether a schema has a form that changed meaning: an array under items used to be a tuple, and draft 7
// ignores the keywords next to a $ref.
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

// defaultsIn returns cuts for the members of tool[key] that are set to their default value.
func defaultsIn(tool *node, key string, defaults map[string]string) []cut {
	section := tool.Get(key)
	if !section.Is('{') {
		return nil
	}
	return cutMembers(tool, section, func(member *node) bool { return hasValue(member, defaults[member.Key]) })
}

// defaultHints finds annotation hints that are set to their default. Removing them is optional rather than safe, because hosts use
// the hints that are present to decide when to ask the user.
func defaultHints(tool *node, _ []*document) []cut {
	return defaultsIn(tool, "annotations", hintDefaults)
}

func defaultValues(tool *node, documents []*document) []cut {
	cuts := defaultsIn(tool, "execution", executionDefaults)
	for _, d := range documents {
		// With unevaluatedProperties, even "additionalProperties": true has an effect.
		openByDefault := !d.opaque && !d.uses("unevaluatedProperties")
		for _, s := range d.sites {
			for _, keyword := range s.Children {
				allowsAny := keyword.Key == "additionalProperties" && keyword.Is('t')
				isDefault := hasValue(keyword, keywordDefaults[keyword.Key]) || openByDefault && allowsAny
				if isDefault && !d.pinned[keyword] {
					cuts = append(cuts, cut{parent: s.Node, member: keyword, path: s.Path + "." + keyword.Key})
				}
			}
		}
	}
	return cuts
}

// cutMembers returns cuts for the matching members of a section, or one cut for the whole section if all of them match.
func cutMembers(tool, section *node, matches func(member *node) bool) (cuts []cut) {
	for _, member := range section.Children {
		if matches(member) {
			cuts = append(cuts, cut{parent: section, member: member, path: section.Key + "." + member.Key})
		}
	}
	if len(cuts) == len(section.Children) {
		return []cut{{parent: tool, member: section, path: section.Key}}
	}
	return cuts
}

// repeats reports whether a title equals one of the names, ignoring case and separators.
func repeats(title *node, names ...string) bool {
	if !title.Is('"') {
		return false
	}
	return slices.ContainsFunc(names, func(name string) bool { return name != "" && normalize(name) == normalize(title.Text) })
}

// normalize lowercases text and removes its separators.
func normalize(text string) string {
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
	// Hosts fall back from title to annotations.title to name, so removing one title must not expose a different one.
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
