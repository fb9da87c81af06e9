package breaking

import (
	"maps"
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/jsontree"
)

// inOutput finds the fields that a reader of base's results would miss, or find to be of another type.
func inOutput(base, head *jsontree.Node) []record.Breaking {
	switch {
	case base == nil:
		return nil
	case head == nil:
		return under("outputSchema", change(record.BreaksOutput, "is gone"))
	}
	return under("outputSchema", fieldsLost([]schema{documentOf(base)}, []schema{documentOf(head)}, map[string]bool{}))
}

// fieldsLost takes each side as a union, since a field is still there if any member has it.
func fieldsLost(base, head []schema, seen map[string]bool) (changes []record.Breaking) {
	before, baseID := shapesOf(base)
	after, headID := shapesOf(head)
	pair := baseID + " " + headID
	if len(before) == 0 || seen[pair] {
		return nil
	}
	seen[pair] = true
	isKept := func(s shape) bool {
		return slices.ContainsFunc(after, func(other shape) bool { return other.kind == s.kind }) && (s.kind != "null" || len(before) == 1)
	}
	if !slices.ContainsFunc(before, isKept) {
		return change(record.BreaksOutput, "has another type")
	}
	had, has := fieldsOf(before), fieldsOf(after)
	for _, name := range slices.Sorted(maps.Keys(had)) {
		if has[name] == nil {
			changes = append(changes, under(name, change(record.BreaksOutput, "is gone"))...)
		} else {
			changes = append(changes, under(name, fieldsLost(had[name], has[name], seen))...)
		}
	}
	return changes
}

func shapesOf(union []schema) (all []shape, identity string) {
	for _, member := range union {
		shapes, _ := member.shapes()
		all, identity = append(all, shapes...), identity+member.identity()+"|"
	}
	return all, identity
}

// fieldsOf has an array's items under the name "[]".
func fieldsOf(shapes []shape) map[string][]schema {
	fields := map[string][]schema{}
	add := func(name string, field schema) {
		if !slices.ContainsFunc(fields[name], func(other schema) bool { return other.identity() == field.identity() }) {
			fields[name] = append(fields[name], field)
		}
	}
	for _, s := range shapes {
		if s.kind == "array" && len(s.all("type")) > 0 {
			add("[]", s.item(s.tupleLength()))
		}
		for _, name := range s.names("properties") {
			add(name, s.property(name))
		}
	}
	return fields
}
