package analyze

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/show"
)

// tagsOf returns the tags, toolsets and categories in a tool's _meta and annotations.
func tagsOf(tool *node) (tags []string) {
	for _, metadata := range tool.Only("_meta", "annotations", "tags").Items() {
		metadata.Walk(func(n *node) {
			words := show.Words(n.Key)
			if len(words) == 0 || !slices.Contains([]string{"tag", "toolset", "group", "category"}, singular(words[len(words)-1])) {
				return
			}
			for _, value := range append(slices.Clone(n.Items()), n) {
				if value.Str() != "" {
					tags = append(tags, value.Str())
				}
			}
		})
	}
	return tags
}

func singular(noun string) string {
	if stem, isPlural := strings.CutSuffix(noun, "ies"); isPlural {
		return stem + "y"
	}
	if slices.ContainsFunc([]string{"ches", "shes", "sses"}, func(ending string) bool { return strings.HasSuffix(noun, ending) }) {
		return strings.TrimSuffix(noun, "es")
	}
	if slices.ContainsFunc([]string{"ss", "us", "is"}, func(ending string) bool { return strings.HasSuffix(noun, ending) }) {
		return noun
	}
	return strings.TrimSuffix(noun, "s")
}

// verbs has the words in a tool's name that say what it does, and not what it works on.
var verbs = strings.Fields("add all analyze assign batch cancel check complete create delete dismiss download edit fetch find get " +
	"list manage mark merge move patch post put read remove reorder reschedule retrieve run search send set uncomplete update upload " +
	"view write")

// groupsOf returns each tool's group. That is its toolset tag, or else its most specific tag, or else the first noun in its name. If a
// noun is in more than a third of the names, as a product's name is, the second noun is added.
func groupsOf(tools []*plannedTool) map[string]string {
	nouns, withTag, withNoun := map[string][]string{}, map[string]int{}, map[string]int{}
	spellings := map[string]string{} // A noun's singular and plural both get the spelling that comes first.
	for _, tool := range tools {
		for _, word := range show.Words(tool.name) {
			if !slices.Contains(verbs, word) {
				spellings[singular(word)] = cmp.Or(spellings[singular(word)], word)
				nouns[tool.name] = append(nouns[tool.name], spellings[singular(word)])
			}
		}
		withNoun[cmp.Or(nouns[tool.name]...)]++
		for _, tag := range tool.tags {
			withTag[tag]++
		}
	}
	groups := map[string]string{}
	for _, tool := range tools {
		words := nouns[tool.name]
		tags := slices.SortedFunc(slices.Values(tool.tags), func(a, b string) int {
			isToolset := func(tag string) int { return strings.Count(tag, "toolset:") }
			return cmp.Or(isToolset(b)-isToolset(a), withTag[a]-withTag[b], cmp.Compare(a, b))
		})
		switch {
		case len(tags) > 0 && withTag[tags[0]] < len(tools):
			groups[tool.name] = strings.TrimPrefix(tags[0], "toolset:")
		case len(words) > 1 && 3*withNoun[words[0]] > len(tools):
			groups[tool.name] = words[0] + " " + words[1]
		default:
			groups[tool.name] = cmp.Or(cmp.Or(words...), tool.name)
		}
	}
	return groups
}

// mentionsOf returns, for each group, the number of tools that are in it or whose name or description has the last word of its name.
func mentionsOf(tools []*plannedTool, groups map[string]string) map[string]int {
	withWord, mentions := map[string]int{}, map[string]int{}
	for _, tool := range tools {
		words := show.Words(tool.name + " " + tool.definition.Get("description").Str())
		for i, word := range words {
			words[i] = singular(word)
		}
		for _, word := range slices.Compact(slices.Sorted(slices.Values(words))) {
			withWord[word]++
		}
		mentions[groups[tool.name]]++
	}
	for group, members := range mentions {
		if words := show.Words(group); len(words) > 0 {
			mentions[group] = max(members, withWord[singular(words[len(words)-1])])
		}
	}
	return mentions
}
