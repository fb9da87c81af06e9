package toollist

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/glob"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/tokens"
	"github.com/mcpfine/mcpfine/tokens/analyze"
)

// Filter applies the target's own filters, such as those from a host config, and then --only and --exclude.
// It also returns the names of the excluded tools, and the patterns that matched nothing.
func Filter(definitions []jsontext.Value, t *launcher.Target, o bench.Options) (chosen []jsontext.Value, leftOut, unmatched []string) {
	exclude := slices.Concat(t.Exclude, o.Exclude)
	if t.Only == nil && o.Only == nil && exclude == nil {
		return definitions, nil, nil
	}
	used := map[string]bool{}
	matches := func(patterns []string, name string) (any bool) {
		for _, pattern := range patterns {
			if glob.Match(pattern, name) {
				used[pattern] = true
				any = true
			}
		}
		return any
	}
	for _, definition := range definitions {
		name := toolName(definition)
		inConfig, asked, excluded := matches(t.Only, name), matches(o.Only, name), matches(exclude, name)
		if t.Only != nil && !inConfig || o.Only != nil && !asked || excluded {
			leftOut = append(leftOut, name)
		} else {
			chosen = append(chosen, definition)
		}
	}
	unmatched = slices.DeleteFunc(slices.Concat(t.Only, o.Only, exclude), func(pattern string) bool { return used[pattern] })
	return chosen, leftOut, unmatched
}

// refilter applies --only and --exclude to a saved tool list. The tools keep their saved counts, because their definitions may have
// been masked after counting. A list that varied between launches is not filtered, because its other variants were not saved.
func refilter(saved *record.Target, counter *tokens.Counter, options bench.Options) error {
	whole := saved.Tools
	if whole == nil || whole.Varies != nil {
		return nil
	}
	chosen, leftOut, _ := Filter(whole.Definitions(), &launcher.Target{}, options)
	if len(leftOut) == 0 {
		return nil
	}
	tools, err := analyze.ToolList(counter, chosen, saved.Instructions, whole.SDK)
	if err != nil {
		return err
	}
	tools.Incomplete = whole.Incomplete
	tools.LeftOut, tools.LeftOutNames = whole.LeftOut+len(leftOut), slices.Concat(whole.LeftOutNames, leftOut)
	tools.Listing, tools.ModelTokens = record.Listing{Count: len(chosen), ByKey: map[string]int{}}, 0
	for _, item := range whole.Items {
		if slices.Contains(leftOut, item.Name) {
			continue
		}
		tools.Items = append(tools.Items, item)
		tools.Tokens += item.Tokens
		tools.ModelTokens += item.ModelTokens
		for key, count := range item.ByKey {
			tools.ByKey[key] += count
		}
	}
	saved.Tools = tools
	if saved.Session != nil {
		session := *saved.Session
		session.CatalogueTokens += tools.ModelTokens - whole.ModelTokens
		session.Tokens += tools.ModelTokens - whole.ModelTokens
		saved.Session = &session
	}
	return nil
}
