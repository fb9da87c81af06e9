package script

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"pgregory.net/rapid"

	"github.com/mcpfine/mcpfine/internal/jsontree"
)

func TestExpectations(t *testing.T) {
	for _, c := range []struct {
		expectation, answers string
		want                 bool
	}{
		{"42", `["order 42 shipped"]`, true},
		{"42", `["order 142 or 42.5"]`, false},
		{"3", "[13]", false},
		{"3", "[3]", true},
		{"3", "[3,4]", false},
		{"INC-3", `[{"id":"INC-3"}]`, true},
		{`{"a":1}`, `[{"a":1,"b":2}]`, true},
		{`{"a":1}`, `[{"b":1}]`, false},
		{"[1,2]", "[1,2]", true},
		{"[1,2]", "[[1,2,3]]", false},
		{"9007199254740993", "[9007199254740992]", false},
	} {
		if answers, _ := jsontree.Parse([]byte(c.answers)); isExpected(c.expectation, answers) != c.want {
			t.Errorf("%+v", c)
		}
	}
}

func afterAnswers() *Runner {
	made, _ := jsontree.Parse([]byte(`{"id": 7, "rows": [{"key": "{{a.b}}"}]}`))
	return &Runner{latest: map[string]*jsontree.Node{"notes.make": made}}
}

func TestReferences(t *testing.T) {
	for argument, want := range map[string]string{
		`"{{notes.make.id}}"`:          `7`,
		`"{{ notes.make.rows.0 }}"`:    `{"key":"{{a.b}}"}`,
		`"/n/{{notes.make.id}}/{{x}}"`: `"/n/7/{{x}}"`,
		`"\\{{notes.make.id}}"`:        `"{{notes.make.id}}"`,
		`"{{notes.make.absent}}"`:      "",
		`"at {{notes.make.rows.1}}"`:   "",
		`"{{other}}"`:                  "",
	} {
		got, err := afterAnswers().filled(jsontext.Value(`{"a":` + argument + `}`))
		if (err != nil) != (want == "") || err == nil && string(got) != `{"a":`+want+`}` {
			t.Errorf("%s: got %s, %v", argument, got, err)
		}
	}
}

func TestEscapedTextIsSentUnchanged(t *testing.T) {
	pieces := []string{"{{", "}}", "{", "}", `\`, "notes.make.id", "x", " "}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), "")
		escaped, _ := jsontext.AppendQuote(nil, Escaped(text))
		want, _ := jsontext.AppendQuote(nil, text)
		if got, err := afterAnswers().filled(escaped); err != nil || string(got) != string(want) {
			t.Fatalf("%s, %v", got, err)
		}
	})
}
