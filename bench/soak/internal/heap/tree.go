package heap

import (
	"slices"
	"strings"
)

// treeEdge records the parent and the edge through which a node is reached.
type treeEdge struct{ node, parent, edge uint32 }

// isCode reports whether a node is compiled code or an object shape, both of which V8 creates as it warms up.
func (n heapNode) isCode() bool { return n.kind == "code" || n.kind == "object shape" }

// retainerTree returns the last edge of a shortest path from the root to each node, parents first. It omits nodes that are reachable
// only through code or weak edges. A path through V8's internal tables is used only if there is none through the server's objects.
func (s *snapshot) retainerTree() []treeEdge {
	reached := make([]bool, s.count())
	reached[0] = true
	order := append(make([]treeEdge, 0, s.count()), treeEdge{})
	var deferred []treeEdge
	for next := 0; next < len(order) || len(deferred) > 0; next++ {
		for ; next == len(order) && len(deferred) > 0; deferred = deferred[1:] {
			if r := deferred[0]; !reached[r.node] {
				reached[r.node], order = true, append(order, r)
			}
		}
		if next == len(order) {
			break
		}
		parent := order[next].node
		from := s.node(parent)
		for i := s.firstEdge[parent]; i < s.firstEdge[parent+1]; i++ {
			switch e := s.edge(i); {
			case reached[e.to] || e.kind == "weak" || s.node(e.to).isCode():
			case from.kind == "synthetic" && parent != 0 || strings.Contains(e.name, "pair in WeakMap"):
				deferred = append(deferred, treeEdge{e.to, parent, i})
			default:
				reached[e.to], order = true, append(order, treeEdge{e.to, parent, i})
			}
		}
	}
	return order
}

func (s *snapshot) dataBytes(tree []treeEdge) (total int64) {
	for _, r := range tree {
		total += int64(s.node(r.node).bytes)
	}
	return total
}

// newSince returns the objects created after the first of two earlier snapshots, and the objects that retain them.
func (s *snapshot) newSince(tree []treeEdge, first, second uint32) (objects []object) {
	// spans is 1 or 2 for a new node. A native node, such as a buffer's bytes, is treated as the same age as its parent.
	spans, needed := make([]int8, s.count()), make([]bool, s.count())
	for _, r := range tree[1:] {
		switch n := s.node(r.node); {
		case n.kind == "native" || n.kind == "synthetic":
			spans[r.node] = spans[r.parent]
		case n.id > second:
			spans[r.node] = 2
		case n.id > first:
			spans[r.node] = 1
		}
	}
	for _, r := range slices.Backward(tree[1:]) {
		needed[r.node] = needed[r.node] || spans[r.node] > 0
		needed[r.parent] = needed[r.parent] || needed[r.node]
	}
	places, exported := map[uint32]int{0: -1}, s.exportedNames()
	for _, r := range tree[1:] {
		if !needed[r.node] {
			continue
		}
		n := s.node(r.node)
		o := object{Parent: places[r.parent], New: spans[r.node] > 0}
		o.Link, o.Name = s.linkOf(r, exported)
		if n.kind == "object" && !strings.HasPrefix(n.name, "system / ") { // the name of a string is its content
			o.Class, _, _ = strings.Cut(n.name, " ")
		}
		if o.New {
			o.Grew[spans[r.node]-1] = int64(n.bytes)
		}
		places[r.node], objects = len(objects), append(objects, o)
	}
	return objects
}

func (s *snapshot) linkOf(r treeEdge, exported map[uint32]string) (link, name string) {
	e, parent := s.edge(r.edge), s.node(r.parent)
	switch {
	case exported[r.parent] != "":
		return variable, exported[r.parent]
	case e.kind == "context", e.kind == "property" && strings.HasPrefix(parent.name, "global"):
		return variable, e.name
	case e.kind == "property":
		return field, strings.TrimSuffix(strings.TrimPrefix(e.name, "<symbol "), ">")
	case e.kind == "element" && parent.kind == "object", parent.kind == "array" && s.node(r.node).kind == "object":
		return item, ""
	}
	return "", ""
}

// exportedNames maps the cells that store ES module exports to their names. A module's table lists each name just before its cell.
func (s *snapshot) exportedNames() map[uint32]string {
	names := map[uint32]string{}
	for table := range s.count() {
		for i := s.firstEdge[table] + 1; s.node(table).kind == "array" && i < s.firstEdge[table+1]; i++ {
			name, cell := s.node(s.edge(i-1).to), s.edge(i).to
			if name.kind == "string" && s.node(cell).name == "system / Cell" {
				names[cell] = name.name
			}
		}
	}
	return names
}
