package analyze

import (
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/schema"
)

type node = jsontree.Node

type site = schema.Site

// document is a tool's input or output schema, with the targets of its references.
type document struct {
	site
	sites []site
	// pinned contains every node on the path to the target of a reachable reference.
	pinned map[*node]bool
	// opaque is true if some reference cannot be resolved with certainty. Changes that depend on references are then skipped.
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

// followReferences sets pinned and opaque. To be conservative, it treats any string that looks like a JSON pointer as a reference,
// because OpenAPI discriminators use those.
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
	var queue []*node
	for _, member := range d.Children {
		if !isDefinitions(member) {
			queue = append(queue, member)
		}
	}
	follow := func(n *node) {
		isReference := n.Key == "$ref" && n.Is('"') && n.Text != "#"
		if !isReference && !strings.HasPrefix(n.Str(), "#/") {
			return
		}
		route := lookup.Follow(d.Node, n.Text)
		if isReference && !endsAtSchema(route, isSchema) {
			d.opaque = true
		}
		if len(route) > 1 && isDefinitions(route[0]) && !d.pinned[route[1]] {
			queue = append(queue, route[1])
		}
		for _, step := range route {
			d.pinned[step] = true
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		queue[0].Walk(follow)
	}
}

// endsAtSchema reports whether a reference resolved, and its target is not an object that was never scanned as a schema.
func endsAtSchema(route []*node, isSchema map[*node]bool) bool {
	if route == nil {
		return false
	}
	target := route[len(route)-1]
	return !target.Is('{') || isSchema[target]
}

func (d *document) uses(keywords ...string) bool {
	return slices.ContainsFunc(d.sites, func(s site) bool {
		return slices.ContainsFunc(s.Children, func(member *node) bool { return slices.Contains(keywords, member.Key) })
	})
}
