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

// Unseen lists the input schema keywords that the model never sees, descriptions first. If a whole subschema is dropped, only its
// description and the keyword that contains it are counted.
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
				u := byKeyword[keyword.Key]
				if u == nil {
					u = &record.Unseen{Keyword: keyword.Key}
					byKeyword[keyword.Key] = u
				}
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
	priority := func(u record.Unseen) int {
		if u.Keyword == "description" {
			return math.MaxInt32
		}
		return u.Count
	}
	slices.SortFunc(unseen, func(a, b record.Unseen) int {
		return cmp.Or(priority(b)-priority(a), strings.Compare(a.Keyword, b.Keyword))
	})
	return unseen
}
