package analyze

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/tokens"
)

// Paths breaks down a definition's tokens by JSON path, largest first, to the given depth. At every level the parts add up to their
// parent: parts beyond width are merged into one, and a member's own key counts as a part.
func Paths(c *tokens.Counter, definition jsontext.Value, depth, width int) ([]record.Path, error) {
	root, err := jsontree.Parse(definition)
	if err != nil {
		return nil, err
	}
	return encode(c, root).paths(root, depth, width), nil
}

func (w encodedJSON) paths(parent *node, depth, width int) (paths []record.Path) {
	if depth == 0 || len(parent.Children) == 0 {
		return nil
	}
	own := w.of(parent)
	for i, child := range parent.Children {
		key := child.Key
		if parent.Is('[') {
			key = fmt.Sprintf("[%d]", i)
		}
		paths = append(paths, record.Path{Key: key, Tokens: w.of(child), Parts: w.paths(child, depth-1, width)})
		own -= w.of(child)
	}
	slices.SortStableFunc(paths, func(a, b record.Path) int { return b.Tokens - a.Tokens })
	paths = record.Fold(paths, width)
	if own > 0 {
		paths = append(paths, record.Path{Key: record.OwnKey, Tokens: own})
	}
	return paths
}
