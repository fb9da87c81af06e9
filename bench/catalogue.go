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
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/tokens"
	"github.com/mcpfine/mcpfine/tokens/advice"
	"github.com/mcpfine/mcpfine/tokens/weigh"
)

// What is kept of the breakdown by path is bounded, so that a huge catalogue gives a usable record.
const (
	expandedTools = 100
	expandedDepth = 8
	expandedWidth = 25
)

func (w *weigher) countTools(ctx context.Context, definitions []jsontext.Value) error {
	chosen, leftOut, unmatched := w.choose(definitions)
	tools, err := quiet.Abandonable(ctx, func() (*record.Tools, error) { return w.weighTools(chosen) })
	if err != nil {
		return &wire.StepError{Step: "tools/list", Err: err}
	}
	tools.LeftOut, tools.LeftOutNames = len(leftOut), leftOut
	if w.Result.Instructions != nil {
		tools.DeferredTokens += w.Result.Instructions.Tokens
	}
	advice.OnCatalogue(cmp.Or(sdkOf(w.Target), tools.SDK), tools)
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
	tools, err := weigh.Tools(w.Counter, definitions)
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
		item.Paths, err = weigh.Paths(w.Counter, item.Definition, max(expandedDepth, w.Depth), max(expandedWidth, w.Width))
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
// It also returns the names of the other tools, and the patterns that match nothing.
func (w *weigher) choose(definitions []jsontext.Value) (chosen []jsontext.Value, leftOut, unmatched []string) {
	exclude := slices.Concat(w.Target.Exclude, w.Exclude)
	if w.Target.Only == nil && w.Only == nil && exclude == nil {
		return definitions, nil, nil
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
	for _, definition := range definitions {
		name := toolName(definition)
		inConfig, asked, excluded := matches(w.Target.Only, name), matches(w.Only, name), matches(exclude, name)
		if w.Target.Only != nil && !inConfig || w.Only != nil && !asked || excluded {
			leftOut = append(leftOut, name)
		} else {
			chosen = append(chosen, definition)
		}
	}
	unmatched = slices.DeleteFunc(slices.Concat(w.Target.Only, w.Only, exclude), func(pattern string) bool { return used[pattern] })
	return chosen, leftOut, unmatched
}

// Refilter narrows a saved catalogue to what a filter leaves of it. The tools keep the counts that were saved, since
// their definitions may have been masked after that. A list that varied is left alone, as its other forms were not saved.
func Refilter(saved *record.Target, counter *tokens.Counter, only, exclude []string) error {
	whole := saved.Tools
	if whole == nil || whole.Varies != nil {
		return nil
	}
	w := &weigher{Weighing: Weighing{Only: only, Exclude: exclude}, Job: Job{Target: &launcher.Target{}}}
	chosen, leftOut, _ := w.choose(whole.Definitions())
	if len(leftOut) == 0 {
		return nil
	}
	tools, err := weigh.Tools(counter, chosen)
	if err != nil {
		return err
	}
	advice.OnCatalogue(whole.SDK, tools)
	tools.Incomplete = whole.Incomplete
	tools.LeftOut, tools.LeftOutNames = whole.LeftOut+len(leftOut), slices.Concat(whole.LeftOutNames, leftOut)
	tools.DeferredTokens += cmp.Or(saved.Instructions, &record.Text{}).Tokens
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
