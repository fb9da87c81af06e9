package analyze

import (
	"bytes"
	"cmp"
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
	for _, c := range []struct {
		name, before string
		after        string // empty if nothing changes
	}{
		{
			name: "a default and a repeated title are removed, and hints stay",
			before: `{"name":"get_it","title":"Get It","annotations":{"readOnlyHint":true,"openWorldHint":true},` +
				`"execution":{"taskSupport":"forbidden"}}`,
			after: `{"name":"get_it","annotations":{"readOnlyHint":true,"openWorldHint":true}}`,
		},
		{
			name:   "a title that hides another stays",
			before: `{"name":"a","title":"A","annotations":{"title":"Something else"}}`,
		},
		{
			name:   "derived titles and an empty list are removed",
			before: `{"name":"f","inputSchema":{"title":"fArguments","required":[],"properties":{"user_id":{"title":"User Id"}}}}`,
			after:  `{"name":"f","inputSchema":{"properties":{"user_id":{}}}}`,
		},
		{
			name: "names and data are not keywords",
			before: `{"name":"title","inputSchema":{"properties":{"title":{"default":{"title":"title","minLength":0}},` +
				`"$schema":{},"$defs":{}}}}`,
		},
		{
			name: "a definition that only refers to itself is removed",
			before: `{"inputSchema":{"items":{"$ref":"#/$defs/a~1b"},` +
				`"$defs":{"a/b":{"$ref":"#/$defs/c"},"c":{},"d":{"$ref":"#/$defs/d"}}}}`,
			after: `{"inputSchema":{"items":{"$ref":"#/$defs/a~1b"},"$defs":{"a/b":{"$ref":"#/$defs/c"},"c":{}}}}`,
		},
		{
			name:   "an anchor keeps every definition",
			before: `{"inputSchema":{"items":{"$ref":"#it"},"$defs":{"a":{"$anchor":"it"}}}}`,
		},
		{
			name:   "a discriminator keeps its definition",
			before: `{"inputSchema":{"discriminator":{"mapping":{"x":"#/$defs/a"}},"$defs":{"a":{}}}}`,
		},
		{
			name:   "a dialect stays, because hosts use it to choose a validator",
			before: `{"inputSchema":{` + draft7 + `,"properties":{"format":{}}}}`,
		},
		{
			name:   "draft 7 stays if the schema has a tuple",
			before: `{"inputSchema":{` + draft7 + `,"properties":{"a":{"items":[{}]}}}}`,
		},
		{
			name:   "an older dialect stays",
			before: `{"inputSchema":{"$schema":"http://json-schema.org/draft-04/schema#"}}`,
		},
	} {
		want := cmp.Or(c.after, c.before)
		if got, err := Slim([]byte(c.before)); err != nil || string(got) != want {
			t.Errorf("%s: got %s (%v), want %s", c.name, got, err, want)
		}
	}
}

func TestRemovableTokensOfSharedToolLists(t *testing.T) {
	for name, independent := range map[string]float64{"notion": 12450, "playwright": 800, "context7": 45} {
		tools := countTools(t, sharedToolList(t, name)...)
		got := tools.RemovableTokens
		for _, saving := range tools.Savings { // the independent count also treated these causes as safe
			if saving.Cause == record.Dialect || saving.Cause == record.DefaultHints {
				got += saving.Tokens
			}
		}
		t.Logf("%s: %d", name, got)
		if math.Abs(float64(got)-independent) > 0.02*independent+2 {
			t.Errorf("%s has %d removable tokens; an independent count gave about %v", name, got, independent)
		}
	}
}

var propertyNames = []string{"a", "title", "$schema", "$defs", "required"}

func pick[T any](t *rapid.T, options ...T) T { return rapid.SampledFrom(options).Draw(t, "pick") }

type keywordValue struct {
	key   string
	value any
}

// Each of trickyKeywords is a default, resembles a default, or has a different meaning in another dialect.
var trickyKeywords = []keywordValue{
	{"minLength", 0},
	{"minLength", 2},
	{"required", []string{}},
	{"required", []string{"title"}},
	{"uniqueItems", false},
	{"additionalProperties", true},
	{"format", "email"},
	{"const", map[string]any{"minItems": 0}},
	{"unevaluatedProperties", false},
	{"dependencies", map[string]any{"a": []string{"title"}}},
	{"dependentRequired", map[string]any{"a": []string{"title"}}},
}

var dialects = []string{
	"http://json-schema.org/draft-07/schema#",
	"https://json-schema.org/draft/2019-09/schema",
	"https://json-schema.org/draft/2020-12/schema",
}

