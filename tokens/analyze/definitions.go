// Package analyze breaks down the tokens of a tool list or a result, and finds the tokens that could be removed.
package analyze

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/tokens"
	"github.com/mcpfine/mcpfine/tokens/advice"
)

// encodedJSON is a tokenized JSON value. It is valid until the counter is used again.
type encodedJSON struct {
	tokens.Encoded
	root *jsontree.Node
	text []byte
}

func encode(c *tokens.Counter, root *jsontree.Node) encodedJSON {
	text := root.Compact()
	return encodedJSON{c.Encode(string(text)), root, text}
}

func (w encodedJSON) of(node *jsontree.Node) int { return w.Between(node.Start, node.End) }

func (w encodedJSON) byKey() map[string]int {
	if !w.root.Is('{') || len(w.root.Children) == 0 {
		return map[string]int{"(no key)": w.Count()}
	}
	byKey := make(map[string]int, len(w.root.Children))
	for _, member := range w.root.Children {
		byKey[member.Key] += w.of(member)
	}
	return byKey
}

func countJSON(c *tokens.Counter, root *jsontree.Node) int { return c.Count(string(root.Compact())) }

// sentToModel returns the parts of a tool definition that hosts send to the model.
func sentToModel(tool *jsontree.Node) *jsontree.Node {
	return tool.Only("name", "description", "inputSchema")
}

// isAppOnly reports whether a tool is only for an MCP App.
func isAppOnly(tool *jsontree.Node) bool {
	visibility := tool.Get("_meta", "ui", "visibility")
	return visibility.Is('[') && !slices.ContainsFunc(visibility.Children, func(to *jsontree.Node) bool { return to.Str() == "model" })
}

// Totals returns the tokens in a tool list's full JSON, in its largest tool, and in the parts that are sent to the model.
func Totals(c *tokens.Counter, definitions []jsontext.Value) (all, largest, sent int) {
	_, _ = listEach(c, definitions, func(root *jsontree.Node, item *record.Item) {
		all, largest, sent = all+item.Tokens, max(largest, item.Tokens), sent+countJSON(c, sentToModel(root))
	})
	return all, largest, sent
}

// Skills counts the name and description of each skill, which is what a host shows the model until the skill is used.
func Skills(c *tokens.Counter, entries []jsontext.Value) (*record.Listing, error) {
	summaries := slices.Clone(entries)
	for i, entry := range entries {
		if root, _ := jsontree.Parse(entry); root.Get("frontmatter").Is('{') {
			summaries[i] = root.Get("frontmatter").Only("name", "description").Compact()
		}
	}
	return Listing(c, summaries)
}

// Listing counts the tokens of resource or prompt definitions. Each is counted as compact JSON, with its keys in the order received.
func Listing(c *tokens.Counter, definitions []jsontext.Value) (*record.Listing, error) {
	return listEach(c, definitions, func(*jsontree.Node, *record.Item) {})
}

func listEach(c *tokens.Counter, definitions []jsontext.Value, each func(*jsontree.Node, *record.Item)) (*record.Listing, error) {
	listing := &record.Listing{Count: len(definitions), ByKey: map[string]int{}, Items: make([]record.Item, len(definitions))}
	for i, definition := range definitions {
		root, err := jsontree.Parse(definition)
		if err != nil {
			return nil, fmt.Errorf("definition %d: %w", i+1, err)
		}
		w := encode(c, root)
		item := &listing.Items[i]
		*item = record.Item{
			Name:       cmp.Or(root.Get("name").Str(), fmt.Sprintf("(unnamed %d)", i+1)),
			Tokens:     w.Count(),
			ByKey:      w.byKey(),
			Definition: w.text,
		}
		listing.Tokens += item.Tokens
		for key, count := range item.ByKey {
			listing.ByKey[key] += count
		}
		each(root, item)
	}
	return listing, nil
}

// Tools counts the tokens of a tool list and finds what can be removed from it.
// The totals are sums over the definitions, so pagination and order do not affect them.
func Tools(c *tokens.Counter, definitions []jsontext.Value) (*record.Tools, error) {
	tools := &record.Tools{RemovableModelTokens: new(0)}
	savings := &tally{counter: c, optionalCauses: optionalCauses(), savings: map[string]*record.Saving{}}
	listing, err := listEach(c, definitions, func(root *jsontree.Node, item *record.Item) {
		item.ModelTokens = countJSON(c, sentToModel(root))
		tools.ModelTokens += item.ModelTokens
		item.AppOnly = isAppOnly(root)
		if !item.AppOnly {
			tools.DeferredTokens += c.Count(root.Get("name").Str())
		}
		if icons := root.Get("icons"); icons != nil {
			tools.IconBytes += icons.End - icons.Start
		}
		removable := savings.add(root, item)
		tools.RemovableTokens += removable.all
		*tools.RemovableModelTokens += removable.sentToModel
	})
	if err != nil {
		return nil, err
	}
	tools.Listing = *listing
	tools.Savings = savings.largestFirst()
	advice.ForToolList(savings.sdk, tools)
	return tools, nil
}
