package gate

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/jsontree"
)

// diffTools lists the tools that were added, removed or changed, largest growth first.
func diffTools(base, head []record.Item) (changes []record.ToolChange) {
	earlier := map[string][]record.Item{}
	for _, item := range base {
		earlier[item.Name] = append(earlier[item.Name], item)
	}
	for _, item := range head {
		if len(earlier[item.Name]) == 0 {
			changes = append(changes, record.ToolChange{Name: item.Name, Change: "added", Tokens: item.Tokens, ByKey: item.ByKey})
			continue
		}
		before := earlier[item.Name][0]
		earlier[item.Name] = earlier[item.Name][1:]
		if byKey := diffKeys(before, item); len(byKey) > 0 {
			changes = append(changes, record.ToolChange{
				Name: item.Name, Change: "changed", Tokens: item.Tokens - before.Tokens,
				ByKey: byKey,
			})
		}
	}
	for _, items := range earlier {
		for _, item := range items {
			byKey := diffKeys(item, record.Item{})
			changes = append(changes, record.ToolChange{Name: item.Name, Change: "removed", Tokens: -item.Tokens, ByKey: byKey})
		}
	}
	slices.SortFunc(changes, func(a, b record.ToolChange) int { return cmp.Or(b.Tokens-a.Tokens, strings.Compare(a.Name, b.Name)) })
	return changes
}

// diffKeys returns the change in tokens for each key of a tool definition whose value or token count differs.
func diffKeys(base, head record.Item) map[string]int {
	before, _ := jsontree.Parse(base.Definition)
	after, _ := jsontree.Parse(head.Definition)
	byKey := map[string]int{}
	for _, keys := range []map[string]int{base.ByKey, head.ByKey} {
		for key := range keys {
			was, is := before.Get(key), after.Get(key)
			reworded := was != nil && is != nil && !bytes.Equal(was.Compact(), is.Compact())
			if added := head.ByKey[key] - base.ByKey[key]; added != 0 || reworded {
				byKey[key] = added
			}
		}
	}
	return byKey
}
