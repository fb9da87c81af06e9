// Package breaking compares two catalogues by meaning, and finds what would break those who use the first.
package breaking

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/jsontree"
)

// Between lists what head breaks of base, tools first.
func Between(base, head *record.Target) (all []record.Breaking) {
	if base.Tools != nil && head.Tools != nil {
		all = inTools(definitions(&base.Tools.Listing, "name"), definitions(&head.Tools.Listing, "name"))
	}
	if base.Prompts != nil && head.Prompts != nil {
		all = append(all, inPrompts(definitions(base.Prompts, "name"), definitions(head.Prompts, "name"))...)
	}
	all = append(all, inResources(base.Resources, head.Resources, "uri")...)
	return append(all, inResources(base.ResourceTemplates, head.ResourceTemplates, "uriTemplate")...)
}

type byName = map[string]*jsontree.Node

// eitherTree takes the folders of the two sides of --base-ref for one.
var eitherTree = strings.NewReplacer("$BASE", "$HEAD")

func definitions(listing *record.Listing, key string) byName {
	named := byName{}
	for _, item := range listing.Items {
		definition, _ := jsontree.Parse(item.Definition)
		named[eitherTree.Replace(cmp.Or(definition.Get(key).Str(), item.Name))] = definition
	}
	return named
}

func inTools(base, head byName) (all []record.Breaking) {
	successors := successorsOf(base, head)
	for _, name := range slices.Sorted(maps.Keys(base)) {
		before := base[name]
		after, isThere := head[name]
		var found []record.Breaking
		switch {
		case successors[name] != "":
			found = []record.Breaking{{Kind: record.BreaksRenamed, Detail: "is now " + successors[name]}}
		case !isThere:
			found = []record.Breaking{{Kind: record.BreaksRemoved, Detail: "is gone"}}
		case before != nil && after != nil: // an old record may have names alone
			found = slices.Concat(
				inArguments(before.Get("inputSchema"), after.Get("inputSchema")),
				inOutput(before.Get("outputSchema"), after.Get("outputSchema")),
				inHints(before.Get("annotations"), after.Get("annotations")))
		}
		for _, b := range found {
			b.Tool = name
			all = append(all, b)
		}
	}
	return all
}

// successorsOf pairs a tool that is gone with the one new tool that has its description, or else its arguments.
func successorsOf(base, head byName) map[string]string {
	likenesses := func(tool *jsontree.Node) (keys []string) {
		if description := tool.Get("description").Str(); description != "" {
			keys = append(keys, "says "+description)
		}
		if schema := tool.Get("inputSchema"); len(schema.Get("properties").Items()) > 0 {
			keys = append(keys, "takes "+string(schema.Compact()))
		}
		return keys
	}
	added := map[string][]string{}
	for name, tool := range head {
		if _, isOld := base[name]; !isOld {
			for _, key := range likenesses(tool) {
				added[key] = append(added[key], name)
			}
		}
	}
	successors := map[string]string{}
	for name, tool := range base {
		if _, isKept := head[name]; isKept {
			continue
		}
		for _, key := range likenesses(tool) {
			if len(added[key]) == 1 {
				successors[name] = cmp.Or(successors[name], added[key][0])
			}
		}
	}
	return successors
}

// inHints goes by the specification's defaults: a tool is destructive unless it says otherwise.
func inHints(base, head *jsontree.Node) []record.Breaking {
	destroys := func(hints *jsontree.Node) bool {
		return !hints.Get("readOnlyHint").Is('t') && !hints.Get("destructiveHint").Is('f')
	}
	if destroys(head) && !destroys(base) {
		return []record.Breaking{{Kind: record.BreaksDestructive, Path: "annotations", Detail: "now mark it as destructive"}}
	}
	return nil
}

func inPrompts(base, head byName) (all []record.Breaking) {
	argumentsOf := func(prompt *jsontree.Node) map[string]bool {
		required := map[string]bool{}
		for _, argument := range prompt.Get("arguments").Items() {
			required[argument.Get("name").Str()] = argument.Get("required").Is('t')
		}
		return required
	}
	for _, name := range slices.Sorted(maps.Keys(base)) {
		add := func(kind, path, detail string) {
			all = append(all, record.Breaking{Tool: name, Of: "prompt", Kind: kind, Path: path, Detail: detail})
		}
		if _, isThere := head[name]; !isThere {
			add(record.BreaksRemoved, "", "is gone")
			continue
		}
		before, after := argumentsOf(base[name]), argumentsOf(head[name])
		for _, argument := range slices.Sorted(maps.Keys(before)) {
			if _, isThere := after[argument]; !isThere {
				add(record.BreaksArgumentRemoved, argument, "is gone")
			}
		}
		for _, argument := range slices.Sorted(maps.Keys(after)) {
			if after[argument] && !before[argument] {
				add(record.BreaksRequired, argument, "is now required")
			}
		}
	}
	return all
}

func inResources(base, head *record.Listing, key string) (all []record.Breaking) {
	if base == nil || head == nil {
		return nil
	}
	kept := definitions(head, key)
	for _, uri := range slices.Sorted(maps.Keys(definitions(base, key))) {
		if _, isThere := kept[uri]; !isThere {
			all = append(all, record.Breaking{Tool: uri, Of: "resource", Kind: record.BreaksRemoved, Detail: "is gone"})
		}
	}
	return all
}
