package tokens

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/tokens"
)

const (
	addCall       = `add={"a":20,"b":22}`
	referringCall = `echo={"text":"{{add.sum}}"}`
)

func TestReferencesAndExpectationsWorkInEveryMeasurement(t *testing.T) {
	for _, command := range [][]string{{"tokens"}, {"session", "--runs", "1"}, {"load", "--duration", "50ms", "--concurrency", "2"}} {
		with := func(second, answer string) []string {
			return append(slices.Clone(command), e2e.Server(t), "--call", addCall, "--call", second, "--expect", `{"sum":42}`, "--expect",
				answer)
		}
		e2e.Run(t, 0, with(referringCall, "42")...)
		e2e.Run(t, 1, with(referringCall, "43")...).Shows("echo was expected to return 43, but returned 42")
		e2e.Run(t, 3, with(`echo={"text":"{{add.total}}"}`, "42")...).Shows("no earlier result contains add.total")
	}
}

func TestASessionSumsItsSteps(t *testing.T) {
	log := filepath.Join(t.TempDir(), "log")
	file := e2e.SuiteFile(t, `
targets:
  - command: %s
    measure: [session]
    calls: [{tool: count, repeat: 2, expect: [1, 2]}, {tool: echo, arguments: {text: "one two three"}}]`, e2e.Server(t, "log="+log))
	target := e2e.Measured(t, 0, "suite", "--runs", "6", "--warmup", "0", file).Targets[0]
	s := target.Session
	counter, _ := tokens.New(tokens.DefaultEncoding)
	arguments := 2*counter.Count("{}") + counter.Count(`{"text":"one two three"}`)
	if len(s.Steps) != 3 || s.Steps[2].Tokens != 3 || len(s.Steps[2].Latency.SamplesMS) != 6 || s.FirstCallExtra.LowMS == nil ||
		s.Tokens != target.Tools.ModelTokens+target.Instructions.Tokens+arguments+1+1+3 {
		t.Errorf("%+v", s)
	}
	e2e.NoneAlive(t, log)

	read := 4*s.CatalogueTokens + 3*2 + 2*2 + s.Steps[2].ArgumentTokens + 3
	e2e.Run(t, 0, "suite", "--runs", "1", "--price", "2", "--table", "session-cost", "--format", "csv", file).
		Shows(fmt.Sprintf(",4,%d,%v", read, float64(read)*2/1000))
	e2e.Run(t, 1, "suite", "--runs", "1", "--max-result-tokens", "2", file).Shows("(echo)")
	e2e.Run(t, 1, "suite", "--runs", "1", "--max-session-tokens", strconv.Itoa(s.Tokens-1), file)
	e2e.Run(t, 2, "session", e2e.Server(t)).Shows("session needs tool calls")
}

func TestAResultThatGrowsFailsCompare(t *testing.T) {
	side := func(words int, more string) string {
		return e2e.SuiteFile(t, "targets: [{name: s, command: %q, measure: [session], calls: [{tool: echo, arguments: {text: %q%s}}]}]",
			e2e.Server(t, "many=300"), strings.TrimSpace(strings.Repeat("word ", words)), more)
	}
	e2e.Run(t, 1, "compare", "--runs", "7", "--max-slowdown", "1000%", side(50, ""), side(300, "")).
		Shows("result of echo (step 1) went from 50 to 300")
	e2e.Run(t, 0, "compare", "--runs", "7", "--max-slowdown", "1000%", side(50, ""), side(50, ""))
	e2e.Run(t, 3, "compare", "--runs", "7", "--max-slowdown", "1000%", side(50, ""), side(5, ", fail: true")).
		Shows("calling echo works in base but fails in head")
}

func TestLoadRunsASessionForEachClient(t *testing.T) {
	load := e2e.Measured(t, 0, "load", "--session", "--concurrency", "3", "--duration", "100ms", "--call", addCall, "--call", referringCall,
		"--expect", "", "--expect", "42", e2e.Listening(t, "sessions")).Targets[0].Load
	if load.Errors != 0 || load.Requests < 3 {
		t.Errorf("%+v", load)
	}
}

func TestATapLogBecomesASuite(t *testing.T) {
	var log strings.Builder
	launches := filepath.Join(t.TempDir(), "launches")
	fmt.Fprintf(&log, `{"tap":1,"session":"s","command":%q}`+"\n", e2e.Server(t, "log="+launches))
	for i, call := range [][2]string{
		{`"name":"echo","arguments":{"text":"{\"note_id\": \"n-1\"}","api_key":"hunter2hunter2"}`, `"{\"note_id\": \"n-1\"}"`},
		{`"name":"echo","arguments":{"id":"n-1","text":"{{not.one}}","no":"no","n":1.5,"key":"PROJ-1234",` +
			`"commit":"4b825dc642cb6eb9a060e54bf8d69288fbee4904","user_id":"ghp_0123456789abcdef","path":"/home/al/a"}`, `"{{not.one}}"`},
	} {
		fmt.Fprintf(&log, `{"tap":1,"session":"s","from":"client","message":{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{%s}}}
			{"tap":1,"session":"s","from":"server","message":{"id":%[1]d,"result":{"content":[{"type":"text","text":%[3]s}]}}}
			`, i, call[0], call[1])
	}
	t.Setenv("HOME", "/home/al")
	suite := e2e.Run(t, 0, "report", "--as-suite", testenv.Write(t, t.TempDir(), "log.jsonl", log.String())).
		Shows("{{echo.note_id}}", "PROJ-1234", "4b825dc642cb", "/home/al/a").Stdout
	if _, err := os.Stat(launches); err == nil || strings.Contains(suite, "hunter2") || strings.Contains(suite, "ghp_") {
		t.Error(suite)
	}
	if steps := e2e.Measured(t, 0, "suite", "--runs", "1", e2e.SuiteFile(t, "%s", suite)).Targets[0].Session.Steps; len(steps) != 2 {
		t.Errorf("%+v", steps)
	}
}

func TestAMisspelledToolDoesNotPassABudget(t *testing.T) {
	e2e.Run(t, 3, "session", "--runs", "1", "--call", "ecko", "--max-result-tokens", "500", e2e.Server(t)).
		Shows("failed at the call of ecko: the server has no tool with this name")
	e2e.Run(t, 3, "tokens", "--call", "ecko", "--max-result-tokens", "500", e2e.Server(t)).Shows("the budget of 500 was not checked")
}

func TestATokenInAResultIsMasked(t *testing.T) {
	testenv.Need(t, "node")
	e2e.Project(t, map[string]string{
		"server.js": testenv.NodeServer + `serve(() => '{"access_token": "tok_9f8e7d6c5b4a", "auth": "none"}');`,
	})
	saved := e2e.Run(t, 0, "session", "--runs", "1", "--call", "ask", "--format", "json", "node server.js").Shows("none").Stdout
	if strings.Contains(saved, "tok_9f") {
		t.Error(saved)
	}
}
