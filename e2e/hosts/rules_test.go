package hosts

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
	known "github.com/mcpfine/mcpfine/launcher/hosts"
)

func numbered(word string, count int) string {
	var words []string
	for i := range count {
		words = append(words, fmt.Sprint(word, i))
	}
	return strings.Join(words, " ")
}

func lossOf(run record.HostRun, kind string) record.Loss {
	if i := slices.IndexFunc(run.Losses, func(loss record.Loss) bool { return loss.Kind == kind }); i >= 0 {
		return run.Losses[i]
	}
	return record.Loss{}
}

func TestTheTableOfHostsMatchesHowTheyHandleResults(t *testing.T) {
	server, log := scripted(t, oneTool, "")
	args := []string{hostFlag(t), server, "--call", `say={"text":"only in the text","structured":{"note":"found in the other form alone"}}`}
	// Each pair of sizes falls on either side of some host's limit.
	var texts []string
	for _, size := range []struct {
		line  string
		times int
	}{
		{"ten bytes ", 1950}, {"ten bytes ", 2150}, {"ten bytes ", 3900}, {"ten bytes ", 4100}, {"ten bytes ", 4950}, {"ten bytes ", 5080},
		{"ten bytes ", 5250}, {"row\n", 1900}, {"row\n", 2100}, {"日本語 ", 4400},
	} {
		args = append(args, "--call", fmt.Sprintf(`say={"text":%q,"times":%d}`, size.line, size.times))
		texts = append(texts, strings.Repeat(size.line, size.times))
	}
	for _, run := range e2e.Measured(t, 0, "hosts", args...).Targets[0].Hosts {
		host := known.ByID(run.Host)
		both := run.Results[0]
		if both.Form != host.ResultForm || both.Cut ||
			(run.FetchedTokens != nil) != (host.Loads != known.Definitions) {
			t.Errorf("%s sends %+v to the model, and has %v tokens after a fetch", run.Host, both.Arrival, run.FetchedTokens)
		}
		for i, text := range texts {
			if got := run.Results[i+1]; got.Cut != host.CutsResult(text, nil) || got.Form != record.FormText {
				t.Errorf("%s sends %+v for %d bytes of %.12q", run.Host, got.Arrival, len(text), text)
			}
		}
	}
	testenv.Equal(t, testenv.Read(t, log), "start "+strings.Repeat("call ", 1+len(texts)))
}

func TestTheTableOfHostsMatchesHowTheyHandleTools(t *testing.T) {
	instructions, longName := numbered("rule", 1000), strings.Repeat("n", 120)+"_end"
	tools := fmt.Sprintf(`[{"name": "a.b", "description": "Odd.", "inputSchema": {"type": "object"}},
		{"name": %q, "description": "Long.", "inputSchema": {"type": "object"}}]`, longName)
	server, _ := scripted(t, tools, instructions)
	for _, run := range e2e.Measured(t, 0, "hosts", hostFlag(t), server).Targets[0].Hosts {
		want, kept := len(known.ByID(run.Host).KeptOf(instructions)), len(instructions)
		if loss := lossOf(run, record.LostInstructions); loss.Kept != nil {
			kept = *loss.Kept
		}
		if kept > want || kept < want-len("...") {
			t.Errorf("%s keeps %d characters of the instructions, and the table says %d", run.Host, kept, want)
		}
		lost := lossOf(run, record.LostTool).Count + lossOf(run, record.LostName).Count
		testenv.Equal(t, lost == 1, run.Host != "opencode")
	}
}

// The expected figures come from running each host directly, without mcpfine.
func TestSharedToolListsAddTheExpectedTokensInEachHost(t *testing.T) {
	seen := map[string]map[string]int{
		"notion":     {"claude-code": 254, "codex": 28, "gemini": 18_567, "opencode": 17_404, "copilot": 18_207},
		"playwright": {"claude-code": 220, "codex": 43, "gemini": 5213, "opencode": 3895, "copilot": 3931},
	}
	isNear := func(got, want int, share float64) bool {
		return math.Abs(float64(got-want)) <= max(120, share*float64(want))
	}
	for name, byHost := range seen {
		saved := testenv.Shared(t, "data", "catalogues", name+".json")
		for _, run := range e2e.Measured(t, 0, "hosts", hostFlag(t), saved).Targets[0].Hosts {
			rule := e2e.Measured(t, 0, "tokens", "--host", run.Host, saved).Targets[0].Tools.ByRule
			t.Logf("%s in %s: %d, and %d by rule", name, run.Host, *run.FirstTokens, rule.Tokens)
			const ownArgument = 0.3 // allows for the argument that Gemini CLI adds to every tool
			if !isNear(*run.FirstTokens, byHost[run.Host], 0.1) || !isNear(rule.Tokens, *run.FirstTokens, ownArgument) {
				t.Errorf("want about %d", byHost[run.Host])
			}
		}
	}
}

