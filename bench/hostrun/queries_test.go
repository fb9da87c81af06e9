package hostrun

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"pgregory.net/rapid"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestAQueriesFileWorksOrNamesItsFault(t *testing.T) {
	for text, want := range map[string]string{
		"\ufeff[\r\n// the first\r\n{\"query\": \"a\", \"tool\": \" b \", \"note\": 1},\r\n]": "",
		`[]`:                                    "there are no queries",
		`{"queries": []}`:                       "the JSON is not an array",
		`[{"prompt": "a", "tool": "b"}]`:        `item 1 needs "query"`,
		`[{"query": "a", "tool": ["b"]}]`:       `item 1 needs "tool"`,
		"```json\n[]\n```":                      "a Markdown code fence",
		"[{\"query\": \"a\"\n\"tool\": \"b\"}]": "line 2",
	} {
		queries, err := readQueries(testenv.Write(t, t.TempDir(), "queries.json", text))
		if want == "" {
			testenv.Check(t, err)
			testenv.Equal(t, queries, []record.Query{{Query: "a", Tool: "b"}})
		} else if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestAnyQueriesSurviveAFile(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		want := record.Query{Query: "a" + rapid.String().Draw(r, "query"), Tool: rapid.StringMatching(`[\w./-]+`).Draw(r, "tool")}
		text, _ := json.Marshal([]record.Query{want})
		if got, err := parseQueries(text); err != nil || got[0] != want {
			r.Fatalf("%v, %v", got, err)
		}
	})
}

func TestTheRarestMissingWordsAreSuggested(t *testing.T) {
	v := vocabularyOf([]definition{{name: "a", description: "Lists issues."}, {name: "b", description: "Show open pull requests."}})
	testenv.Equal(t, v.wordsToAdd(record.Query{Query: "Show me the open bugs, or issues", Tool: "a"}), []string{"bugs", "show", "open"})
}
