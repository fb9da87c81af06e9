package refusal

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"pgregory.net/rapid"

	"github.com/mcpfine/mcpfine/bench/record"
)

func found(definition string, protocol *record.Protocol) string {
	var faults []string
	for _, f := range Find([]jsontext.Value{jsontext.Value(definition)}, protocol) {
		faults = append(faults, strings.TrimPrefix(f.ID, "refused-")+" "+strings.TrimPrefix(f.Path, "inputSchema.properties."))
	}
	return strings.Join(faults, "; ")
}

func withProperty(schema string) string {
	return `{"name": "t", "inputSchema": {"type": "object", "$defs": {"a/b": {"$anchor": "x"}}, "properties": {"p": ` + schema + `}}}`
}

func TestFaultsOfAProperty(t *testing.T) {
	for schema, want := range map[string]string{
		`{"type": ["array", "null"]}`:              "array-without-items p",
		`{"type": "array", "items": true}`:         "items-true p.items",
		`{"properties": {"a b": {}, "a.b-c": {}}}`: "property-name p.properties.a b",
		`true`:                                      "boolean-schema p",
		`{"type": "int"}`:                           "invalid-schema p.type",
		`{"required": true}`:                        "invalid-schema p.required",
		`{"required": ["a", "a"]}`:                  "invalid-schema p.required",
		`{"properties": []}`:                        "invalid-schema p.properties",
		`{"properties": {"q": "string"}}`:           "invalid-schema p.properties",
		`{"anyOf": []}`:                             "invalid-schema p.anyOf",
		`{"minLength": "1", "maxLength": 2.0}`:      "invalid-schema p.minLength",
		`{"exclusiveMinimum": true}`:                "invalid-schema p.exclusiveMinimum",
		`{"description": null}`:                     "invalid-schema p.description",
		`{"pattern": "["}`:                          "invalid-schema p.pattern",
		`{"$ref": "#/$defs/absent"}`:                "invalid-schema p.$ref",
		`{"$ref": "https://example.com/s.json"}`:    "invalid-schema p.$ref",
		`{"$ref": "#/properties/p"}`:                "invalid-schema p.$ref",
		`{"$ref": "#/type"}`:                        "invalid-schema p.$ref",
		`{"$ref": "#/$defs/a~1b"}`:                  "",
		`{"$ref": "#x"}`:                            "",
		`{"items": {"$ref": "#"}, "type": "array"}`: "",
		`{"pattern": "^(?!x)\\p{L}"}`:               "",
		`{"properties": {"type": {"type": "string"}, "required": true}, "default": {"type": "array"}}`: "",
		`{"const": 1, "additionalProperties": false, "type": ["string", "null"], "nullable": true}`:    "",
	} {
		if got := found(withProperty(schema), nil); got != want {
			t.Errorf("%s: got %q, want %q", schema, got, want)
		}
	}
}

func TestFaultsOfATool(t *testing.T) {
	const plain, older = `"inputSchema": {"type": "object"}`, `"$schema": "http://json-schema.org/draft-07/schema#"`
	for members, want := range map[string]string{
		`"name": "t", ` + plain:                                     "",
		`"name": "1t", ` + plain:                                    "name name",
		`"name": "` + strings.Repeat("t", 65) + `", ` + plain:       "name name",
		`"name": "t"`:                                               "root-type inputSchema.type",
		`"name": "t", "inputSchema": {"type": "object", "not": {}}`: "root-keyword inputSchema.not",
		`"name": "t", "outputSchema": {"type": "array"}, ` + plain:  "output-type outputSchema.type",
		`"name": "t", "inputSchema": {"type": "object", "properties": {"p": {"items": [{}]}}, ` + older + `}`: "",
	} {
		if got := found("{"+members+"}", nil); got != want {
			t.Errorf("%s: got %q, want %q", members, got, want)
		}
	}
	if got := found(`{"name": "t", "outputSchema": {"type": "array"}, `+plain+`}`, &record.Protocol{Era: "modern"}); got != "" {
		t.Error(got)
	}
	if got := Find(slices.Repeat([]jsontext.Value{[]byte(`{"name": "t", ` + plain + `}`)}, 129), nil); len(got) != 1 ||
		got[0].By[0] != OpenAI {
		t.Error(got)
	}
}

func TestAFaultIsFoundAtAnyDepth(t *testing.T) {
	wrappers := [][2]string{
		{`{"items": %s}`, ".items"}, {`{"anyOf": [{}, %s]}`, ".anyOf[1]"}, {`{"properties": {"k": %s}}`, ".properties.k"},
		{`{"additionalProperties": %s}`, ".additionalProperties"}, {`{"$defs": {"d": %s}}`, ".$defs.d"},
	}
	rapid.Check(t, func(t *rapid.T) {
		schema, path := `{"type": "array"}`, ""
		for _, wrapper := range rapid.SliceOfN(rapid.SampledFrom(wrappers), 0, 12).Draw(t, "wrappers") {
			schema, path = fmt.Sprintf(wrapper[0], schema), wrapper[1]+path
		}
		if got := found(withProperty(schema), nil); got != "array-without-items p"+path {
			t.Fatal(got)
		}
	})
}
