package validate

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcpfine/mcpfine/internal/jsontree"
)

// Lenient compiles a schema the way that servers apply it in practice. It validates formats, and ignores invalid keywords and
// unresolvable references.
func Lenient(schema *jsontree.Node) (*Validator, error) {
	const mostRepairs = 20
	schema, _ = jsontree.Parse(schema.Compact()) // repair a copy
	rewriteDialects(schema)
	var unresolved []string
	for repairs := 0; ; repairs++ {
		v, err := compileInAny(schema, dialectsOf(""), true)
		if err == nil {
			slices.Sort(unresolved)
			v.Unresolved = slices.Compact(unresolved)
			return v, nil
		}
		references := dropReferencesIn(schema, err.Error())
		unresolved = append(unresolved, references...)
		if repairs == mostRepairs || references == nil && !dropInvalidKeywords(schema, err) {
			return nil, lastLine(err)
		}
	}
}

// dropReferencesIn removes each $ref that a compiler error message mentions, and returns the removed references.
func dropReferencesIn(schema *jsontree.Node, message string) (dropped []string) {
	schema.Walk(func(n *jsontree.Node) {
		n.Children = slices.DeleteFunc(n.Children, func(member *jsontree.Node) bool {
			document, _, _ := strings.Cut(member.Str(), "#")
			name := cmp.Or(strings.TrimLeft(document, "./"), member.Str())
			isNamed := member.Key == "$ref" && name != "" && name != "#" && strings.Contains(message, name+`"`)
			if isNamed {
				dropped = append(dropped, member.Str())
			}
			return isNamed
		})
	})
	return dropped
}

// dropInvalidKeywords removes the keywords that a compiler error points to, and reports whether it changed anything.
func dropInvalidKeywords(schema *jsontree.Node, err error) (isChanged bool) {
	locations := [][]string{{"$schema"}} // by default, assume that the library does not know the dialect
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		violation, _ := errors.AsType[*jsonschema.ValidationError](invalid.Err)
		locations = deepestLocations(violation)
	}
	for _, location := range locations {
		var object, keyword *jsontree.Node
		at := schema
		for _, step := range location {
			if index, err := strconv.Atoi(step); err == nil && at.Is('[') && index < len(at.Children) {
				at = at.Children[index]
			} else {
				object, keyword, at = at, at.Get(step), at.Get(step)
			}
		}
		if keyword != nil {
			object.Children, isChanged = slices.DeleteFunc(object.Children, func(n *jsontree.Node) bool { return n == keyword }), true
		}
	}
	return isChanged
}

// deepestLocations returns the locations of a validation error. It omits a value if something inside the value also has an error.
func deepestLocations(violation *jsonschema.ValidationError) (locations [][]string) {
	if violation == nil {
		return nil
	}
	for _, cause := range violation.Causes {
		locations = append(locations, deepestLocations(cause)...)
	}
	locations = slices.DeleteFunc(locations, func(location []string) bool { return len(location) <= len(violation.InstanceLocation) })
	if len(locations) == 0 {
		return [][]string{violation.InstanceLocation}
	}
	return locations
}

var emptySchema = sync.OnceValue(func() *jsonschema.Schema {
	v, _ := compileInAny(&jsontree.Node{Kind: '{'}, dialectsOf(""), false)
	return v.Schema
})

// AllAccept reports whether a value is valid for all of the schemas. It validates through "not", because the library then stops
// at the first violation and builds no error messages.
func AllAccept(schemas []*jsonschema.Schema, value any) bool {
	negation := *emptySchema()
	negation.Bool = nil // the library compiles {} as true
	return !slices.ContainsFunc(schemas, func(schema *jsonschema.Schema) bool {
		negation.Not = schema
		return negation.Validate(value) == nil
	})
}
