package subset

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"pgregory.net/rapid"

	"github.com/mcpfine/mcpfine/internal/jsontree"
)

type object = map[string]any

var scalars = []any{nil, true, false, 0.0, 1.0, 2.0, 4.0, 0.5, 1.5, -1.0, "", "a", "ab", "b"}

// The generated schemas avoid the cases in which Compare deliberately differs from a validator: an object that declares any key
// declares x and y, and a tuple says what may follow it. References recur only through a property or an item.
func drawSchema(r *rapid.T, depth int, mayRefer bool) object {
	schema := object{}
	for range rapid.IntRange(0, 3).Draw(r, "keywords") {
		setKeyword(r, schema, depth, mayRefer)
	}
	return schema
}

func setKeyword(r *rapid.T, schema object, depth int, mayRefer bool) {
	keywords := strings.Fields("type type enum const minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength minItems " +
		"maxItems minProperties maxProperties pattern multipleOf required uniqueItems")
	if depth > 0 {
		keywords = append(keywords, strings.Fields("properties properties tagged additionalProperties items prefixItems anyOf anyOf "+
			"oneOf oneOf allOf not contains if")...)
	}
	if mayRefer {
		keywords = append(keywords, "$ref", "$ref", "$ref", "$ref")
	}
	beside, member := func() any { return drawSchema(r, depth-1, mayRefer) }, func() any { return drawSchema(r, depth-1, true) }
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
		schema[keyword] = object{"x": member(), "y": member()}
	case "tagged":
		tagged := func(tag string) object {
			return object{"type": "object", "required": []string{"y"}, "properties": object{"x": member(), "y": object{"const": tag}}}
		}
		schema["oneOf"] = []any{tagged("a"), tagged("b")}
	case "additionalProperties":
		schema["properties"], schema[keyword] = object{"x": member(), "y": member()}, rapid.SampledFrom([]any{member(), false}).Draw(r,
			"others")
	case "items", "contains":
		schema[keyword] = member()
	case "prefixItems":
		schema[keyword], schema["items"] = []any{member(), member()}, rapid.SampledFrom([]any{member(), false}).Draw(r, "rest")
	case "not":
		schema[keyword] = beside()
	case "if":
		schema[keyword], schema["then"] = beside(), beside()
	case "anyOf", "oneOf", "allOf":
		schema[keyword] = []any{beside(), beside()}
	case "$ref":
		schema[keyword] = rapid.SampledFrom([]string{"#/$defs/p", "#/$defs/q"}).Draw(r, "target")
	default:
		schema[keyword] = rapid.IntRange(1, 2).Draw(r, "number")
	}
}

// edit changes one keyword somewhere, as a release would.
func edit(r *rapid.T, schemas ...any) {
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
	visit(schemas, false)
	place := places[rapid.IntRange(0, len(places)-1).Draw(r, "place")]
	removable := slices.DeleteFunc(slices.Sorted(maps.Keys(place)), func(key string) bool {
		return key == "items" && place["prefixItems"] != nil || key == "properties" && place["additionalProperties"] != nil
	})
	if len(removable) > 0 && rapid.Bool().Draw(r, "remove") {
		delete(place, rapid.SampledFrom(removable).Draw(r, "key"))
	} else {
		setKeyword(r, place, 0, false)
	}
}

func values() (all []any) {
	all = append(slices.Clone(scalars), object{}, []any{})
	for _, inner := range slices.Clone(all) {
		all = append(all, []any{inner}, []any{inner, inner}, []any{"a", 1.0, inner}, object{"x": inner}, object{"y": inner},
			object{"x": inner, "y": "a"}, object{"x": inner, "y": "b"}, object{"x": []any{inner}}, []any{object{"x": inner}},
			object{"x": object{"x": inner}}, object{"x": object{"x": inner, "y": "b"}, "y": "a"}, []any{[]any{inner}})
	}
	return all
}

func accepter(r *rapid.T, text []byte) func(any) bool {
	document, _ := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	compiler := jsonschema.NewCompiler()
	_ = compiler.AddResource("mem:///s.json", document)
	schema, err := compiler.Compile("mem:///s.json")
	if err != nil {
		r.Fatal(err)
	}
	return func(value any) bool { return schema.Validate(value) == nil }
}

func TestYesIsNeverWrongAndEveryExampleIsReal(t *testing.T) {
	instances, answers := values(), map[string]int{}
	check := func(r *rapid.T, a, b []byte, older Side) {
		treeA, _ := jsontree.Parse(a)
		treeB, _ := jsontree.Parse(b)
		differences := Compare(t.Context(), treeA, treeB, older)
		inA, inB := accepter(r, a), accepter(r, b)
		for _, d := range differences {
			var example any
			if d.Example != nil && (json.Unmarshal(d.Example, &example) != nil || !inA(example) || inB(example)) {
				r.Fatalf("%s does not distinguish\n%s from\n%s", d.Example, a, b)
			}
			if d.Example != nil {
				answers["example"]++
			}
		}
		if len(differences) > 0 {
			return
		}
		answers["yes"]++
		for _, instance := range instances {
			if value := (object{"v": instance}); inA(value) && !inB(value) {
				r.Fatalf("%v is valid for\n%s and not for\n%s", value, a, b)
			}
		}
	}
	rapid.Check(t, func(r *rapid.T) {
		for range 5 {
			schema := object{
				"type": "object", "properties": object{"v": drawSchema(r, 2, true)},
				"$defs": object{"p": drawSchema(r, 2, false), "q": drawSchema(r, 1, false)},
			}
			base, _ := json.Marshal(schema)
			var copied struct {
				Type       string            `json:"type"`
				Properties map[string]object `json:"properties"`
				Defs       map[string]object `json:"$defs"`
			}
			_ = json.Unmarshal(base, &copied)
			edit(r, copied.Properties["v"], copied.Defs["p"], copied.Defs["q"])
			head, _ := json.Marshal(copied)
			check(r, base, head, A)
			check(r, head, base, B)
		}
	})
	minYes, minExamples := 100, 50
	if testing.Short() { // rapid runs a fifth as many cases
		minYes, minExamples = minYes/5, minExamples/5
	}
	if answers["yes"] < minYes || answers["example"] < minExamples {
		t.Errorf("too few answers were checked: %v", answers)
	}
}
