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

// What is kept of the breakdown by path is bounded, so that a huge catalogue gives a usable record.
const (
	unfoldedTools = 100
	unfoldedDepth = 8
	unfoldedWidth = 25
)

// Catalogue is all that the record holds of a server's tools, whether they were listed live, saved or tapped.
// instructions may be nil. Without an SDK, the advice is for the one that the definitions give away.
func Catalogue(c *tokens.Counter, definitions []jsontext.Value, instructions *record.Text, sdk string) (*record.Tools, error) {
	tools, err := Tools(c, definitions)
	if err != nil {
		return nil, err
	}
	if instructions != nil {
		tools.DeferredTokens += instructions.Tokens
	}
	advice.OnCatalogue(cmp.Or(sdk, tools.SDK), tools)
	Unfolding{}.Apply(c, tools.Items)
	return tools, nil
}

// Unfolding asks for the paths of some Tools beside the heaviest, or for a greater Depth or Width of each.
type Unfolding struct {
	Tools        []string
	Depth, Width int
}

// AddsPaths is false if a catalogue has all that is asked for already.
func (u Unfolding) AddsPaths() bool {
	return len(u.Tools) > 0 || u.Depth > unfoldedDepth || u.Width > unfoldedWidth
}

// Apply gives the items their paths. One whose definition was masked after it was counted keeps those that it has.
func (u Unfolding) Apply(c *tokens.Counter, items []record.Item) {
	heaviest := make([]*record.Item, len(items))
	for i := range items {
		heaviest[i] = &items[i]
	}
	slices.SortStableFunc(heaviest, func(a, b *record.Item) int { return b.Tokens - a.Tokens })
	for rank, item := range heaviest {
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
