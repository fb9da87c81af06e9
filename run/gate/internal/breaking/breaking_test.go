package breaking

import (
	"strconv"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

func written(changes Changes) string {
	var texts []string
	for i, c := range append(changes.Certain, changes.Possible...) {
		texts = append(texts, strings.Join(strings.Fields(c.Of+" "+c.Tool+" "+c.Kind+" "+c.Path), " "))
		if i >= len(changes.Certain) {
			texts[i] += "?"
		}
	}
	return strings.Join(texts, "; ")
}

func listing(definitions ...string) *record.Listing {
	l := &record.Listing{Count: len(definitions)}
	for _, definition := range definitions {
		l.Items = append(l.Items, record.Item{Definition: []byte(definition)})
	}
	return l
}

func withTools(definitions ...string) *record.Target {
	return &record.Target{Tools: &record.Tools{Listing: *listing(definitions...)}}
}

func TestTools(t *testing.T) {
	base := withTools(`{"name":"gone"}`, `{"name":"old","description":"Finds."}`, `{"name":"plain"}`,
		`{"name":"safe","annotations":{"readOnlyHint":true}}`, `{"name":"task"}`, `{"name":"maybe"}`, `{"name":"widget"}`)
	head := withTools(`{"name":"new","description":"Finds."}`, `{"name":"plain","annotations":{"readOnlyHint":true}}`,
		`{"name":"safe","annotations":{"destructiveHint":true}}`, `{"name":"task","execution":{"taskSupport":"required"}}`,
		`{"name":"maybe","execution":{"taskSupport":"optional"}}`, `{"name":"widget","_meta":{"ui":{"visibility":["app"]}}}`)
	testenv.Equal(t, written(Between(t.Context(), base, head)),
		"gone removed; old renamed; safe destructive annotations; task task-support execution.taskSupport; widget hidden "+
			"_meta.ui.visibility")
	testenv.Equal(t, written(Between(t.Context(), head, head)), "")
}

func TestPromptsAndResources(t *testing.T) {
	base := withTools(`{"name":"t","_meta":{"ui":{"resourceUri":"ui://w/1a2b"}}}`)
	head := withTools(`{"name":"t","_meta":{"ui":{"resourceUri":"ui://w/3c4d"}}}`)
	base.Prompts = listing(`{"name":"p","arguments":[{"name":"a"}]}`, `{"name":"q"}`)
	head.Prompts = listing(`{"name":"p","arguments":[{"name":"a","required":true}]}`)
	base.Resources = listing(`{"uri":"file://$BASE/a"}`, `{"uri":"x://b"}`, `{"uri":"ui://w/1a2b"}`)
	head.Resources = listing(`{"uri":"file://$HEAD/a"}`, `{"uri":"ui://w/3c4d"}`)
	base.ResourceTemplates = listing(`{"uriTemplate":"u://{id}{?a}"}`, `{"uriTemplate":"v://x{?page}"}`)
	head.ResourceTemplates = listing(`{"uriTemplate":"u://{user_id}{?a,b}"}`, `{"uriTemplate":"v://x{?p}"}`)
	testenv.Equal(t, written(Between(t.Context(), base, head)),
		"prompt p argument-required a; prompt q removed; resource x://b removed; resource v://x{?page} removed")
}

func TestTheStructureOfACallResult(t *testing.T) {
	text := func(texts ...string) string {
		var blocks []string
		for _, text := range texts {
			blocks = append(blocks, `{"type":"text","text":`+strconv.Quote(text)+`}`)
		}
		return `{"content":[` + strings.Join(blocks, ",") + `]}`
	}
	for _, e := range []edit{
		{text("Found 2", `{"a":1}`), text("Found 3", `{"a":2,"b":1}`, "more"), ""},
		{text("Found 2", `{"a":1}`), text(`{"a":1}`, "Found 2"), "t result-changed result.content[0]"},
		{text("one", "two"), text("two", "one"), "t result-changed result.content[0]"},
		{text("Found 2", `{"a":1}`), text("Found 2"), "t result-changed result.content[1]"},
		{text("row 1", "row 2"), text("row 1"), ""},
		{text(`[{"a":1},{"a":null,"b":1}]`), text(`[{"a":"1"}]`), "t result-changed result.content[0][].a; t result-changed " +
			"result.content[0][].b"},
		{text(`{"rows":[{"a":1}],"next":"x","2024-01-02":1}`), text(`{"rows":[],"next":null,"2024-01-03":1}`), ""},
		{`{"content":[],"structuredContent":{"a":1}}`, `{"content":[]}`, "t result-changed result.structuredContent"},
	} {
		base, head := withTools(), withTools()
		base.Payloads = []record.Payload{{Kind: record.KindCall, Name: "t", Envelope: []byte(e.base)}}
		head.Payloads = []record.Payload{{Kind: record.KindCall, Name: "t", Envelope: []byte(e.head)}}
		testenv.Equal(t, written(Between(t.Context(), base, head)), e.want)
	}
}
