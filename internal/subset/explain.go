package subset

import (
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/internal/show"
)

const (
	mostDifferences = 200
	longestPath     = 400
	longestExample  = 2000
	// stepsForOneExample stops a value that is slow to validate from using up the steps that other examples need.
	stepsForOneExample = 200_000
)

// place is a failure together with the links that lead to it from the root.
type place struct {
	*failure
	parent *place
	link   fault
}

// explain lists each fault once, at the shortest path that leads to it.
func (c *comparison) explain(root *failure) (differences []Difference) {
	if root == nil {
		return nil
	}
	type description struct {
		path, what string
		kind       Kind
	}
	seen, listed := map[pair]bool{root.pair: true}, map[description]int{}
	for todo := []*place{{failure: root}}; len(todo) > 0; todo = todo[1:] {
		for _, f := range todo[0].faults {
			if f.cause != nil && !seen[f.cause.pair] {
				seen[f.cause.pair] = true
				todo = append(todo, &place{f.cause, todo[0], f})
			}
			if f.cause != nil || len(differences) == mostDifferences {
				continue
			}
			key := description{todo[0].path(f), f.what, f.kind}
			if _, isListed := listed[key]; !isListed {
				listed[key] = len(differences)
				differences = append(differences, Difference{Path: key.path, Kind: f.kind, What: f.what})
			}
			if d := &differences[listed[key]]; !d.IsCertain && f.kind != Incomparable {
				d.Example, d.IsCertain = c.findExample(todo[0], f)
				d.IsCertain = d.IsCertain || f.kind == Removed
			}
		}
	}
	return differences
}

func (p *place) path(f fault) string {
	labels := []string{f.label}
	for at := p; at.parent != nil; at = at.parent {
		labels = append(labels, at.link.label)
	}
	slices.Reverse(labels)
	return show.WithoutMiddle(strings.TrimPrefix(strings.Join(labels, ""), "."), longestPath)
}

// findExample looks for a value that demonstrates a fault. It wraps each candidate in the simplest value that reaches the fault's path.
func (c *comparison) findExample(p *place, f fault) (example jsontext.Value, isFound bool) {
	allowed := min(c.stepsLeft, stepsForOneExample)
	reserved := c.stepsLeft - allowed
	c.stepsLeft = allowed
	defer func() { c.stepsLeft = reserved + max(0, c.stepsLeft) }()
	a, _ := p.pair[A].(*union)
	b, _ := p.pair[B].(*union)
	_ = withinLimits(func() {
		for _, value := range c.candidates(f) {
			if f.isExample != nil && !f.isExample(value) || !a.accepts(value) || b.accepts(value) {
				continue
			}
			for at := p; at.parent != nil; at = at.parent {
				value = c.enclose(value, at.link)
			}
			isFound = c.root(A).accepts(value) && !c.root(B).accepts(value) && !c.documents[A].IsUnsure && !c.documents[B].IsUnsure
			if isFound && fitsIn(value, longestExample) >= 0 {
				example = jsontext.Value(canonical(value))
			}
			if isFound {
				return
			}
		}
	})
	return example, isFound
}

// fitsIn returns roughly how many bytes of room are left after encoding a value. It stops early, because shared parts can make
// a value huge.
func fitsIn(value any, room int) int {
	members, _ := value.([]any)
	if object, isObject := value.(map[string]any); isObject {
		members = slices.Collect(maps.Values(object))
	}
	text, _ := value.(string)
	room -= len(text) + len(`"key":,`)
	for _, member := range members {
		if room >= 0 {
			room = fitsIn(member, room)
		}
	}
	return room
}

func (c *comparison) candidates(f fault) []any {
	switch {
	case f.a == nil:
		return f.candidates
	case f.kind == Removed && c.older == A:
		var objects []any
		for _, value := range c.simplestIn(c.property(f.a, f.key)) {
			objects = append(objects, c.enclose(value, f))
		}
		return objects
	case f.kind == Removed || f.kind == Required:
		object := c.object(f.a)
		delete(object, f.key)
		if !f.b.requires(f.key) {
			return nil
		}
		return []any{object}
	}
	return c.samples(f.a, f.b)
}

// enclose wraps a value in the simplest possible object or array, at a link's key or index.
func (c *comparison) enclose(value any, link fault) any {
	if link.a.typ == "array" {
		array := c.array(link.a, max(link.index+1, int(link.a.bound(lower).value)))
		if link.index < len(array) {
			array[link.index] = value
		}
		return array
	}
	object := c.object(link.a)
	object[link.key] = value
	return object
}
