package tokens

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"pgregory.net/rapid"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

const draft7 = `"$schema":"http://json-schema.org/draft-07/schema#"`

func TestSlim(t *testing.T) {
	const same = ""
	for before, after := range map[string]string{
		`{"name":"get_it","title":"Get It","annotations":{"readOnlyHint":true,"openWorldHint":true},"execution":{"taskSupport":"forbidden"}}`: `{"name":"get_it","annotations":{"readOnlyHint":true}}`,
		`{"name":"a","title":"A","annotations":{"title":"Something else"}}`:                                                                   same,
		`{"name":"f","inputSchema":{"title":"fArguments","required":[],"properties":{"user_id":{"title":"User Id"}}}}`:                        `{"name":"f","inputSchema":{"properties":{"user_id":{}}}}`,
		`{"name":"title","inputSchema":{"properties":{"title":{"default":{"title":"title","minLength":0}},"$schema":{},"$defs":{}}}}`:         same,
		`{"inputSchema":{"items":{"$ref":"#/$defs/a~1b"},"$defs":{"a/b":{"$ref":"#/$defs/c"},"c":{},"d":{"$ref":"#/$defs/d"}}}}`:              `{"inputSchema":{"items":{"$ref":"#/$defs/a~1b"},"$defs":{"a/b":{"$ref":"#/$defs/c"},"c":{}}}}`,
		`{"inputSchema":{"items":{"$ref":"#it"},"$defs":{"a":{"$anchor":"it"}}}}`:                                                             same,
		`{"inputSchema":{"discriminator":{"mapping":{"x":"#/$defs/a"}},"$defs":{"a":{}}}}`:                                                    same,
		`{"inputSchema":{` + draft7 + `,"properties":{"format":{}}}}`:                                                                         `{"inputSchema":{"properties":{"format":{}}}}`,
		`{"inputSchema":{` + draft7 + `,"properties":{"a":{"items":[{}]}}}}`:                                                                  same,
		`{"inputSchema":{"$schema":"http://json-schema.org/draft-04/schema#"}}`:                                                               same,
	} {
		if got, err := Slim([]byte(before)); err != nil || string(got) != after && (after != same || string(got) != before) {
			t.Errorf("%s\nbecame %s (%v)", before, got, err)
		}
	}
}

func TestRemovableTokensOfSharedCatalogues(t *testing.T) {
	for name, independent := range map[string]float64{"notion": 12450, "playwright": 800, "context7": 45} {
		got := weighTools(t, sharedCatalogue(t, name)...).RemovableTokens
		if t.Logf("%s: %d", name, got); math.Abs(float64(got)-independent) > 0.02*independent+2 {
			t.Errorf("%s has %d removable tokens; an independent count gave about %v", name, got, independent)
		}
	}
}

var propertyNames = []string{"a", "title", "$schema", "$defs", "required"}

func pick[T any](t *rapid.T, options ...T) T { return rapid.SampledFrom(options).Draw(t, "pick") }

func anySchema(t *rapid.T, depth int, mayRefer bool) map[string]any {
	schema := map[string]any{}
	below := func() any { return anySchema(t, depth-1, true) }
	for range rapid.IntRange(0, 3).Draw(t, "keywords") {
		switch kind := rapid.IntRange(0, 2+3*min(depth, 2)).Draw(t, "kind"); {
		case kind == 0:
			schema["type"], schema["title"] = pick(t, "object", "string", "array", "integer"), pick(t, propertyNames...)
		case kind == 1:
			keyword := pick(t, []any{"minLength", 0}, []any{"minLength", 2}, []any{"required", []string{}}, []any{"required", []string{"title"}},
				[]any{"uniqueItems", false}, []any{"additionalProperties", true}, []any{"format", "email"}, []any{"const", map[string]any{"minItems": 0}}, []any{"unevaluatedProperties", false},
				[]any{"dependencies", map[string]any{"a": []string{"title"}}}, []any{"dependentRequired", map[string]any{"a": []string{"title"}}})
			schema[keyword[0].(string)] = keyword[1]
		case kind == 2 && mayRefer:
			schema["$ref"] = "#/$defs/" + pick(t, "a", "title")
		case kind <= 5 && depth > 0:
			schema["properties"] = map[string]any{pick(t, propertyNames...): below(), pick(t, propertyNames...): below()}
		case kind == 6:
			schema[pick(t, "items", "prefixItems")] = []any{below()}
		case kind > 6:
			schema[pick(t, "items", "additionalProperties")] = below()
		}
	}
	return schema
}

func anyInstance(t *rapid.T, depth int) any {
	if depth == 0 {
		return pick[any](t, "", "ab", "a@b.example", 1.0, nil, map[string]any{}, map[string]any{"minItems": 0.0})
	}
	below := func() any { return anyInstance(t, rapid.IntRange(0, depth-1).Draw(t, "depth")) }
	if rapid.IntRange(0, 3).Draw(t, "list") == 0 {
		return []any{below(), below()}
	}
	return map[string]any{pick(t, propertyNames...): below(), pick(t, propertyNames...): below()}
}

