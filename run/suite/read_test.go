package suite

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestMistakesNameTheLineAndTheFix(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"targets:\n  - command: a\n    comand: b", `line 3: unknown key "comand"; the keys here are name, labels,`},
		{"run: 3\ntargets: [{command: a}]", `line 1: unknown key "run"; the keys here are version, runs, warmup, build,`},
		{"targets:\n- command: a\n  calls:\n  - {tol: x}", `line 4: unknown key "tol"; the keys here are tool, arguments, repeat`},
		{"targets:\n- command: a\n- name: b", "line 3: a target needs exactly one of"},
		{"targets:\n- command: a\n-", "line 3: the target is empty"},
		{"targets:\n- server: go\n  launchers: [npx]", `line 2: a launcher of this package cannot be "npx"; use binary, go-run`},
		{"targets:\n- server: ruby", `line 2: there is no incident server "ruby"`},
		{"targets:\n- command: a | b", "line 2: cannot parse the command"},
		{"timeout: 5\ntargets: [{command: a}]", "line 1: expected a time with its unit"},
		{"targets:\n- command: a\n  measure: startup", "line 3: expected a list"},
		{"targets: [{command: a}]\n---\ntargets: [{command: b}]", "line 2: a second YAML document"},
		{"version: 9\nnovelty: 1", "upgrade mcpfine"},
		{"", "the file lists no targets"},
		{"budgets: {token: 5}\ntargets: [{command: a}]", `line 1: unknown key "token"; the keys here are models, startup, memory,`},
		{"budgets: {memory: 80}\ntargets: [{command: a}]", `line 1: "80" is not a valid size`},
	} {
		if _, err := parse([]byte(c.text)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q\n got %v\nwant %s", c.text, err, c.want)
		}
	}
}

func TestValuesAreTakenAsTyped(t *testing.T) {
	source, err := parse([]byte(`
targets:
  - command: node "my server.js"
    args: [--port, 8080, 1.10]
    env: {DEBUG: false, PIN: 007}
    calls: [{tool: t, arguments: {day: 2026-01-02, n: 1}}]`))
	testenv.Check(t, err)
	e := source.Entries[0]
	if !slices.Equal(slices.Concat(e.Command, e.Args), []string{"node", "my server.js", "--port", "8080", "1.10"}) ||
		e.Env["DEBUG"]+e.Env["PIN"] != "false007" || string(e.Calls[0].Arguments) != `{"day":"2026-01-02","n":1}` {
		t.Errorf("%+v", e)
	}
}

func TestBuiltInSuiteIsAnOrdinaryFile(t *testing.T) {
	_, err := BuiltIn()
	testenv.Check(t, err)
}

func TestBudgetsAreLayeredAndInTheirMetricsUnits(t *testing.T) {
	source, err := parse([]byte(`
budgets: &shared {tokens: 1e3, startup: 1.5s, memory: 64MiB, tool_tokens: 1_000}
targets:
  - {command: a, budgets: {tokens: 10, startup: 0s, p99: null, error_rate: 0%}}
  - {command: b, budgets: {<<: *shared, tool_tokens: 7}}`))
	testenv.Check(t, err)
	for i, want := range []map[string]float64{
		{"tokens": 10, "startup_ms": 1500, "memory_bytes": 64 << 20, "tool_tokens": 1000, "error_percent": 0},
		{"tokens": 1000, "startup_ms": 1500, "memory_bytes": 64 << 20, "tool_tokens": 7},
	} {
		if got := source.Entries[i].Budgets; !maps.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}