func anySchema(t *rapid.T, depth int, mayRefer bool) map[string]any {
	schema := map[string]any{}
	below := func() any { return anySchema(t, depth-1, true) }
	for range rapid.IntRange(0, 3).Draw(t, "keywords") {
		switch kind := rapid.IntRange(0, 2+3*min(depth, 2)).Draw(t, "kind"); {
		case kind == 0:
			schema["type"] = pick(t, "object", "string", "array", "integer")
			schema["title"] = pick(t, propertyNames...)
		case kind == 1:
			keyword := pick(t, trickyKeywords...)
			schema[keyword.key] = keyword.value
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
	c := newCounter(t)
	drawn, valid := 0, 0
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			schema := anySchema(t, 2, true)
			schema["$defs"] = map[string]any{"a": anySchema(t, 2, false), "title": anySchema(t, 1, false), "spare": anySchema(t, 1, true)}
			schema["$schema"] = pick(t, dialects...)
			definition, _ := json.Marshal(map[string]any{"name": "a", "inputSchema": schema})
			drawn++
			original, err := compile(definition)
			if err != nil {
				continue
			}
			valid++
			slimmed, _ := Slim(definition)
			slim, err := compile(slimmed)
			tools, _ := Tools(c, []jsontext.Value{definition})
			if err != nil || tools.Tokens-tools.RemovableTokens != c.Count(string(slimmed)) {
				t.Fatalf("%s\nbecame %s: %v", definition, slimmed, err)
			}
			for range 20 {
				value := anyInstance(t, rapid.IntRange(0, 3).Draw(t, "depth"))
				if (original.Validate(value) == nil) != (slim.Validate(value) == nil) {
					t.Fatalf("%s\nand %s\ndisagree on %v", definition, slimmed, value)
				}
			}
		}
	})
	// Check a ratio rather than a count, because rapid draws fewer cases under -short.
	if valid*10 < drawn*3 {
		t.Errorf("only %d of %d schemas were valid", valid, drawn)
	}
}

func causes(savings []record.Saving) (names []string) {
	for _, saving := range savings {
		names = append(names, fmt.Sprintf("%s x%d", saving.Cause, saving.Count))
	}
	return names
}

func TestOptionalSavingsAreNotCountedAsRemovable(t *testing.T) {
	const described = `{"description":"An identifier of the page, as the search tool returns it."}`
	enum := `{"enum":[` + strings.Repeat(`"x",`, 40) + `"y"]}`
	properties := `{"a":` + described + `,"b":` + described + `,"c":` + enum + `}`
	tools := countTools(t, []byte(`{"name":"t","outputSchema":{"type":"object"},"inputSchema":{"properties":`+properties+`}}`))
	const want = "[very large enums x1 repeated descriptions x1 output schemas x1]"
	if got := fmt.Sprint(causes(tools.Savings)); got != want || tools.RemovableTokens != 0 {
		t.Error(got, tools.RemovableTokens)
	}
}

func TestWasteInAResult(t *testing.T) {
	c := newCounter(t)
	const content = `[{"type":"text","text":"{\n  \"a\": \"\\u65e5\\u672c\",\n  \"b\": \"\\\\u0041\"\n}"}]`
	payload, err := explained(c, []byte(`{"content":`+content+`,"structuredContent":{"b":"\\u0041","a":"日本"}}`))
	testenv.Check(t, err)
	saved := 0
	for _, saving := range payload.Savings {
		saved += saving.Tokens
	}
	const want = `[\u escapes x1 indentation x1 text that repeats structuredContent x1]`
	if got := fmt.Sprint(causes(payload.Savings)); got != want || saved != payload.Body.Tokens {
		t.Error(got, saved)
	}
}

func pathsSum(path record.Path) bool {
	total := 0
	for _, part := range path.Parts {
		total += part.Tokens
		if !pathsSum(part) {
			return false
		}
	}
	return len(path.Parts) == 0 || total == path.Tokens
}

func TestPathsSumAtEveryLevel(t *testing.T) {
	c := newCounter(t)
	rapid.Check(t, func(t *rapid.T) {
		definition := anyDefinition(t)
		tools, _ := Tools(c, []jsontext.Value{definition})
		paths, err := Paths(c, definition, rapid.IntRange(1, 5).Draw(t, "depth"), rapid.IntRange(1, 4).Draw(t, "width"))
		if err != nil || !pathsSum(record.Path{Tokens: tools.Tokens, Parts: record.Fold(paths, 1)}) {
			t.Fatalf("%+v %v", paths, err)
		}
	})
}

func FuzzTools(f *testing.F) {
	const schema = `{` + draft7 + `,"anyOf":[{"$ref":"#/$defs/a/items"}],"$defs":{"a":{"items":true},"b":1}}`
	f.Add([]byte(`{"name":"a","title":"A","annotations":{},"inputSchema":` + schema + `}`))
	c := newCounter(f)
	f.Fuzz(func(t *testing.T, definition []byte) {
		tools, err := Tools(c, []jsontext.Value{definition})
		if err != nil {
			return
		}
		slimmed, _ := Slim(definition)
		paths, _ := Paths(c, definition, 9, 3)
		partsSum := sum(tools.ByKey) == tools.Tokens && pathsSum(record.Path{Tokens: tools.Tokens, Parts: paths})
		if !partsSum || tools.Tokens-tools.RemovableTokens != c.Count(string(slimmed)) {
			t.Fatalf("%+v", tools)
		}
		_, _ = explained(c, definition)
	})
}
