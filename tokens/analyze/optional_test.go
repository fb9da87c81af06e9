package analyze

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/tokens"
)

func savingOf(t *testing.T, definition, cause string) *record.Saving {
	t.Helper()
	counter, _ := tokens.New(tokens.DefaultEncoding)
	tools, err := Tools(counter, []jsontext.Value{jsontext.Value(definition)})
	testenv.Check(t, err)
	if i := slices.IndexFunc(tools.Savings, func(s record.Saving) bool { return s.Cause == cause }); i >= 0 {
		return &tools.Savings[i]
	}
	return nil
}

func TestOnlyToolsMarkedAsDeprecatedAreReported(t *testing.T) {
	for description, want := range map[string]bool{
		"Read a file. DEPRECATED: Use read_text_file instead.": true,
		"[Deprecated] Reads a file":                            true,
		"**Deprecated** in favour of read":                     true,
		"This tool is deprecated.":                             true,
		"List the deprecated packages.":                        false,
		"Deprecated packages are left out.":                    false,
		"The status is ACTIVE or DEPRECATED.":                  false,
		"Takes a page (deprecated) or a cursor.":               false,
	} {
		if got := savingOf(t, fmt.Sprintf(`{"name": "t", "description": %q}`, description), record.DeprecatedTools); (got != nil) != want {
			t.Errorf("%q: %+v", description, got)
		}
	}
}

func TestNullIsRemovedOnlyFromOptionalArguments(t *testing.T) {
	const nullable = `{"anyOf": [{"type": "string"}, {"type": "null"}], "default": null}`
	definition := `{"name": "t", "inputSchema": {"required": ["b"], "properties": {"a": ` + nullable + `, "b": ` + nullable + `}}}`
	if s := savingOf(t, definition, record.NullableAnyOf); s == nil || s.Count != 1 || *s.ModelTokens != s.Tokens || s.Tokens < 10 {
		t.Errorf("%+v", s)
	}
}

func TestAResultThatIsSentTwice(t *testing.T) {
	const text = `"a file's text, which is long enough"`
	counter, _ := tokens.New(tokens.DefaultEncoding)
	for structured, twice := range map[string]bool{
		`{"content": ` + text + `}`:                             true,
		`{"content": [{"type": "text", "text": ` + text + `}]}`: true,
		`{"content": "another text, which is as long"}`:         false,
	} {
		payload, err := explained(counter, []byte(`{"content": [{"type": "text", "text": `+text+`}], "structuredContent": `+structured+
			`}`))
		if err != nil || (len(payload.Savings) == 1 && payload.Savings[0].Tokens == counter.Count(strings.Trim(text, `"`))) != twice {
			t.Errorf("%s: %+v", structured, payload.Savings)
		}
	}
}
