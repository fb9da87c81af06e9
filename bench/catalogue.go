package bench

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/quiet"
	"github.com/mcpfine/mcpfine/internal/warning"
	"github.com/mcpfine/mcpfine/tokens"
)

// What is kept of the breakdown by path is bounded, so that a huge catalogue gives a usable record.
const (
	expandedTools = 100
	expandedDepth = 8
	expandedWidth = 25
)

func (w *weigher) countTools(ctx context.Context, definitions []jsontext.Value) error {
	chosen, unmatched := w.choose(definitions)
	tools, err := quiet.Abandonable(ctx, func() (*record.Tools, error) { return w.weighTools(chosen) })
	if err != nil {
		return &wire.StepError{Step: "tools/list", Err: err}
	}
	tools.LeftOut = len(definitions) - len(chosen)
	if w.Result.Instructions != nil {
		tools.DeferredTokens += w.Result.Instructions.Tokens
	}
	tokens.AdviseFor(cmp.Or(sdkOf(w.Target), tools.SDK), tools)
	if w.Content {
		tools.Descriptions = w.locateDescriptions(tools)
	}
	w.Result.Tools = tools
	if len(unmatched) > 0 {
		w.Result.Warn(warning.FilterUnmatched, fmt.Sprintf("no tool matches %q; check the spelling", unmatched))
	}
	return nil
}

func (w *weigher) weighTools(definitions []jsontext.Value) (*record.Tools, error) {
	tools, err := w.Counter.Tools(definitions)
	if err != nil {
		return nil, err
	}
	heaviest := make([]*record.Item, len(tools.Items))
	for i := range tools.Items {
		heaviest[i] = &tools.Items[i]
	}
	slices.SortStableFunc(heaviest, func(a, b *record.Item) int { return b.Tokens - a.Tokens })
	for rank, item := range heaviest {
		if rank >= expandedTools && !slices.Contains(w.Expand, item.Name) {
			continue
		}
		item.Paths, err = w.Counter.Paths(item.Definition, max(expandedDepth, w.Depth), max(expandedWidth, w.Width))
		if err != nil {
			return nil, err
		}
	}
	return tools, nil
}

func toolName(definition jsontext.Value) string {
	var tool struct {
		Name string `json:"name"`
	}
	_ = wire.Unmarshal(definition, &tool)
	return tool.Name
}

// choose applies the target's own filters, such as a config's, and then the command line's.
// It also returns the patterns that match nothing.
func (w *weigher) choose(definitions []jsontext.Value) (chosen []jsontext.Value, unmatched []string) {
	exclude := slices.Concat(w.Target.Exclude, w.Exclude)
	if w.Target.Only == nil && w.Only == nil && exclude == nil {
		return definitions, nil
	}
	used := map[string]bool{}
	matches := func(patterns []string, name string) (any bool) {
		for _, pattern := range patterns {
			if matched, _ := path.Match(pattern, name); matched || pattern == name {
				used[pattern] = true
				any = true
			}
		}
		return any
	}
	chosen = slices.DeleteFunc(slices.Clone(definitions), func(definition jsontext.Value) bool {
		name := toolName(definition)
		inConfig, asked, excluded := matches(w.Target.Only, name), matches(w.Only, name), matches(exclude, name)
		return w.Target.Only != nil && !inConfig || w.Only != nil && !asked || excluded
	})
	return chosen, slices.DeleteFunc(slices.Concat(w.Target.Only, w.Only, exclude), func(pattern string) bool { return used[pattern] })
}
