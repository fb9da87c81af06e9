package subset

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpfine/mcpfine/internal/validate"
)

// union is the set of values that some schemas all accept, with every reference and combinator expanded into shapes.
type union struct {
	parts  []*node
	shapes []*shape
	// hasOneOf means that a value which fits two shapes may be rejected.
	hasOneOf bool
	// isTooWide is true, and shapes is empty, if there would be more than mostBranches branches or a reference refers only to itself.
	isTooWide bool
}

func (u *union) isEmpty() bool { return len(u.shapes) == 0 && !u.isTooWide }

func (u *union) acceptsAll() bool {
	return len(u.shapes) == len(types) && !slices.ContainsFunc(u.shapes, func(s *shape) bool { return len(s.parts) > 0 })
}

func (u *union) accepts(value any) bool { return validate.AllAccept(u.parts, value) }

func (u *union) shapesOf(typ string) (shapes []*shape) {
	for _, s := range u.shapes {
		if s.typ == typ {
			shapes = append(shapes, s)
		}
	}
	return shapes
}

// cache ensures that each union and shape is created once. Unions with the same members are shared, wherever they appear.
type cache struct {
	contents           map[*node]content
	areSame            map[[2]*node]bool
	branches           map[*node]expansion
	byParts, byMembers map[string]*union
	shapes             map[string]*shape
}

func newCache() *cache {
	return &cache{
		contents: map[*node]content{}, areSame: map[[2]*node]bool{}, branches: map[*node]expansion{},
		byParts: map[string]*union{}, byMembers: map[string]*union{}, shapes: map[string]*shape{},
	}
}

func identity(parts []*node) string {
	var id []byte
	for _, part := range parts {
		id = fmt.Appendf(id, "%p", part)
	}
	return string(id)
}

func (c *comparison) unionOf(parts ...*node) *union {
	id := identity(parts)
	if known := c.byParts[id]; known != nil {
		return known
	}
	all := expansion{branches: []branch{{}}}
	for _, part := range parts {
		all = c.intersect(all, c.expand(part))
	}
	u := &union{parts: parts, isTooWide: all.isTooWide}
	var members []byte
	for _, b := range all.branches {
		u.hasOneOf = u.hasOneOf || strings.Contains(b.choices, "oneOf")
		for _, s := range c.shapesIn(b.parts) {
			u.shapes, members = append(u.shapes, s), fmt.Appendf(members, "%p%s", s, b.choices)
		}
	}
	if twin := c.byMembers[string(members)]; twin != nil && !u.isTooWide {
		u = twin
	} else if !u.isTooWide {
		c.byMembers[string(members)] = u
	}
	c.byParts[id] = u
	return u
}

// branch is one combination of choices from a schema's anyOf and oneOf. A value must satisfy all of its parts.
type branch struct {
	parts   []*node
	choices string
}

type expansion struct {
	branches  []branch
	isTooWide bool
}

func (c *comparison) expand(n *node) expansion {
	c.step()
	if known, isKnown := c.branches[n]; isKnown {
		return known
	}
	c.branches[n] = expansion{isTooWide: true} // the result for a reference that leads back here
	all := expansion{branches: []branch{{}}}
	ignoresSiblings := n.Ref != nil && n.DraftVersion < 2019
	switch {
	case n.Bool != nil && !*n.Bool:
		all = expansion{}
	case c.isRoot(n) || c.contentOf(n).constrains && !ignoresSiblings:
		all.branches[0].parts = []*node{n}
	}
	if n.Ref != nil {
		all = c.intersect(all, c.expand(n.Ref))
	}
	for _, part := range n.AllOf {
		all = c.intersect(all, c.expand(part))
	}
	all = c.intersect(c.intersect(all, c.choose("anyOf", n.AnyOf)), c.choose("oneOf", n.OneOf))
	c.branches[n] = all
	return all
}

func (c *comparison) isRoot(n *node) bool {
	return n == c.documents[A].Schema || c.documents[B] != nil && n == c.documents[B].Schema
}

func (c *comparison) choose(keyword string, members []*node) (all expansion) {
	if len(members) == 0 {
		return expansion{branches: []branch{{}}}
	}
	for i, member := range members {
		inner := c.expand(member)
		if inner.isTooWide || len(all.branches) > mostBranches {
			return expansion{isTooWide: true}
		}
		for _, b := range inner.branches {
			if len(members) > 1 {
				b.choices = keyword + strconv.Itoa(i) + b.choices
			}
			all.branches = append(all.branches, b)
		}
	}
	return all
}

func (c *comparison) intersect(first, second expansion) (both expansion) {
	isUnconstrained := func(e expansion) bool {
		return len(e.branches) == 1 && len(e.branches[0].parts) == 0 && e.branches[0].choices == ""
	}
	switch {
	case first.isTooWide || second.isTooWide || len(first.branches)*len(second.branches) > mostBranches:
		return expansion{isTooWide: true}
	case isUnconstrained(first):
		return second
	case isUnconstrained(second):
		return first
	}
	for _, one := range first.branches {
		for _, other := range second.branches {
			parts := slices.Clip(one.parts)
			for _, part := range other.parts {
				c.step()
				if !slices.Contains(one.parts, part) {
					parts = append(parts, part)
				}
			}
			choices := one.choices + other.choices
			if len(choices) > mostBranches {
				return expansion{isTooWide: true}
			}
			both.branches = append(both.branches, branch{parts, choices})
		}
	}
	return both
}
