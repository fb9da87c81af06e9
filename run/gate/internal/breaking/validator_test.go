package breaking

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"pgregory.net/rapid"
)

type object = map[string]any

var scalars = []any{nil, true, false, 0.0, 1.0, 2.0, 0.5, 1.5, -1.0, "", "a", "ab", "b"}

// drawSchema declares both properties wherever it declares any, since a key that base does not declare is not promised.
func drawSchema(r *rapid.T, depth int) any {
	schema := object{}
	for range rapid.IntRange(0, 3).Draw(r, "keywords") {
		setKeyword(r, schema, depth)
	}
	return schema
}

func setKeyword(r *rapid.T, schema object, depth int) {
	keywords := strings.Fields("type type enum const minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength minItems " +
		"maxItems pattern multipleOf required uniqueItems")
	if depth > 0 {
		keywords = append(keywords,
			strings.Fields("properties properties additionalProperties items prefixItems anyOf oneOf allOf not $ref")...)
	}
	inner := func() any { return drawSchema(r, depth-1) }
	switch keyword := rapid.SampledFrom(keywords).Draw(r, "keyword"); keyword {
	case "type":
		types := rapid.SampledFrom(strings.Fields("object array string integer number boolean null"))
		schema[keyword] = rapid.SliceOfNDistinct(types, 1, 2, rapid.ID).Draw(r, "types")
	case "enum":
		schema[keyword] = rapid.SliceOfNDistinct(rapid.SampledFrom(scalars), 1, 4, rapid.ID).Draw(r, "values")
	case "const":
		schema[keyword] = rapid.SampledFrom(scalars).Draw(r, "value")
	case "pattern":
		schema[keyword] = rapid.SampledFrom([]string{"a", "b"}).Draw(r, "pattern")
	case "required":
		schema[keyword] = rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"x", "y"}), 1, 2, rapid.ID).Draw(r, "names")
	case "uniqueItems":
		schema[keyword] = rapid.Bool().Draw(r, "unique")
	case "properties":
		schema[keyword] = object{"x": inner(), "y": inner()}
	case "additionalProperties", "items", "not":
		schema[keyword] = rapid.SampledFrom([]any{inner(), false}).Draw(r, "schema")
	case "anyOf", "oneOf", "allOf", "prefixItems":
		schema[keyword] = []any{inner(), inner()}
	case "$ref":
		schema[keyword] = "#/$defs/shared"
	default:
		schema[keyword] = rapid.IntRange(1, 2).Draw(r, "number")
	}
}

// edit changes one keyword somewhere, as a release would.
func edit(r *rapid.T, schema any) {
	var places []object
	var visit func(value any, isNames bool)
	visit = func(value any, isNames bool) {
		list, _ := value.([]any)
		for _, member := range list {
			visit(member, false)
		}
		members, isObject := value.(object)
		if isObject && !isNames {
			places = append(places, members)
		}
		for _, key := range slices.Sorted(maps.Keys(members)) {
			visit(members[key], key == "properties" || key == "$defs")
		}
	}
	visit(schema, false)
	place := places[rapid.IntRange(0, len(places)-1).Draw(r, "place")]
	if keys := slices.Sorted(maps.Keys(place)); len(keys) > 0 && keys[len(keys)-1] != "$defs" && rapid.Bool().Draw(r, "remove") {
		delete(place, rapid.SampledFrom(slices.DeleteFunc(keys, func(key string) bool { return key == "$defs" })).Draw(r, "key"))
	} else {
		setKeyword(r, place, 0)
	}
}

func values() (all []any) {
	all = append(slices.Clone(scalars), object{}, []any{})
	for _, inner := range slices.Clone(all) {
		all = append(all, []any{inner}, []any{inner, inner}, []any{"a", 1.0, inner}, object{"x": inner}, object{"y": inner},
			object{"z": inner}, object{"x": inner, "y": 1.0}, object{"x": []any{inner}}, []any{object{"x": inner}})
	}
	return all
}

func compiled(r *rapid.T, text []byte) *jsonschema.Schema {
	document, _ := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	compiler := jsonschema.NewCompiler()
	_ = compiler.AddResource("mem:///s.json", document)
	schema, err := compiler.Compile("mem:///s.json")
	if err != nil {
		r.Fatal(err)
	}
	return schema
}

func TestWhereNothingIsBreakingWhatWasValidStaysValid(t *testing.T) {
	instances, passed := values(), 0
	rapid.Check(t, func(r *rapid.T) {
		schema := drawSchema(r, 2).(object)
		schema["$defs"] = object{"shared": drawSchema(r, 0)}
		base, _ := json.Marshal(schema)
		_ = json.Unmarshal(base, &schema)
		edit(r, schema)
		head, _ := json.Marshal(schema)
		if len(inArguments(parsed(t, string(base)), parsed(t, string(head)))) > 0 {
			return
		}
		passed++
		before, after := compiled(r, base), compiled(r, head)
		for _, instance := range instances {
			if before.Validate(instance) == nil && after.Validate(instance) != nil {
				r.Fatalf("%v is valid for %s, and not for %s", instance, base, head)
			}
		}
	})
	if passed < 20 {
		t.Errorf("only %d pairs were not breaking, which proves little", passed)
	}
}