func TestAResultBudgetCountsTheFormThatTheHostSends(t *testing.T) {
	testenv.Need(t, "python3")
	server := "python3 -B " + testenv.Shared(t, "results_server.py")
	for _, command := range [][]string{{"tokens"}, {"session", "--runs=1"}} {
		args := append(command, "--call", "summary", "--max-result-tokens", "5000", server)
		e2e.Run(t, 1, args...).
			Shows("the largest part of the result is items[].title", "Claude Code moves results over 50,000 characters to a file")
		e2e.Run(t, 1, append(args, "--host", "claude-code")...)
		e2e.Run(t, 0, append(args, "--host", "gemini")...)
	}
	for tool, want := range map[string]string{
		"nulls": record.EmptyValues, "headed": record.Indentation, "reviews": record.RepeatedValues, "picture_as_text": record.EncodedFile,
	} {
		testenv.Equal(t, e2e.Measured(t, 0, "tokens", "--call", tool, server).Targets[0].Payloads[0].Savings[0].Cause, want)
	}
}

func TestASessionCountsOnlyWhatItsHostLoads(t *testing.T) {
	testenv.Need(t, "node")
	server, _ := scripted(t, `[{"name": "say"}, {"name": "unused", "description": "`+numbered("word", 500)+`"}]`, numbered("rule", 100))
	held := func(host string) int {
		return e2e.Measured(t, 0, "session", "--runs=1", "--host", host, "--call", `say={"text":"hi"}`, server).Targets[0].Session.Tokens
	}
	all, noInstructions, deferred := held("gemini"), held("copilot"), held("claude-code")
	if all-noInstructions != 200 || deferred > 250 {
		t.Errorf("%d in all, %d without instructions, and %d where tools are deferred", all, noInstructions, deferred)
	}
}

func TestAGateNamesThePathThatGrew(t *testing.T) {
	testenv.Need(t, "node")
	server := func(bio string) string {
		users := `[1, 2, 3].map((id) => ({ id, name: "A long name, as before", bio: "` + bio + `" }))`
		return "node " + testenv.Write(t, t.TempDir(), "server.js", testenv.NodeServer+"serve(() => JSON.stringify({ users: "+users+" }))")
	}
	e2e.Run(t, 1, "compare", "--measure=session", "--runs=7", "--max-slowdown=100000%", "--call=ask", server("hi"),
		server("hi there, all")).
		Shows("users[].bio grew by 9 tokens")
}

func TestDeferredToolsAreNotReportedAsDroppedWhenOneIsAlwaysLoaded(t *testing.T) {
	tools := []string{`{"name": "eager", "description": "` + numbered("word", 300) + `", "inputSchema": {"type": "object"},
		"_meta": {"anthropic/alwaysLoad": true}}`}
	for i := range 90 {
		tools = append(tools, fmt.Sprintf(`{"name": "tool_%d", "description": "One of many.", "inputSchema": {"type": "object"}}`, i))
	}
	saved := e2e.SavedTools(t, "["+strings.Join(tools, ",")+"]")
	runs := e2e.Measured(t, 0, "hosts", hostFlag(t), saved).Targets[0].Hosts
	for _, run := range runs {
		testenv.Equal(t, run.Losses, nil)
	}
	rule := e2e.Measured(t, 0, "tokens", "--host", runs[0].Host, saved).Targets[0].Tools.ByRule
	if rule.Tokens < *runs[0].FirstTokens-120 {
		t.Errorf("the host's rule predicts %d tokens, but %d were measured", rule.Tokens, *runs[0].FirstTokens)
	}
}
