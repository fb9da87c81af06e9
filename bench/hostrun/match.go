package hostrun

import (
	"maps"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/hostrun/internal/model"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
)

// definition is one of the server's tools.
type definition struct {
	name, description string
	schema            *jsontree.Node
	tokens            int
	isAppOnly         bool
}

func definitionsOf(tools *record.Tools) (all []definition) {
	for _, item := range tools.Items {
		tool, _ := jsontree.Parse(item.Definition)
		all = append(all, definition{item.Name, tool.Get("description").Str(), tool.Get("inputSchema"), item.ModelTokens, item.AppOnly})
	}
	return all
}

var punctuation = lazy.Regexp(`[^a-z0-9]`)

// lettersOf returns a name in lower case, with only its letters and digits.
func lettersOf(name string) string { return punctuation().ReplaceAllString(strings.ToLower(name), "") }

// match maps the index of each definition to the tool that the host offers for it. Hosts change the punctuation in names, and
// truncate long names at the end or in the middle. So match tries exact names, then names without punctuation, then similar names.
func match(definitions []definition, offered []model.Tool, prefix string) map[int]model.Tool {
	matched, left := map[int]model.Tool{}, slices.Clone(offered)
	for _, spelling := range []func(string) string{strings.Clone, lettersOf} {
		byName := map[string][]model.Tool{}
		for _, tool := range left {
			name := spelling(strings.TrimPrefix(tool.FullName(), prefix))
			byName[name] = append(byName[name], tool)
		}
		left = nil
		for i, d := range definitions {
			if _, isMatched := matched[i]; !isMatched && len(byName[spelling(d.name)]) > 0 {
				name := spelling(d.name)
				matched[i], byName[name] = byName[name][0], byName[name][1:]
			}
		}
		for _, name := range slices.Sorted(maps.Keys(byName)) {
			left = append(left, byName[name]...)
		}
	}
	for i, d := range definitions {
		if _, isMatched := matched[i]; isMatched || len(left) == 0 {
			continue
		}
		best := slices.MaxFunc(left, func(a, b model.Tool) int { return similarity(d, a, prefix) - similarity(d, b, prefix) })
		if similarity(d, best, prefix) > 0 {
			matched[i], left = best, slices.DeleteFunc(left, func(tool model.Tool) bool { return tool == best })
		}
	}
	return matched
}

// similarity scores a tool as a match for a definition. It is 0 unless the names share a prefix, and grows with a shared suffix and
// a shared description.
func similarity(d definition, tool model.Tool, prefix string) int {
	const minMatch = 8
	own, given := lettersOf(d.name), lettersOf(strings.TrimPrefix(tool.FullName(), prefix))
	start := sharedStart(own, given)
	if start < min(minMatch, len(own)) {
		return 0
	}
	end := 0
	for end < min(len(own), len(given)) && own[len(own)-1-end] == given[len(given)-1-end] {
		end++
	}
	return 1 + start + end + matchedPrefix(d.description, tool.Description)
}

func sharedStart(a, b string) (length int) {
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	return length
}
