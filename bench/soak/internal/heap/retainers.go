package heap

import (
	"slices"
	"strings"
)

// retainer says that a node is reached from its parent by an edge.
type retainer struct{ node, parent, edge uint32 }

// isCode is true of what the compiler makes and learns as it warms up.
func (n heapNode) isCode() bool { return n.kind == "code" || n.kind == "object shape" }

// retainers reaches each node by a shortest way from the root, parents first. What only code or a weak edge leads to is left out.
// A way through the engine's own tables is taken only where the author's objects offer none.
func (s *snapshot) retainers() []retainer {
	reached := make([]bool, s.count())
	reached[0] = true
	order := append(make([]retainer, 0, s.count()), retainer{})
	var deferred []retainer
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
				deferred = append(deferred, retainer{e.to, parent, i})
			default:
				reached[e.to], order = true, append(order, retainer{e.to, parent, i})
			}
		}
	}
	return order
}

func (s *snapshot) dataBytes(held []retainer) (total int64) {
	for _, r := range held {
		total += int64(s.node(r.node).bytes)
	}
	return total
}

// newSince lists the objects that are younger than the first of two earlier snapshots, and those that hold them.
func (s *snapshot) newSince(held []retainer, first, second uint32) (objects []object) {
	// spans has 1 or 2 for a new node. One of Node's own, such as a buffer's bytes, is as old as its holder.
	spans, needed := make([]int8, s.count()), make([]bool, s.count())
	for _, r := range held[1:] {
		switch n := s.node(r.node); {
		case n.kind == "native" || n.kind == "synthetic":
			spans[r.node] = spans[r.parent]
		case n.id > second:
			spans[r.node] = 2
		case n.id > first:
			spans[r.node] = 1
		}
	}
	for _, r := range slices.Backward(held[1:]) {
		needed[r.node] = needed[r.node] || spans[r.node] > 0
		needed[r.parent] = needed[r.parent] || needed[r.node]
	}
	places, exported := map[uint32]int{0: -1}, s.exportedNames()
	for _, r := range held[1:] {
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

func (s *snapshot) linkOf(r retainer, exported map[uint32]string) (link, name string) {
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

// exportedNames names the cells in which ES modules keep what they export. A module's table has each name just before its cell.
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
