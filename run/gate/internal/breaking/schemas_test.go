package breaking

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

// edit is a change to a schema, and what it breaks. A question mark marks a possibly breaking change.
type edit struct{ base, head, want string }

func checkEdits(t *testing.T, key, wrapper string, edits []edit) {
	t.Helper()
	for _, e := range edits {
		side := func(schema string) *record.Target {
			return withTools(fmt.Sprintf(`{"name":"t",%q:`+wrapper+`}`, key, schema))
		}
		got := strings.NewReplacer("t ", "", "outputSchema.", "").Replace(written(Between(t.Context(), side(e.base), side(e.head))))
		if got != strings.ReplaceAll(e.want, "t ", "") {
			t.Errorf("%s to %s gives %q, want %q", e.base, e.head, got, e.want)
		}
	}
}

const (
	inV     = `{"type":"object","properties":{"v":%s}}`
	model   = `{"type":"object","properties":{"id":{"type":"integer"},"url":{"type":"string"}},"required":["id"]}`
	smaller = `{"type":"object","properties":{"id":{"type":"integer"}},"required":["id"]}`
	pair    = `{"type":"array","prefixItems":[{"type":"integer"},{"type":%q}],"minItems":2,"maxItems":2}`
)

func tagged(tag, more string) string {
	return fmt.Sprintf(`{"type":"object","properties":{"kind":{"const":%q,"default":%[1]q,"type":"string"}%s}}`, tag, more)
}

func oneOf(members ...string) string { return `{"oneOf":[` + strings.Join(members, ",") + `]}` }

func anyOf(members ...string) string { return `{"anyOf":[` + strings.Join(members, ",") + `]}` }

func TestAnArgumentMayOnlyGetWider(t *testing.T) {
	const zod4Email = `{"type":"string","format":"email","pattern":"^(?!\\.)(?!.*\\.\\.)([A-Za-z0-9_'+\\-\\.]*)[A-Za-z0-9_+-]@` +
		`([A-Za-z0-9][A-Za-z0-9\\-]*\\.)+[A-Za-z]{2,}$"}`
	const email, number, integer = `{"type":"string","format":"email"}`, `,"n":{"type":"number"}`, `,"n":{"type":"integer"}`
	checkEdits(t, "inputSchema", inV, []edit{
		{`{"type":"integer"}`, `{"type":"number","description":"more"}`, ""},
		{`{"type":"number"}`, `{"type":"integer"}`, "type-narrowed v"},
		{`{"type":["string","null"]}`, `{"anyOf":[{"type":"null"},{"type":"string"}]}`, ""},
		{`{"enum":["a","b"]}`, `{"anyOf":[{"const":"b"},{"const":"a"},{"const":"c"}]}`, ""},
		{`{"enum":["a","b"]}`, `{"type":"string","maxLength":1}`, ""},
		{`{"items":{"enum":["a","b"]}}`, `{"items":{"enum":["a"]}}`, "enum-narrowed v[]"},
		{`{"type":"string"}`, `{"type":"string","enum":["a"]}`, "enum-narrowed v"},
		{`{"type":"integer","minimum":1,"maximum":3}`, `{"enum":[1,2,3]}`, ""},
		{`{"type":"integer","exclusiveMinimum":0}`, `{"type":"integer","minimum":1,"maximum":9007199254740991}`, ""},
		{`{"type":"number","maximum":100}`, `{"type":"number","maximum":50}`, "range-narrowed v"},
		{`{"type":"string","pattern":"^[a-f]+$"}`, `{"type":"string","pattern":"^[a-f]+$","maxLength":500}`, "range-narrowed v"},
		{`{"type":"string"}`, `{"type":"string","pattern":"^a"}`, "constraint-added v"},
		{`{"type":"string","pattern":"^[a-z]+$"}`, `{"type":"string","pattern":"^[a-z0-9]+$"}`, "constraint-added v?"},
		{`{"type":"integer","multipleOf":10}`, `{"type":"integer","multipleOf":5}`, ""},
		{`{"type":"integer","multipleOf":5}`, `{"type":"integer","multipleOf":10}`, "constraint-added v"},
		{`{"type":"array"}`, `{"type":"array","uniqueItems":true}`, "constraint-added v"},
		{`{"type":"string"}`, email, "constraint-added v"},
		{email, zod4Email, ""},
		{email, `{"type":"string","format":"email","pattern":"^[a-z@.]+$"}`, "constraint-added v"},
		{`{"format":"uuid"}`, `{"format":"uuid4"}`, "constraint-added v"},
		{`{"format":"uuid4"}`, `{"format":"uuid"}`, ""},
		{`{"contentEncoding":"base64"}`, `{"format":"base64","pattern":"^[A-Za-z0-9+/]*=*$"}`, ""},
		{`{"type":"string","nullable":true}`, `{"type":"string"}`, "type-narrowed v"},
		{`{"additionalProperties":{"type":"string"}}`, `{"properties":{"a":{"type":"string"}}}`, "argument-removed v.*"},
		{email, `{"type":"string","format":"email","pattern":"@corp\\.com$"}`, "constraint-added v"},
		{`{"type":"object","additionalProperties":false}`, `{"type":"object"}`, ""},
		{`{"type":"object"}`, `{"type":"object","additionalProperties":false}`, "constraint-added v"},
		{model, `{"type":"object","additionalProperties":true}`, ""},
		{model, smaller, "argument-removed v.url"},
		{smaller, model, ""},
		{fmt.Sprintf(pair, "integer"), `{"type":"array","items":{"type":"integer"}}`, ""},
		{`{"type":"array","prefixItems":[{"type":"integer"}]}`, `{"type":"array","items":{"type":"integer"}}`, ""},
		{oneOf(tagged("a", ""), tagged("b", "")), oneOf(tagged("a", ""), tagged("b", ""), tagged("c", "")), ""},
		{oneOf(tagged("a", ""), tagged("b", "")), oneOf(tagged("a", number), tagged("b", "")), ""},
		{oneOf(tagged("a", number), tagged("b", "")), oneOf(tagged("a", integer), tagged("b", "")), "type-narrowed v.n"},
		{oneOf(tagged("a", ""), tagged("b", ""), tagged("c", "")), oneOf(tagged("a", ""), tagged("b", "")), "enum-narrowed v"},
	})
}

