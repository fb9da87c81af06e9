package subset

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"pgregory.net/rapid"

	"github.com/mcpfine/mcpfine/internal/jsontree"
)

func TestArgumentsAreWhatACallerWouldSend(t *testing.T) {
	for property, want := range map[string]string{
		`{"type": "string"}`:                                       `"example"`,
		`{"type": "string", "default": "main"}`:                    `"main"`,
		`{"type": "string", "default": 3, "examples": ["a.txt"]}`:  `"a.txt"`,
		`{"enum": ["open", "closed"]}`:                             `"open"`,
		`{"type": "string", "format": "date"}`:                     `"2024-01-02"`,
		`{"type": "string", "pattern": "^T-[0-9]{3}$"}`:            `"T-000"`,
		`{"type": "integer", "minimum": 10, "multipleOf": 7}`:      `14`,
		`{"anyOf": [{"type": "null"}, {"type": "boolean"}]}`:       `false`,
		`{"type": "array", "items": {"$ref": "#/$defs/reviewer"}}`: `[{"email":"user@example.com"}]`,
	} {
		schema, _ := jsontree.Parse([]byte(`{"type": "object", "required": ["x"], "properties": {"optional": {}, "x": ` + property + `},
			"$defs": {"reviewer": {"type": "object", "required": ["email"], "properties": {"email": {"type": "string"}}}}}`))
		if got, err := Arguments(t.Context(), schema); string(got) != `{"x":`+want+`}` {
			t.Errorf("%s: %s, %v", property, got, err)
		}
	}
}

func TestArgumentsAreValidOrAnError(t *testing.T) {
	generated := 0
	rapid.Check(t, func(r *rapid.T) {
		text, _ := json.Marshal(object{
			"type": "object", "required": []string{"x"}, "properties": object{"x": drawSchema(r, 2, true)},
			"$defs": object{"p": drawSchema(r, 1, false), "q": drawSchema(r, 1, false)},
		})
		schema, _ := jsontree.Parse(text)
		arguments, err := Arguments(t.Context(), schema)
		if err != nil {
			return
		}
		generated++
		compiler := jsonschema.NewCompiler()
		document, _ := jsonschema.UnmarshalJSON(bytes.NewReader(text))
		value, _ := jsonschema.UnmarshalJSON(bytes.NewReader(arguments))
		if err := compiler.AddResource("schema.json", document); err != nil {
			r.Fatal(err)
		}
		if err := compiler.MustCompile("schema.json").Validate(value); err != nil {
			r.Fatalf("%s for %s: %v", arguments, text, err)
		}
	})
	if generated < 50 {
		t.Errorf("only %d schemas got arguments", generated)
	}
}
