package harmony

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/schema"
)

// Unseen lists what the author wrote in the input schemas and the model is never shown, the descriptions first.
// Of a schema that is dropped whole, only its description counts beside the keyword that holds it.
func Unseen(tools []*jsontree.Node) (unseen []record.Unseen) {
	const placesKept = 20
	_, shown := render(tools)
	byKeyword := map[string]*record.Unseen{}
	for _, tool := range tools {
		for _, site := range schema.Sites(tool.Get("inputSchema"), "inputSchema") {
			for _, keyword := range site.Children {
				if keyword.Key == "$schema" || !shown[site.Node] && keyword.Key != "description" {
					continue
				}
				u := cmp.Or(byKeyword[keyword.Key], &record.Unseen{Keyword: keyword.Key})
				byKeyword[keyword.Key] = u
				u.Of++
				if shown[keyword] {
					continue
				}
				u.Count++
				if len(u.Places) < placesKept {
					u.Places = append(u.Places, tool.Get("name").Str()+" "+site.Path)
				}
			}
		}
	}
	for _, u := range byKeyword {
		if u.Count > 0 {
			unseen = append(unseen, *u)
		}
	}
	weight := func(u record.Unseen) int {
		if u.Keyword == "description" {
			return math.MaxInt32
		}
		return u.Count
	}
	slices.SortFunc(unseen, func(a, b record.Unseen) int {
		return cmp.Or(weight(b)-weight(a), strings.Compare(a.Keyword, b.Keyword))
	})
	return unseen
}
