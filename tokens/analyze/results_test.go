package analyze

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"pgregory.net/rapid"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/tokens"
)

func explained(c *tokens.Counter, result []byte) (record.Payload, error) {
	payload, err := Result(c, result, "")
	Explain(c, &payload, "")
	return payload, err
}

func resultOf(text string, structured any) []byte {
	result := map[string]any{"content": []map[string]string{{"type": "text", "text": text}}, "structuredContent": structured}
	encoded, _ := json.Marshal(result, json.JoinOptions(jsontree.Lenient...))
	return encoded
}

// rows returns a JSON array of count items. Each item is format filled in with its index.
func rows(count int, format string) string {
	var all []string
	for i := range count {
		all = append(all, fmt.Sprintf(format, i))
	}
	return "[" + strings.Join(all, ",") + "]"
}

func TestWhichFormOfAResultIsCounted(t *testing.T) {
	c, long := newCounter(t), strings.Repeat("word ", 100)
	for _, each := range []struct {
		result     []byte
		rule, want string
	}{
		{resultOf("short", map[string]string{"a": long}), "", record.FormStructured},
		{resultOf(long, map[string]string{"a": "short"}), record.FormHeavier, record.FormText},
		{resultOf("short", map[string]string{"a": long}), record.FormText, record.FormText},
		{resultOf(long, map[string]string{"a": "short"}), record.FormStructured, record.FormStructured},
		{resultOf(long, map[string]string{"a": "short"}), record.FormBoth, record.FormBoth},
		{resultOf(long, nil), record.FormStructured, ""},
		{[]byte(`{"content": [], "structuredContent": {"a": "short"}}`), record.FormText, record.FormStructured},
		{[]byte(`{"isError": true, "content": [{"type": "text", "text": "short"}], "structuredContent": {"a": "` + long + `"}}`), "",
			record.FormText},
	} {
		payload, err := Result(c, each.result, each.rule)
		hasStructured := each.want == record.FormStructured || each.want == record.FormBoth
		if err != nil || payload.Form != each.want || strings.Contains(payload.Body.Text, `{"a":`) != hasStructured {
			t.Errorf("%.60s under %q: %+v", each.result, each.rule, payload)
		}
	}
}

func TestPathsMergeArrayItemsWhereverTheJSONAppears(t *testing.T) {
	c := newCounter(t)
	items := `{"items":` + rows(20, `{"n":%d,"author":{"avatar_url":"https://forge.example/avatars/someone/large.png"}}`) + `}`
	for text, want := range map[string]string{
		items: "items[].author.avatar_url",
		"## Reviews [1]\n" + items + "\nThat is all.":                                          "items[].author.avatar_url",
		"```json\n" + items + "\n```":                                                          "items[].author.avatar_url",
		strings.Repeat(`{"line":"of JSON Lines, one of many"}`+"\n", 9):                        "line",
		`{"ann@example.com":{"bio":"a few words"},"U02XQ81734":{"bio":"and some more words"}}`: "*.bio",
		"no JSON [here] {at all}":                                                              "",
	} {
		payload, err := explained(c, resultOf(text, nil))
		testenv.Check(t, err)
		testenv.Equal(t, cmp.Or(payload.ByPath...).Path, want)
	}
	wrapped, err := explained(c, resultOf("", map[string]string{"result": items}))
	testenv.Check(t, err)
	testenv.Equal(t, wrapped.ByPath[0].Path, "result.items[].author.avatar_url")
}

func TestTheLargestSavingInAResultComesFirst(t *testing.T) {
	c := newCounter(t)
	picture := base64.StdEncoding.EncodeToString(append([]byte("\x89PNG\r\n\x1a\n"), bytes.Repeat([]byte("noise 123"), 90)...))
	for text, want := range map[string]string{
		rows(20, `{"n":%d,"a":null,"b":[],"c":{"d":""}}`):                                  record.EmptyValues,
		rows(20, `{"n":%d,"by":{"id":%[1]d,"url":"https://forge.example/users/someone"}}`): record.RepeatedValues,
		rows(20, `{"number_of_the_row":%d,"twice_that_number":%[1]d}`):                     record.RepeatedKeys,
		"# Rows\n" + rows(5, "\n  {\n    \"n\": %d\n  }"):                                  record.Indentation,
		"data:image/png;base64," + picture:                                                 record.EncodedFile,
		strings.Repeat("0123456789abcdef", 40):                                             "",
		`[null,0,false,"",{"kept":false},{"too":0}]`:                                       "",
	} {
		payload, err := explained(c, resultOf(text, nil))
		testenv.Check(t, err)
		payload.Savings = append(payload.Savings, record.Saving{})
		if payload.Savings[0].Cause != want {
			t.Errorf("%.50s: %+v", text, payload.Savings)
		}
	}
}

func TestPathsSumToTheResultAndSavingsDoNotExceedIt(t *testing.T) {
	c := newCounter(t)
	pieces := []string{
		"{", "}", "[", "]", ",", ":", " ", "\n", `"a"`, `"é\u00e9"`, "null", "12", "```", `{"a":[{"b":null},{"c":{}}],"d":"some text"}`,
		rows(4, `{"id":%d,"same":{"x":"the same long value in each"},"none":null}`),
	}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 12).Draw(t, "pieces"), "")
		var structured any
		if rapid.Bool().Draw(t, "wrapped") {
			structured = map[string]string{"result": text + " "}
		}
		payload, err := explained(c, resultOf(text, structured))
		inPaths, saved := 0, 0
		for _, path := range payload.ByPath {
			inPaths += path.Tokens
		}
		for _, saving := range payload.Savings {
			if saving.Cause != record.Duplicate {
				saved += saving.Tokens
			}
		}
		if err != nil || payload.ByPath != nil && inPaths != payload.Body.Tokens || saved > payload.Body.Tokens {
			t.Fatalf("%v: %+v %+v", err, payload, payload.Body)
		}
	})
}