func TestWholeInputSchemas(t *testing.T) {
	const (
		tree = `{"$ref":"#/$defs/n","$defs":
			{"n":{"type":"object","properties":{"v":{"type":%q},"kids":{"items":{"$ref":"#/$defs/n"}}}}}}`
		anchored = `{"properties":{"a":{"$ref":"#s"}},"$defs":{"s":{"$anchor":"s","type":%q}}}`
		withID   = `{"$id":"https://example.com/t","properties":{"a":{"$ref":"s"}},
			"$defs":{"s":{"$id":"https://example.com/s","type":%q}}}`
		draft7    = `{"$schema":"http://json-schema.org/draft-07/schema#","type":"object","properties":{%s}%s}`
		invalid   = `{"type":"object","properties":{"a":{"type":%q,"required":true},"b":{"$ref":"#/$defs/absent"}}}`
		withOther = `{"properties":{"id":{"type":"string","pattern":"^[A-Z]{3}-\\d+$"},"a":{"type":%q}},"required":["id"]}`
		outside   = `{"properties":{"a":{"$ref":"https://example.com/%s.json"}}}`
	)
	edits := []edit{
		{`{"properties":{"a":{}},"required":["a"]}`, `{"properties":{"b":{}},"required":["b"]}`, "argument-removed a; argument-required b"},
		{`{"type":"object","properties":{"a":{}}}`, `{"type":"object"}`, "argument-removed a"},
		{fmt.Sprintf(draft7, "", ""), fmt.Sprintf(draft7, `"a":{"type":"string"}`, `,"additionalProperties":false`), ""},
		{fmt.Sprintf(tree, "number"), fmt.Sprintf(tree, "string"), "type-narrowed v"},
		{fmt.Sprintf(outside, "one"), fmt.Sprintf(outside, "two"), "not-compared?"},
	}
	for _, schema := range []string{anchored, withID, invalid, withOther} {
		narrow, wide := fmt.Sprintf(schema, "integer"), fmt.Sprintf(schema, "number")
		edits = append(edits, edit{narrow, wide, ""}, edit{wide, narrow, "type-narrowed a"})
	}
	checkEdits(t, "inputSchema", "%s", edits)
}

