package tokens

import (
	"cmp"
	"fmt"
	"sort"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/jsontree"
)

// weighed is a JSON value encoded once. Each token belongs to the member that holds its middle byte,
// so parts sum exactly to the whole. It is valid until the counter is used again.
type weighed struct {
	root *jsontree.Node
	text []byte
	ends []int32
}

func (c *Counter) weigh(root *jsontree.Node) weighed {
	text := root.Compact()
	return weighed{root, text, c.encode(string(text))}
}

// before counts the tokens whose middle byte is before the offset.
func (w weighed) before(offset int) int {
	return sort.Search(len(w.ends), func(i int) bool {
		start := int32(0)
		if i > 0 {
			start = w.ends[i-1]
		}
		return int(start+w.ends[i])/2 >= offset
	})
}

func (w weighed) of(node *jsontree.Node) int { return w.before(node.End) - w.before(node.Start) }

func (w weighed) byKey() map[string]int {
	if !w.root.Is('{') || len(w.root.Children) == 0 {
		return map[string]int{"(no key)": len(w.ends)}
	}
	byKey := make(map[string]int, len(w.root.Children))
	for _, member := range w.root.Children {
		byKey[member.Key] += w.of(member)
	}
	return byKey
}

func (c *Counter) countJSON(root *jsontree.Node) int { return c.Count(string(root.Compact())) }

func passedOn(tool *jsontree.Node) *jsontree.Node {
	return tool.Only("name", "description", "inputSchema")
}

// CountParts counts texts as the one text that they make in a row. A token belongs to the part that holds its middle byte.
func (c *Counter) CountParts(parts []string) []int {
	w := weighed{ends: c.encode(strings.Join(parts, ""))}
	counts, offset := make([]int, len(parts)), 0
	for i, part := range parts {
		counts[i] = w.before(offset+len(part)) - w.before(offset)
		offset += len(part)
	}
	return counts
}

// Listing weighs definitions of resources or prompts, each as compact JSON with its keys in the order sent.
func (c *Counter) Listing(definitions []jsontext.Value) (*record.Listing, error) {
	return c.listing(definitions, func(*jsontree.Node, *record.Item) {})
}

func (c *Counter) listing(definitions []jsontext.Value, each func(*jsontree.Node, *record.Item)) (*record.Listing, error) {
	listing := &record.Listing{Count: len(definitions), ByKey: map[string]int{}, Items: make([]record.Item, len(definitions))}
	for i, definition := range definitions {
		root, err := jsontree.Parse(definition)
		if err != nil {
			return nil, fmt.Errorf("definition %d: %w", i+1, err)
		}
		w := c.weigh(root)
		item := &listing.Items[i]
		*item = record.Item{
			Name:       cmp.Or(root.Get("name").Str(), fmt.Sprintf("(unnamed %d)", i+1)),
			Tokens:     len(w.ends),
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

// Tools weighs a catalogue and finds what can be removed from it.
// The totals are sums over the definitions, so paging and order do not change them.
func (c *Counter) Tools(definitions []jsontext.Value) (*record.Tools, error) {
	tools := &record.Tools{RemovableModelTokens: new(0)}
	savings := &tally{counter: c, choices: choices(), savings: map[string]*record.Saving{}}
	listing, err := c.listing(definitions, func(root *jsontree.Node, item *record.Item) {
		item.ModelTokens = c.countJSON(passedOn(root))
		tools.ModelTokens += item.ModelTokens
		tools.DeferredTokens += c.Count(root.Get("name").Str())
		removable := savings.add(root, item)
		tools.RemovableTokens += removable.all
		*tools.RemovableModelTokens += removable.passedOn
	})
	if err != nil {
		return nil, err
	}
	tools.Listing = *listing
	tools.Savings = savings.largestFirst()
	AdviseFor(savings.sdk, tools)
	return tools, nil
}
