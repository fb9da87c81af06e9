package analyze

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/tokens"
)

func sharedToolList(t testing.TB, name string) []jsontext.Value {
	t.Helper()
	var reply struct {
		Result struct{ Tools []jsontext.Value }
	}
	testenv.Check(t, json.Unmarshal([]byte(testenv.Read(t, testenv.Shared(t, "data", "catalogues", name+".json"))), &reply))
	return reply.Result.Tools
}

func countTools(t testing.TB, definitions ...jsontext.Value) *record.Tools {
	t.Helper()
	tools, err := Tools(newCounter(t), definitions)
	testenv.Check(t, err)
	return tools
}

func TestSharedToolLists(t *testing.T) {
	rows := strings.Split(strings.TrimSpace(testenv.Read(t, testenv.Shared(t, "data", "catalogues", "expected.tsv"))), "\n")
	for _, want := range rows[1:] {
		name, _, _ := strings.Cut(want, "\t")
		tools := countTools(t, sharedToolList(t, name)...)
		if got := fmt.Sprintf("%s\t%d\t%d\t%d", name, tools.Count, tools.Tokens, tools.ModelTokens); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestEachTokenGoesToTheMemberWithItsMiddleByte(t *testing.T) {
	// The tokens are  {" name ":" add "," title ":" Add "}  and the comma is the middle of the fifth.
	tools := countTools(t, jsontext.Value(`{ "name": "\u0061dd", "title": "Add" }`))
	if diff := cmp.Diff(map[string]int{"name": 4, "title": 5}, tools.ByKey); diff != "" || tools.Tokens != 9 || tools.ModelTokens != 5 {
		t.Errorf("%+v\n%s", tools, diff)
	}
}

func anyDefinition(t *rapid.T) jsontext.Value {
	fragments := rapid.SliceOfN(rapid.SampledFrom(testenv.AwkwardFragments), 0, 4)
	text := rapid.Map(fragments, func(s []string) string { return strings.Join(s, "") })
	leaf := rapid.OneOf(text.AsAny(), rapid.Int().AsAny(), rapid.SliceOfN(text, 0, 3).AsAny(), rapid.MapOfN(text, text, 0, 3).AsAny())
	member := rapid.OneOf(leaf, rapid.MapOfN(text, leaf, 0, 3).AsAny())
	definition, _ := json.Marshal(rapid.MapOfN(text, member, 0, 5).Draw(t, "definition"))
	return definition
}

func sum(tally map[string]int) (total int) {
	for _, tokens := range tally {
		total += tokens
	}
	return total
}

func TestPartsSumToTheWhole(t *testing.T) {
	c := newCounter(t)
	rapid.Check(t, func(t *rapid.T) {
		tools, err := Tools(c, rapid.SliceOfN(rapid.Custom(anyDefinition), 0, 4).Draw(t, "definitions"))
		if err != nil {
			t.Fatal(err)
		}
		total := 0
		for _, item := range tools.Items {
			total += item.Tokens
			if sum(item.ByKey) != item.Tokens || c.Count(string(item.Definition)) != item.Tokens {
				t.Fatalf("%+v", item)
			}
		}
		if total != tools.Tokens || sum(tools.ByKey) != total {
			t.Fatalf("%+v", tools)
		}
	})
}

func TestResultCountsDecodedTextAndReportsBinaryInBytes(t *testing.T) {
	const (
		text  = `{"type":"text","text":"{\n  \"id\": \"INC-3\"\n}"}`
		image = `{"type":"image","data":"AAECAwQ=","mimeType":"image/png"}`
	)
	payload, err := explained(newCounter(t), []byte(`{"content":[`+text+`,`+image+`],"isError":true}`))
	testenv.Check(t, err)
	if payload.Body.Tokens != 11 || payload.Body.Characters != 19 || payload.BinaryBytes != 5 ||
		payload.Outcome != record.OutcomeToolError || sum(payload.ByKey) != payload.EnvelopeTokens {
		t.Errorf("%+v %+v", payload, payload.Body)
	}
}

func newCounter(t testing.TB) *tokens.Counter {
	t.Helper()
	c, err := tokens.New(tokens.DefaultEncoding)
	testenv.Check(t, err)
	return c
}