func TestAnOutputMayOnlyGetNarrower(t *testing.T) {
	const text, mapOf = `{"type":"string"}`, `{"type":"object","additionalProperties":%s}`
	closed := func(schema string) string { return strings.TrimSuffix(schema, "}") + `,"additionalProperties":false}` }
	edits := []edit{
		{model, strings.Replace(model, `["id"]`, "[]", 1), "output-widened v.id"},
		{text, `{"type":["string","null"]}`, "output-widened v"},
		{text, `{}`, "output-widened v"},
		{text, `{"anyOf":[{"type":"string"},{"type":"integer"}]}`, "output-widened v"},
		{`{"type":"integer"}`, `{"type":"number"}`, "output-widened v"},
		{`{"enum":["a"]}`, `{"enum":["a","b"]}`, "output-widened v"},
		{closed(model), closed(smaller), "output-removed v.url"},
		{fmt.Sprintf(mapOf, model), fmt.Sprintf(mapOf, smaller), "output-removed v.*.url"},
	}
	for _, e := range edits {
		edits = append(edits, edit{e.head, e.base, ""})
	}
	checkEdits(t, "outputSchema", inV, append(edits,
		edit{tagged("a", `,"n":{}`), oneOf(tagged("a", `,"n":{}`), tagged("b", "")), "output-widened v"},
		edit{anyOf(smaller, model), anyOf(smaller, strings.Replace(model, "url", "link", 1)), "output-removed v.url"},
		edit{anyOf(smaller, model), anyOf(smaller, strings.Replace(model, "string", "boolean", 1)), "output-removed v.url?"},
		edit{oneOf(tagged("a", ""), tagged("b", `,"n":{}`)), tagged("a", ""), ""},
		edit{`{"enum":["a","b"]}`, `{"enum":["a","c"]}`, "output-widened v"},
		edit{fmt.Sprintf(mapOf, text), fmt.Sprintf(mapOf, `{"type":"integer"}`), "output-removed v.*"},
		edit{fmt.Sprintf(pair, "string"), fmt.Sprintf(pair, "boolean"), "output-removed v[1]"},
	))
}

func TestABreakingChangeHasAnExample(t *testing.T) {
	const tool = `{"name":"t","inputSchema":{"properties":{"q":{"type":"string"},"limit":{"type":"integer","maximum":%d}},
		"required":["q"]}}`
	found := Between(t.Context(), withTools(fmt.Sprintf(tool, 100)), withTools(fmt.Sprintf(tool, 50))).Certain[0]
	testenv.Equal(t, found.String()+" "+string(found.Example), `t: limit has a stricter limit (maximum 50) {"limit":51,"q":"a"}`)
}

func TestATypeChangeNamesTheOldAndNewTypes(t *testing.T) {
	for _, c := range []struct{ key, base, head, want string }{
		{"inputSchema", `{"type":"number"}`, `{"type":"integer"}`, "t: v changed from number to integer"},
		{"inputSchema", `{"type":["string","null"]}`, `{"type":"string"}`, "t: v changed from string or null to string"},
		{"inputSchema", `{}`, `{"type":"string"}`, "t: v changed from any type to string"},
		{"outputSchema", `{"type":"integer"}`, `{"type":"string"}`, "t: outputSchema.v changed from integer to string"},
	} {
		side := func(schema string) *record.Target {
			return withTools(fmt.Sprintf(`{"name":"t",%q:`+inV+`}`, c.key, schema))
		}
		testenv.Equal(t, Between(t.Context(), side(c.base), side(c.head)).Certain[0].String(), c.want)
	}
}
