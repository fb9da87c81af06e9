package subset

import (
	"maps"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/show"
)

// compareUnions checks that B contains each of A's shapes.
func (c *comparison) compareUnions(a, b *union) *failure {
	return c.remember(pair{a, b}, func() (faults []fault) {
		switch {
		case b.acceptsAll() || a.isEmpty() || slices.EqualFunc(a.parts, b.parts, c.same):
			return nil
		case a.isTooWide || b.isTooWide:
			return []fault{{kind: Incomparable, what: "the schema has too many alternatives, or a $ref that refers to itself"}}
		}
		var lacking []*shape
		for _, s := range a.shapes {
			switch {
			case len(b.shapesOf(s.typ)) == 0:
				lacking = append(lacking, s)
			case s.values != nil:
				faults = append(faults, rejectedValues(s, a, b)...)
			default:
				if found := c.placeShape(s, a, b); found != nil && !acceptsEachInteger(s, b) {
					faults = append(faults, found...)
				}
			}
		}
		faults = append(faults, c.fieldsRemovedFromMembers(a, b)...)
		if lacking == nil {
			return faults
		}
		lost := fault{kind: Type, what: c.describeTypeChange(a, b)}
		if len(lacking) == len(a.shapes) {
			lost.kind = OtherType
		}
		for _, s := range lacking {
			lost.candidates = append(lost.candidates, c.simplest(s)...)
		}
		return slices.Insert(faults, 0, lost)
	})
}

// fieldsRemovedFromMembers finds the fields of an older output union that no member has any more. This needs its own check, because
// the member that lost a field may still fit another, smaller member. Removing a whole tagged member only makes the union narrower.
func (c *comparison) fieldsRemovedFromMembers(a, b *union) (faults []fault) {
	newer, older := a.shapesOf("object"), b.shapesOf("object")
	if c.older != B || len(older) < 2 || slices.ContainsFunc(newer, c.isOpen) {
		return nil
	}
	for _, member := range older {
		for _, key := range member.declared {
			if slices.ContainsFunc(newer, func(s *shape) bool { return s.declares(key) }) {
				continue
			}
			if i := slices.IndexFunc(newer, func(s *shape) bool { return c.differingTag(s, member) == "" }); i >= 0 {
				faults = append(faults, fault{a: newer[i], b: member, kind: Removed, key: key, label: "." + key})
			}
		}
	}
	return faults
}

// describeTypeChange returns the older schema's types and then the newer schema's, as in "number to integer".
func (c *comparison) describeTypeChange(a, b *union) string {
	older, newer := a, b
	if c.older == B {
		older, newer = b, a
	}
	return describeTypes(older.shapes) + " to " + describeTypes(newer.shapes)
}

// describeTypes returns the JSON Schema types of some shapes, as in "string or null".
func describeTypes(shapes []*shape) string {
	var names []string
	for _, typ := range types {
		if slices.ContainsFunc(shapes, func(s *shape) bool { return s.typ == typ }) {
			names = append(names, typ)
		}
	}
	switch len(names) {
	case 0:
		return "no valid value"
	case len(types):
		return "any type"
	}
	return strings.NewReplacer("integer or fraction", "number", "fraction", "non-integer number").Replace(strings.Join(names, " or "))
}

func describeValues(values []any) string {
	var texts []string
	for _, value := range values {
		texts = append(texts, canonical(value))
	}
	return show.Clip(strings.Join(texts, ", "), 100)
}

// rejectedValues validates each value of a finite shape, and returns a fault for the values that B rejects.
func rejectedValues(s *shape, a, b *union) []fault {
	rejected := slices.DeleteFunc(s.sortedValues(), func(value any) bool { return b.accepts(value) || !a.accepts(value) })
	if len(rejected) == 0 {
		return nil
	}
	return []fault{{kind: Values, what: describeValues(rejected), candidates: rejected}}
}

// acceptsEachInteger reports whether B accepts every integer of a short range, which B may write as an enum or as several ranges.
func acceptsEachInteger(s *shape, b *union) bool {
	const longest = 256
	first, last := s.bound(lower).value, s.bound(upper).value
	if s.typ != "integer" || last-first > longest {
		return false
	}
	for i := range int(last - first + 1) {
		if !b.accepts(first + float64(i)) {
			return false
		}
	}
	return true
}

