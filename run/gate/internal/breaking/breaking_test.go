package breaking

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

func parsed(t testing.TB, text string) *jsontree.Node {
	node, err := jsontree.Parse([]byte(text))
	testenv.Check(t, err)
	return node
}

func written(changes []record.Breaking) string {
	var texts []string
	for _, c := range changes {
		texts = append(texts, strings.Join(strings.Fields(c.Of+" "+c.Tool+" "+c.Kind+" "+c.Path), " "))
	}
	return strings.Join(texts, "; ")
}

func TestArgumentsAreComparedByMeaning(t *testing.T) {
	const tree = `{"$ref":"#/$defs/n","$defs":{"n":{"type":"object","properties":{"v":{"type":%q},"kids":{"items":{"$ref":"#/$defs/n"}}}}}}`
	const tagged = `{"oneOf":[{"type":"object","required":["t"],"properties":{"t":{"const":"a"},"x":{"type":%q}}}%s]}`
	const other = `,{"type":"object","required":["t"],"properties":{"t":{"const":"b"}}}`
	for _, c := range [][3]string{
		{`{"properties":{"a":{}}}`, `{"properties":{"a":{},"b":{"type":"string"}}}`, ""},
		{`{"properties":{"a":{}},"required":["a"]}`, `{"properties":{"b":{}},"required":["b"]}`, "argument-required b; argument-removed a"},
		{`{"type":"object","properties":{"a":{}}}`, `{"type":"object"}`, "argument-removed a"},
		{`{"type":"integer"}`, `{"type":"number","description":"more"}`, ""},
		{`{"type":"number"}`, `{"type":"integer"}`, "type-narrowed"},
		{`{"type":["string","null"]}`, `{"anyOf":[{"type":"null"},{"type":"string"}]}`, ""},
		{`{"enum":["a","b"]}`, `{"anyOf":[{"const":"b"},{"const":"a"},{"const":"c"}]}`, ""},
		{`{"enum":["a","b"]}`, `{"type":"string","maxLength":1}`, ""},
		{`{"items":{"enum":["a","b"]}}`, `{"items":{"enum":["a"]}}`, "enum-narrowed []"},
		{`{"type":"string"}`, `{"type":"string","enum":["a"]}`, "enum-narrowed"},
		{`{"type":"integer","exclusiveMinimum":0}`, `{"type":"integer","minimum":1,"maximum":9007199254740991}`, ""},
		{`{"type":"number","maximum":100}`, `{"type":"number","maximum":50}`, "range-narrowed"},
		{`{"type":"string"}`, `{"type":"string","pattern":"^a"}`, "constraint-added"},
		{`{"type":"object","additionalProperties":false}`, `{"type":"object"}`, ""},
		{`{"type":"object"}`, `{"type":"object","additionalProperties":false}`, "constraint-added"},
		{`{"properties":{"a":{"type":"string"}}}`, `{"properties":{"a":{"$ref":"#/$defs/s"}},"$defs":{"s":{"type":"string"}}}`, ""},
		{fmt.Sprintf(tree, "integer"), fmt.Sprintf(tree, "number"), ""},
		{fmt.Sprintf(tree, "number"), fmt.Sprintf(tree, "string"), "type-narrowed kids[].v; type-narrowed v"},
		{fmt.Sprintf(tagged, "integer", ""), fmt.Sprintf(tagged, "number", other), ""},
		{fmt.Sprintf(tagged, "number", other), fmt.Sprintf(tagged, "integer", other), "type-narrowed x"},
	} {
		if got := written(inArguments(parsed(t, c[0]), parsed(t, c[1]))); got != c[2] {
			t.Errorf("%s to %s gives %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func listing(definitions ...string) *record.Listing {
	l := &record.Listing{}
	for _, definition := range definitions {
		l.Items = append(l.Items, record.Item{Definition: []byte(definition)})
	}
	return l
}

func TestToolsPromptsAndResources(t *testing.T) {
	const rows = `{"name":"rows","outputSchema":{"type":"object","properties":{"rows":{"type":"array","items":{"properties":{%s}}}}}}`
	base := &record.Target{
		Tools: &record.Tools{Listing: *listing(`{"name":"gone"}`, `{"name":"old","description":"Finds."}`, `{"name":"plain"}`,
			`{"name":"safe","annotations":{"readOnlyHint":true}}`,
			fmt.Sprintf(rows, `"id":{"type":"integer"},"url":{},"n":{"type":"integer"}`))},
		Prompts:   listing(`{"name":"p","arguments":[{"name":"a"}]}`, `{"name":"q"}`),
		Resources: listing(`{"uri":"file://$BASE/a"}`, `{"uri":"x://b"}`),
	}
	head := &record.Target{
		Tools: &record.Tools{Listing: *listing(`{"name":"new","description":"Finds."}`,
			`{"name":"plain","annotations":{"readOnlyHint":true}}`,
			`{"name":"safe","annotations":{"destructiveHint":true}}`,
			fmt.Sprintf(rows, `"id":{"type":"string"},"more":{},"n":{"type":"number"}`))},
		Prompts:   listing(`{"name":"p","arguments":[{"name":"a","required":true}]}`),
		Resources: listing(`{"uri":"file://$HEAD/a"}`),
	}
	testenv.Equal(t, written(Between(base, head)), "gone removed; old renamed; rows output-removed outputSchema.rows[].id; "+
		"rows output-removed outputSchema.rows[].url; safe destructive annotations; prompt p argument-required a; prompt q removed; "+
		"resource x://b removed")
	testenv.Equal(t, Between(head, head), nil)
}

func TestSharedDefinitionsDoNotMultiplyTheWork(t *testing.T) {
	chain := func(leaf string) string {
		var defs []string
		for i := range 60 {
			const twice = `"d%d":{"type":"object","properties":{"a":{"$ref":"#/$defs/d%d"},"b":{"$ref":"#/$defs/d%[2]d"}}}`
			defs = append(defs, fmt.Sprintf(twice, i, i+1))
		}
		return fmt.Sprintf(`{"$ref":"#/$defs/d0","$defs":{%s,"d60":{"type":%q}}}`, strings.Join(defs, ","), leaf)
	}
	testenv.Equal(t, inArguments(parsed(t, chain("integer")), parsed(t, chain("number"))), nil)
	testenv.Equal(t, inArguments(parsed(t, chain("number")), parsed(t, chain("integer")))[0].Kind, record.BreaksType)
}
