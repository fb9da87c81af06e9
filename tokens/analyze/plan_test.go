package analyze

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"pgregory.net/rapid"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/tokens"
)

func counted(t testing.TB, c *tokens.Counter, definitions ...string) *record.Tools {
	var values []jsontext.Value
	for _, definition := range definitions {
		values = append(values, jsontext.Value(definition))
	}
	tools, err := Tools(c, values)
	testenv.Check(t, err)
	return tools
}

func described(name, description, more string) string {
	return fmt.Sprintf(`{"name": %q, "description": %q, "inputSchema": {"type": "object"}%s}`, name, description, more)
}

func planCounter(t *testing.T) *tokens.Counter {
	c, err := tokens.New(tokens.DefaultEncoding)
	testenv.Check(t, err)
	return c
}

func TestEachStepCountsWhatTheEditedListHas(t *testing.T) {
	const shared = "Results are paginated, so pass the cursor to get the next page."
	c, long := planCounter(t), strings.TrimSpace(strings.Repeat("word ", 300))
	list := func(second, third, last string) *record.Tools {
		return counted(t, c, described("a", "First. "+shared, ""), described("b", second, ""), described("c", third, ""),
			described("d", last, ""))
	}
	tools := list("Second. "+shared, shared+" Third.", long)
	goal := list("Second.", "Third.", long[:5*200-1]).ModelTokens
	Plan(c, tools, goal, nil)
	testenv.Equal(t, len(tools.Plan), 2)
	testenv.Equal(t, tools.Plan[0].RemainingTokens, list("Second.", "Third.", long).ModelTokens)
	testenv.Equal(t, tools.Plan[0].Edits[0].Copies, 3)
	testenv.Equal(t, tools.Plan[1].RemainingTokens, goal)
	if action := tools.Plan[1].Action; !strings.Contains(action, "tool descriptions to 200 tokens") {
		t.Error(action)
	}
}

func TestGroupsComeFromTagsOrElseFromNames(t *testing.T) {
	const tagged = `, "_meta": {"fastmcp": {"tags": ["read", "jira", "toolset:boards"]}}`
	tools := counted(t, planCounter(t), described("get_sprint", "", tagged), described("list_issues", "", ""),
		described("issue-read", "", ""), described("acmeGetUser", "", ""), described("acme_list_users", "", ""),
		described("acme_teams", "", ""), described("search", "", ""))
	testenv.Equal(t, newPlanner(planCounter(t), tools, 1, nil).groups, map[string]string{
		"get_sprint": "boards", "list_issues": "issues", "issue-read": "issues", "acmeGetUser": "acme user",
		"acme_list_users": "acme user", "acme_teams": "acme teams", "search": "search",
	})
}

func TestTheCoreToolsGoLastAndUncalledToolsFirst(t *testing.T) {
	c := planCounter(t)
	tools := counted(t, c, described("get_task", "Gets a task, with its title, due date, priority and assignee.", ""),
		described("add_label", "Labels a task.", ""), described("add_comment", "Comments on a task, with a text.", ""))
	Plan(c, tools, tools.ModelTokens-1, nil)
	testenv.Equal(t, tools.Goal.TurnOff, []string{"add_comment"})
	Plan(c, tools, tools.ModelTokens-1, &record.Tap{Tools: []record.ToolUse{{Name: "add_comment", Calls: 1}}})
	testenv.Equal(t, tools.Plan[0].Kind, record.StepUnused)
	testenv.Equal(t, tools.Goal.TurnOff, []string{"get_task"})
}

func TestALargeArgumentIsFlattenedEvenBehindAReference(t *testing.T) {
	c, properties := planCounter(t), ""
	for i := range 100 {
		properties += fmt.Sprintf(`"field%d": {"type": "string"}, `, i)
	}
	tools := counted(t, c, `{"name": "a", "inputSchema": {"properties": {"filter": {"$ref": "#/$defs/Filter"}},
		"$defs": {"Filter": {"properties": {`+properties+`"last": {}}}}}}`)
	Plan(c, tools, 50, nil)
	testenv.Equal(t, tools.Plan[0].RemainingTokens,
		counted(t, c, `{"name": "a", "inputSchema": {"properties": {"filter": {}}}}`).ModelTokens)
}

func TestAPlanOnlyShrinksAndStopsAtTheGoal(t *testing.T) {
	c := planCounter(t)
	sentence := rapid.SampledFrom([]string{
		"Short. ", "A sentence that is long enough to count as repeated. ", "日本語のテキスト。\n",
		strings.Repeat("many words ", 60), "",
	})
	rapid.Check(t, func(r *rapid.T) {
		var definitions []string
		for i := range rapid.IntRange(0, 12).Draw(r, "tools") {
			name := fmt.Sprint(rapid.SampledFrom([]string{"get_a_", "b", "list", "__"}).Draw(r, "name"), i)
			definitions = append(definitions, described(name, strings.Join(rapid.SliceOfN(sentence, 0, 4).Draw(r, "text"), ""), ""))
		}
		tools := counted(t, c, definitions...)
		goal := rapid.IntRange(1, tools.ModelTokens+5).Draw(r, "goal")
		Plan(c, tools, goal, nil)
		before, removed := tools.ModelTokens, 0
		for _, step := range tools.Plan {
			if before <= goal || step.RemainingTokens >= before {
				r.Fatalf("%+v follows %d tokens", step, before)
			}
			before, removed = step.RemainingTokens, removed+len(step.Tools)
		}
		if tools.Count > 0 && (removed == tools.Count || before > goal && removed != tools.Count-1) {
			r.Fatalf("%d of %d tools are removed, and %d tokens remain", removed, tools.Count, before)
		}
		kept := 0
		for _, item := range tools.Items {
			if !slices.Contains(tools.Goal.TurnOff, item.Name) {
				kept += item.ModelTokens
			}
		}
		if kept != tools.Goal.RemainingTokens {
			r.Fatalf("the tools that stay have %d tokens, and not %d", kept, tools.Goal.RemainingTokens)
		}
	})
}

func TestIconsAndWidgetsAreCountedInBytes(t *testing.T) {
	c, html := planCounter(t), strings.Repeat("<p>  hi</p>", 100)
	plain := counted(t, c, described("a", "A.", ""))
	withIcon := counted(t, c, described("a", "A.", `, "icons": [{"src": "data:`+strings.Repeat("x", 1000)+`"}]`))
	if withIcon.ModelTokens != plain.ModelTokens || withIcon.IconBytes < 1000 || withIcon.IconBytes > 1050 {
		t.Errorf("%+v", withIcon)
	}
	for uri, isWidget := range map[string]bool{"ui://list": true, "file://list": false} {
		payload, err := Result(c, fmt.Appendf(nil, `{"contents": [{"uri": %q, "text": %q}]}`, uri, html), "")
		testenv.Check(t, err)
		testenv.Equal(t, []bool{payload.Body.Tokens == 0, payload.BinaryBytes == len(html)}, []bool{isWidget, isWidget})
	}
}