// placeShape looks for a shape of B that contains a shape of A. If there is none, it returns the faults of the closest match.
func (c *comparison) placeShape(a *shape, ofA, ofB *union) (closest []fault) {
	candidates := ofB.shapesOf(a.typ)
	hasMembers := len(candidates) > 1 || len(ofA.shapesOf(a.typ)) > 1
	if twin := slices.IndexFunc(candidates, func(b *shape) bool { return slices.Equal(a.declared, b.declared) }); twin > 0 {
		candidates[0], candidates[twin] = candidates[twin], candidates[0] // the likeliest fit
	}
	hasTwin := slices.Equal(a.declared, candidates[0].declared)
	var otherTag string
	for i, b := range candidates {
		// If an output does not fit the member that has the same keys, a smaller member does not count as a match: clients that
		// expect the smaller member ignore the other keys.
		isSmallerOutput := c.older == B && len(b.declared) < len(a.declared)
		if closest != nil && hasTwin && (isSmallerOutput || c.losesAKey(a, b)) {
			continue
		}
		if tag := c.differingTag(a, b); tag != "" && hasMembers {
			otherTag = tag
			continue
		}
		var faults []fault
		if result := c.remember(pair{a, b}, func() []fault { return c.compareShapes(a, b) }); result != nil {
			faults = result.faults
		} else if ofB.hasOneOf && c.mayAlsoFit(a, slices.Concat(candidates[:i], candidates[i+1:])) {
			faults = []fault{{a: a, b: b, kind: Constraint, what: "oneOf"}}
		} else {
			return nil
		}
		if closest == nil || distance(faults) < distance(closest) {
			closest = faults
		}
	}
	if closest != nil {
		return closest
	}
	tags := slices.Sorted(maps.Keys(c.property(a, otherTag).shapes[0].values))
	return []fault{{a: a, kind: Values, what: "an object whose " + otherTag + " is " + show.Clip(strings.Join(tags, " or "), 100)}}
}

// losesAKey reports whether the newer shape lacks a key of the older shape. It is a quick way to rule out a pair.
func (c *comparison) losesAKey(a, b *shape) bool {
	older, newer := a, b
	if c.older == B {
		older, newer = b, a
	}
	isLost := func(key string) bool { return !newer.declares(key) && !c.property(older, key).isEmpty() }
	return slices.ContainsFunc(older.declared, isLost) && !c.isOpen(newer)
}

// distance scores how far a shape is from matching. Faults in keys count most, because keys best identify the member of a union.
func distance(faults []fault) (total int) {
	for _, f := range faults {
		total++
		if f.cause == nil && (f.kind == Removed || f.kind == Required || f.kind == OnlyValues) {
			total += 2
		}
	}
	return total
}

// differingTag returns a key for which both objects have fixed values but no value in common, or "" if there is no such key.
func (c *comparison) differingTag(a, b *shape) string {
	for _, key := range a.declared {
		c.step()
		if b.declares(key) && isFinite(c.property(a, key)) && isFinite(c.property(b, key)) &&
			areDisjoint(c.property(a, key), c.property(b, key)) {
			return key
		}
	}
	return ""
}

func isFinite(u *union) bool {
	return len(u.shapes) > 0 && !slices.ContainsFunc(u.shapes, func(s *shape) bool { return s.values == nil })
}

// areDisjoint reports whether two unions have no value in common, based only on their types and fixed values.
func areDisjoint(first, second *union) bool {
	for _, one := range first.shapes {
		for _, other := range second.shapes {
			if one.typ == other.typ && (one.values == nil || other.values == nil || shareAValue(one, other)) {
				return false
			}
		}
	}
	return !first.isTooWide && !second.isTooWide
}

func shareAValue(one, other *shape) bool {
	for text := range one.values {
		if _, isShared := other.values[text]; isShared {
			return true
		}
	}
	return false
}

// mayAlsoFit reports whether a value of the shape could also match one of the others, which oneOf would reject.
func (c *comparison) mayAlsoFit(a *shape, others []*shape) bool {
	isTagWithDefault := func(u *union) bool {
		return isFinite(u) && slices.ContainsFunc(u.parts, func(n *node) bool { return n.Default != nil })
	}
	return slices.ContainsFunc(others, func(other *shape) bool {
		differs := func(key string) bool {
			c.step()
			return (a.requires(key) || other.requires(key) || isTagWithDefault(c.property(a, key))) &&
				areDisjoint(c.property(a, key), c.property(other, key))
		}
		isNeverSent := func(key string) bool { return !a.declares(key) && !c.isOpen(a) }
		return !slices.ContainsFunc(a.declared, differs) && !slices.ContainsFunc(other.required, isNeverSent)
	})
}
