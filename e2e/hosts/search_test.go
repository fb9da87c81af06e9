package hosts

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
	known "github.com/mcpfine/mcpfine/launcher/hosts"
)

// The expected shares come from putting the queries to each host directly, without mcpfine.
func TestRealPromptsAreFoundAsOftenAsExpected(t *testing.T) {
	hostsToTest(t)
	want := map[string][2]float64{"claude-code": {78.5, 52.3}, "codex": {97.7, 70.9}}
	runs := e2e.Measured(t, 0, "hosts", "--queries", testenv.Shared(t, "data", "tool-search", "queries.json"),
		testenv.Shared(t, "data", "tool-search", "catalogue.json")).Targets[0].Hosts
	testenv.Equal(t, len(runs), len(want))
	for _, run := range runs {
		for i, count := range []int{run.Search.Found, run.Search.First} {
			if percent := 100 * float64(count) / float64(run.Search.Queries); math.Abs(percent-want[run.Host][i]) > 2 {
				t.Errorf("%s: %.1f%%, want %.1f%%", run.Host, percent, want[run.Host][i])
			}
		}
	}
}

func TestAComparisonFailsWhenAToolIsNoLongerFound(t *testing.T) {
	hostsToTest(t)
	tools := func(description string) string {
		return `{"tools": [{"name": "alpha", "description": "` + description + `", "inputSchema": {"type": "object"}},
			{"name": "beta", "description": "Sends mail.", "inputSchema": {"type": "object"}}]}`
	}
	e2e.Project(t, map[string]string{
		"base.json": tools("Refunds an invoice."), "head.json": tools("Pays back."), "typo.json": `[{"query": "a", "tool": "alfa"}]`,
		"queries.json": `[{"query": "invoice", "tool": "alpha"}, {"query": "never found", "tool": "beta"}]`,
	})
	e2e.Run(t, 1, "compare", "--queries=queries.json", "base.json", "head.json").
		Shows("Failed", "Claude Code no longer finds", "Codex no longer finds", `alpha for "invoice"`).Lacks(`beta for`)
	e2e.Run(t, 0, "compare", "--queries=queries.json", "--max-token-growth=100%", "head.json", "base.json")
	e2e.Run(t, 3, "compare", "--queries=typo.json", "base.json", "base.json").Shows("neither side offers")
	withoutQueries := e2e.SavedRun(t, "hosts", "--host=claude-code,codex", "base.json")
	e2e.Run(t, 3, "compare", "--queries=queries.json", withoutQueries, "head.json").Shows("base was not tested with that query")
	e2e.Run(t, 3, "hosts", "--host=codex", "--queries=typo.json", "base.json").Shows("does not list: alfa")
	e2e.Run(t, 2, "hosts", "--host=gemini", "--queries=queries.json", "base.json").Shows("need a host with tool search")
}

func TestIconsAndAppOnlyToolsReachTheModelAsTheRulesSay(t *testing.T) {
	long := numbered("word", 600)
	tool := func(name, description, more string) string {
		return fmt.Sprintf(`{"name": %q, "description": %q, "inputSchema": {"type": "object"}, %s}`, name, description, more)
	}
	saved := e2e.SavedTools(t, "["+tool("show_chart", "Shows a chart.", `"icons": [{"src": "data:image/png;base64,`+
		strings.Repeat("aGk9", 3000)+`"}], "_meta": {"ui": {"resourceUri": "ui://chart"}}`)+","+
		tool("refresh_chart", long, `"_meta": {"ui": {"visibility": ["app"]}, "anthropic/alwaysLoad": true}`)+"]")
	for _, run := range e2e.Measured(t, 0, "hosts", hostFlag(t), saved).Targets[0].Hosts {
		host, rule := known.ByID(run.Host), e2e.Measured(t, 0, "tokens", "--host", run.Host, saved).Targets[0].Tools.ByRule
		t.Logf("%s sends %d tokens, and %d by rule", run.Host, *run.FirstTokens, rule.Tokens)
		if math.Abs(float64(*run.FirstTokens-rule.Tokens)) > 150 || run.Losses != nil {
			t.Errorf("%s has the losses %+v", run.Host, run.Losses)
		}
		if host.HidesAppTools && (run.Search.Queries != 1 || run.Search.First != 1) {
			t.Errorf("%s: %+v", run.Host, run.Search)
		}
	}
}

func TestAToolCanRaiseItsResultLimit(t *testing.T) {
	hostsToTest(t)
	server, _ := scripted(t, `[{"name": "say", "inputSchema": {"type": "object"}, "_meta": {"anthropic/maxResultSizeChars": 80000}}]`, "")
	for times, isCut := range map[int]bool{7000: false, 9000: true} {
		args := []string{"--host=claude-code", "--call", fmt.Sprintf(`say={"text":"ten bytes ","times":%d}`, times), server}
		testenv.Equal(t, e2e.Measured(t, 0, "hosts", args...).Targets[0].Hosts[0].Results[0].Cut, isCut)
		testenv.Equal(t, strings.Contains(e2e.Warned(e2e.Measured(t, 0, "tokens", args...).Targets[0]), "host-result-size"), isCut)
	}
}
