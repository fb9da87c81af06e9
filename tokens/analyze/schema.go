package analyze

import (
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/schema"
)

type node = jsontree.Node

type site = schema.Site

// document is one of a tool's two schemas, with what its references reach.
type document struct {
	site
	sites []site
	// pinned holds each node on the way to the target of a reference that is in use.
	pinned map[*node]bool
	// opaque is true if a reference cannot be followed with certainty, so that nothing may be removed on its account.
	opaque bool
}

func documents(tool *node) (found []*document) {
	for _, key := range []string{"inputSchema", "outputSchema"} {
		if root := tool.Get(key); root.Is('{') {
			d := &document{site: site{Node: root, Path: key}, pinned: map[*node]bool{}}
			d.sites = schema.Sites(root, key)
			d.followReferences()
			found = append(found, d)
		}
	}
	return found
}

func isDefinitions(member *node) bool {
	return (member.Key == "$defs" || member.Key == "definitions") && member.Is('{')
}

// followReferences errs towards keeping: any text that looks like a pointer counts, as in an OpenAPI discriminator.
func (d *document) followReferences() {
	isSchema := make(map[*node]bool, len(d.sites))
	for _, s := range d.sites {
		isSchema[s.Node] = true
		for _, keyword := range s.Children {
			rebases := (keyword.Key == "$id" || keyword.Key == "id") && s.Node != d.Node
			if rebases || slices.Contains([]string{"$anchor", "$dynamicAnchor", "$dynamicRef", "$recursiveRef"}, keyword.Key) {
				d.opaque = true
			}
		}
	}
	lookup := schema.Index{}
	// A definition joins the queue when a reference first reaches it.
	queue := slices.DeleteFunc(slices.Clone(d.Children), isDefinitions)
	follow := func(n *node) {
		isReference := n.Key == "$ref" && n.Is('"') && n.Text != "#"
		if !isReference && !strings.HasPrefix(n.Str(), "#/") {
			return
		}
		way := lookup.Follow(d.Node, n.Text)
		if isReference && !endsAtSchema(way, isSchema) {
			d.opaque = true
		}
		if len(way) > 1 && isDefinitions(way[0]) && !d.pinned[way[1]] {
			queue = append(queue, way[1])
		}
		for _, step := range way {
			d.pinned[step] = true
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		queue[0].Walk(follow)
	}
}

// endsAtSchema is false for a way that leads nowhere, or to an object whose keywords were not looked at.
func endsAtSchema(way []*node, isSchema map[*node]bool) bool {
	if way == nil {
		return false
	}
	target := way[len(way)-1]
	return !target.Is('{') || isSchema[target]
}

func (d *document) uses(keywords ...string) bool {
	return slices.ContainsFunc(d.sites, func(s site) bool {
		return slices.ContainsFunc(s.Children, func(member *node) bool { return slices.Contains(keywords, member.Key) })
	})
}
