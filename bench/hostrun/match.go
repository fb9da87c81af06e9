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
}

func definitionsOf(tools *record.Tools) (all []definition) {
	for _, item := range tools.Items {
		tool, _ := jsontree.Parse(item.Definition)
		all = append(all, definition{item.Name, tool.Get("description").Str(), tool.Get("inputSchema")})
	}
	return all
}

var punctuation = lazy.Regexp(`[^a-z0-9]`)

func lettersOf(name string) string { return punctuation().ReplaceAllString(strings.ToLower(name), "") }

// match finds each definition among the tools that a host offers, by its place. Hosts change the punctuation of a name,
// and cut a long one at its end or in its middle. The surest matches are made first.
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
		best := slices.MaxFunc(left, func(a, b model.Tool) int { return likeness(d, a, prefix) - likeness(d, b, prefix) })
		if likeness(d, best, prefix) > 0 {
			matched[i], left = best, slices.DeleteFunc(left, func(tool model.Tool) bool { return tool == best })
		}
	}
	return matched
}

// likeness is zero unless the names start alike, and higher the more of the names' ends and the descriptions agree.
func likeness(d definition, tool model.Tool, prefix string) int {
	const byChance = 8
	own, given := lettersOf(d.name), lettersOf(strings.TrimPrefix(tool.FullName(), prefix))
	start := sharedStart(own, given)
	if start < min(byChance, len(own)) {
		return 0
	}
	end := 0
	for end < min(len(own), len(given)) && own[len(own)-1-end] == given[len(given)-1-end] {
		end++
	}
	return 1 + start + end + arrives(d.description, tool.Description)
}

func sharedStart(a, b string) (length int) {
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	return length
}
