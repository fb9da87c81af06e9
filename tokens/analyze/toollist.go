package analyze

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/tokens"
	"github.com/mcpfine/mcpfine/tokens/advice"
)

// These limit the stored breakdown by path, so that a huge tool list still produces a usable record.
const (
	unfoldedTools = 100
	unfoldedDepth = 8
	unfoldedWidth = 25
)

// ToolList returns the complete analysis of a tool list, whether it came from a live server, a saved reply or a tap.
// instructions may be nil. If sdk is empty, the advice is for the SDK detected from the definitions.
func ToolList(c *tokens.Counter, definitions []jsontext.Value, instructions *record.Text, sdk string) (*record.Tools, error) {
	tools, err := Tools(c, definitions)
	if err != nil {
		return nil, err
	}
	if instructions != nil {
		tools.DeferredTokens += instructions.Tokens
	}
	advice.ForToolList(cmp.Or(sdk, tools.SDK), tools)
	Unfolding{}.Apply(c, tools.Items)
	return tools, nil
}

// Unfolding extends the default breakdown by path to the named Tools, or to a greater Depth or Width.
type Unfolding struct {
	Tools        []string
	Depth, Width int
}

// AddsPaths reports whether u may add anything to the default breakdown.
func (u Unfolding) AddsPaths() bool {
	return len(u.Tools) > 0 || u.Depth > unfoldedDepth || u.Width > unfoldedWidth
}

// Apply sets the paths of the items. An item whose definition was masked after it was counted keeps its existing paths.
func (u Unfolding) Apply(c *tokens.Counter, items []record.Item) {
	largest := make([]*record.Item, len(items))
	for i := range items {
		largest[i] = &items[i]
	}
	slices.SortStableFunc(largest, func(a, b *record.Item) int { return b.Tokens - a.Tokens })
	for rank, item := range largest {
		if rank >= unfoldedTools && !slices.Contains(u.Tools, item.Name) {
			continue
		}
		root, err := jsontree.Parse(item.Definition)
		if err != nil {
			continue
		}
		if w := encode(c, root); w.Count() == item.Tokens {
			item.Paths = w.paths(root, max(unfoldedDepth, u.Depth), max(unfoldedWidth, u.Width))
		}
	}
}
