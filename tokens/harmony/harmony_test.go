package harmony

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/pkoukk/tiktoken-go-loader/assets"
	"pgregory.net/rapid"

	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/tokens"
)

var (
	texts = []string{
		`""`, `"a"`, `"same"`, `"same"`, `"two\nlines\r\n"`, `"\n\n"`, `"cr\r"`, `"say \"null\" \\ \t\u0001\u007f"`, `"日本語 😀"`,
		`"<|end|> %s"`,
	}
	values = append([]string{
		`0`, `-0`, `-7`, `1.0`, `1.50`, `-0.0`, `1E2`, `1e15`, `1e16`, `1.5e21`, `0.00001`, `1e-6`, `2.5e-7`, `0.30000000000000004`,
		`-1.7976931348623157`, `18446744073709551615`,
		`123456789012345678901234`, `true`, `false`, `null`, `[]`, `{}`, `[1, "a\n", 2.0]`, `{"z": 1e2, "a": null}`,
	}, texts...)
	types = []string{
		`"object"`, `"object"`, `"object"`, `"string"`, `"string"`, `"array"`, `"integer"`, `"number"`, `"boolean"`, `"null"`, `"odd"`,
		`["integer", "null"]`, `["object", 1]`, `[]`, `3`,
	}
)

func generatedSchema(t *rapid.T, depth int) string {
	one := func(of []string) string { return rapid.SampledFrom(of).Draw(t, "value") }
	several := func(item func(i int) string) string {
		var items []string
		for i := range rapid.IntRange(0, 3).Draw(t, "length") {
			items = append(items, item(i))
		}
		return strings.Join(items, ",")
	}
	inner := func(int) string {
		if depth == 0 || rapid.IntRange(0, 15).Draw(t, "odd") == 9 {
			return one([]string{`true`, `{}`, `{"type": "string"}`, `null`, `[{}]`})
		}
		return generatedSchema(t, depth-1)
	}
	list := func() string { return "[" + several(func(int) string { return one(values) }) + "]" }
	members := []string{`"format": "uri"`}
	for _, keyword := range []struct {
		name   string
		inFour int
		value  func() string
	}{
		{"type", 4, func() string { return one(types) }},
		{"properties", 3, func() string {
			return "{" + several(func(i int) string { return fmt.Sprintf(`"k%d": %s`, 9-i, inner(i)) }) + "}"
		}},
		{"description", 2, func() string { return one(append(texts, "1")) }},
		{"default", 2, func() string { return one(values) }},
		{"required", 2, func() string { return one([]string{`["k9"]`, `["k8", "k7", 1]`, `true`}) }},
		{"items", 2, func() string { return inner(0) }},
		{"enum", 2, list},
		{"examples", 1, list},
		{"title", 1, func() string { return one(values) }},
		{"nullable", 1, func() string { return one([]string{"true", "true", "false", "1"}) }},
		{"oneOf", 1, func() string {
			return one([]string{"[" + several(inner) + "]", "[" + several(inner) + "]", "{}", "null"})
		}},
		{"anyOf", 1, func() string { return `[{"type": "string"}]` }},
	} {
		if rapid.IntRange(0, 3).Draw(t, "present") < keyword.inFour {
			members = append(members, fmt.Sprintf("%q: %s", keyword.name, keyword.value()))
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}

func TestGeneratedSchemasAgreeWithOpenAIHarmony(t *testing.T) {
	python := testenv.Python(t, "openai-harmony==0.0.8")
	tool := rapid.Custom(func(t *rapid.T) string {
		return fmt.Sprintf(`{"name": "t", "description": %s, "inputSchema": %s}`, rapid.SampledFrom(texts).Draw(t, "text"),
			generatedSchema(t, 3))
	})
	var toolLists []string
	for seed := range 1500 {
		toolLists = append(toolLists, "["+tool.Example(seed)+`, {"name": "bare"}]`)
	}
	vocabulary, err := assets.Assets.ReadFile("o200k_base.tiktoken")
	testenv.Check(t, err)
	command := exec.Command(python, "testdata/render.py")
	command.Env = append(os.Environ(), "TIKTOKEN_ENCODINGS_BASE="+filepath.Dir(testenv.Write(t, t.TempDir(), "o200k_base.tiktoken",
		string(vocabulary))))
	command.Stdin, command.Stderr = strings.NewReader(strings.Join(toolLists, "\n")), os.Stderr
	output, err := command.Output()
	testenv.Check(t, err)

	counter, _ := tokens.New("o200k_base")
	answers := json.NewDecoder(bytes.NewReader(output))
	for _, toolList := range toolLists {
		var want struct {
			Text   string
			Tokens int
		}
		testenv.Check(t, answers.Decode(&want))
		tools, err := jsontree.Parse([]byte(toolList))
		testenv.Check(t, err)
		parts, sum := Parts(tools.Children), 0
		for _, count := range counter.CountParts(parts) {
			sum += count
		}
		if diff := cmp.Diff(want.Text, strings.Join(parts, "")); diff != "" || sum != want.Tokens {
			t.Fatalf("%d tokens, want %d\n%s", sum, want.Tokens, diff)
		}
	}
}

func TestUnseenListsDroppedKeywords(t *testing.T) {
	tools, _ := jsontree.Parse([]byte(`[{"name": "t", "inputSchema": {"$schema": "x", "type": "object", "properties": {
		"shown": {"type": "string", "description": "a", "enum": ["x"], "pattern": "x"},
		"number": {"type": "integer", "enum": [1], "minimum": 1},
		"either": {"description": "b", "anyOf": [{"type": "string", "description": "c", "pattern": "y"}]}}}}]`))
	var got []string
	for _, u := range Unseen(tools.Children) {
		got = append(got, fmt.Sprint(u.Keyword, " ", u.Count, "/", u.Of))
	}
	if want := "description 1/3, anyOf 1/1, enum 1/2, minimum 1/1, pattern 1/1"; strings.Join(got, ", ") != want {
		t.Error(got)
	}
}