func compile(definition []byte) (*jsonschema.Schema, error) {
	tool, _ := jsontree.Parse(definition)
	document, _ := jsonschema.UnmarshalJSON(bytes.NewReader(tool.Get("inputSchema").Compact()))
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft2020)
	_ = compiler.AddResource("mem://tool", document)
	return compiler.Compile("mem://tool")
}

func TestASlimmedSchemaAcceptsTheSameValues(t *testing.T) {
	c, changed := counter(t, DefaultEncoding), 0
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			schema := anySchema(t, 2, true)
			schema["$defs"] = map[string]any{"a": anySchema(t, 2, false), "title": anySchema(t, 1, false), "spare": anySchema(t, 1, true)}
			schema["$schema"] = pick(t, "http://json-schema.org/draft-07/schema#", "https://json-schema.org/draft/2019-09/schema", "https://json-schema.org/draft/2020-12/schema")
			definition, _ := json.Marshal(map[string]any{"name": "a", "inputSchema": schema})
			original, err := compile(definition)
			if err != nil {
				continue
			}
			slimmed, _ := Slim(definition)
			slim, err := compile(slimmed)
			tools, _ := c.Tools([]jsontext.Value{definition})
			if changed++; err != nil || tools.Tokens-tools.RemovableTokens != c.Count(string(slimmed)) {
				t.Fatalf("%s\nbecame %s: %v", definition, slimmed, err)
			}
			for range 20 {
				if value := anyInstance(t, rapid.IntRange(0, 3).Draw(t, "depth")); (original.Validate(value) == nil) != (slim.Validate(value) == nil) {
					t.Fatalf("%s\nand %s\ndisagree on %v", definition, slimmed, value)
				}
			}
		}
	})
	if changed < 300 {
		t.Errorf("only %d schemas were valid", changed)
	}
}

func causes(savings []record.Saving) (names []string) {
	for _, saving := range savings {
		names = append(names, fmt.Sprintf("%s x%d", saving.Cause, saving.Count))
	}
	return names
}

func TestTheAuthorsChoicesAreListedApart(t *testing.T) {
	const described = `{"description":"An identifier of the page, as the search tool returns it."}`
	tools := weighTools(t, []byte(`{"name":"t","outputSchema":{"type":"object"},"inputSchema":{"properties":{"a":`+described+`,"b":`+described+`,"c":{"enum":[`+strings.Repeat(`"x",`, 40)+`"y"]}}}}`))
	if got := fmt.Sprint(causes(tools.Savings)); got != "[very large enums x1 repeated descriptions x1 output schemas x1]" || tools.RemovableTokens != 0 {
		t.Error(got, tools.RemovableTokens)
	}
}

func TestWasteInAResult(t *testing.T) {
	c := counter(t, DefaultEncoding)
	payload, err := c.Result([]byte(`{"content":[{"type":"text","text":"{\n  \"a\": \"\\u65e5\\u672c\",\n  \"b\": \"\\\\u0041\"\n}"}],"structuredContent":{"b":"\\u0041","a":"日本"}}`))
	testenv.Check(t, err)
	saved := 0
	for _, saving := range payload.Savings {
		saved += saving.Tokens
	}
	if got := fmt.Sprint(causes(payload.Savings)); got != `[indentation x1 \u escapes x1 text that repeats structuredContent x1]` || saved != payload.Body.Tokens {
		t.Error(got, saved)
	}
}

func pathsSum(path record.Path) bool {
	total := 0
	for _, part := range path.Parts {
		if total += part.Tokens; !pathsSum(part) {
			return false
		}
	}
	return len(path.Parts) == 0 || total == path.Tokens
}

func TestPathsSumAtEveryLevel(t *testing.T) {
	c := counter(t, DefaultEncoding)
	rapid.Check(t, func(t *rapid.T) {
		definition := anyDefinition(t)
		tools, _ := c.Tools([]jsontext.Value{definition})
		paths, err := c.Paths(definition, rapid.IntRange(1, 5).Draw(t, "depth"), rapid.IntRange(1, 4).Draw(t, "width"))
		if err != nil || !pathsSum(record.Path{Tokens: tools.Tokens, Parts: record.Fold(paths, 1)}) {
			t.Fatalf("%+v %v", paths, err)
		}
	})
}

func FuzzTools(f *testing.F) {
	f.Add([]byte(`{"name":"a","title":"A","annotations":{},"inputSchema":{` + draft7 + `,"anyOf":[{"$ref":"#/$defs/a/items"}],"$defs":{"a":{"items":true},"b":1}}}`))
	c := counter(f, DefaultEncoding)
	f.Fuzz(func(t *testing.T, definition []byte) {
		tools, err := c.Tools([]jsontext.Value{definition})
		if err != nil {
			return
		}
		slimmed, _ := Slim(definition)
		paths, _ := c.Paths(definition, 9, 3)
		if sum(tools.ByKey) != tools.Tokens || tools.Tokens-tools.RemovableTokens != c.Count(string(slimmed)) || !pathsSum(record.Path{Tokens: tools.Tokens, Parts: paths}) {
			t.Fatalf("%+v", tools)
		}
		_, _ = c.Result(definition)
	})
}
