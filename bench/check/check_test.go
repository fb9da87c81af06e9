package check

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/script"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/tokens"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func checked(t *testing.T, options Options, faults ...string) *record.Target {
	t.Helper()
	job := bench.Job{Target: &launcher.Target{Argv: testenv.Server(t, faults...)}, Result: &record.Target{}}
	if slices.Contains(faults, "http") {
		job.Target.URL = "http://127.0.0.1:{port}/mcp"
	}
	if slices.Contains(faults, "auth") {
		options.Tokens = map[string]string{"right": "good-token", "no-scope": "scopeless-token"}
	}
	options.Counter, _ = tokens.New(tokens.DefaultEncoding)
	options.Calls = append(options.Calls,
		script.Call{Tool: "add", Arguments: []byte(`{"a":1,"b":2}`), Expect: `{"sum": 3.0}`},
		script.Call{Tool: "echo", Arguments: []byte(`{"text":"{{add.sum}}","zone":"north"}`), Expect: "3"})
	Run(t.Context(), &job, options)
	if job.Result.Error != nil {
		t.Fatal(job.Result.Error)
	}
	return job.Result
}

func find(result *record.Target, id string) record.Check {
	return result.Checks[slices.IndexFunc(result.Checks, func(c record.Check) bool { return c.ID == id })]
}

// Each check must fail when the test server has the fault of the same name, and pass when it does not.
func TestEveryCheckCanPassAndFail(t *testing.T) {
	if testing.Short() {
		t.Skip("checks two servers for each probe, and waits for the servers that hang")
	}
	needs := map[string]string{
		"listen-acknowledged":       "changing",
		"initialize-names-versions": "modern-only",
		"no-sessions":               "modern-only",
		"session-required":          "sessions",
		"session-deleted":           "sessions",
	}
	serving := map[transport][]string{httpOnly: {"http"}, protected: {"http", "auth"}}
	for _, p := range probes {
		t.Run(p.id, func(t *testing.T) {
			t.Parallel()
			setUp := slices.Concat(serving[p.transport], []string{needs[p.id]})
			fault := strings.Replace(p.id, "calls-correct", "fail-every=2", 1)
			if good := find(checked(t, Options{}, setUp...), p.id); good.Outcome != record.Pass {
				t.Errorf("without the fault: %+v", good)
			}
			bad := find(checked(t, Options{}, append(setUp, fault)...), p.id)
			if bad.Outcome != record.Fail || bad.Detail == "" || bad.Fix == "" || bad.Blocking != (bad.Level == record.Must) {
				t.Errorf("with the fault: %+v", bad)
			}
		})
	}
}

func TestTheNumberOfChecks(t *testing.T) {
	if len(probes) != 52 {
		t.Errorf("there are %d checks, want the 51 probes and calls-correct", len(probes))
	}
}

func TestACorrectServerFailsNothing(t *testing.T) {
	setUps := []string{"", "paged changing", "modern-only", "legacy-only", "http events sessions changing", "http modern-only auth"}
	for _, setUp := range setUps {
		for _, c := range checked(t, Options{}, strings.Fields(setUp)...).Checks {
			if c.Outcome == record.Fail {
				t.Errorf("%s: %+v", setUp, c)
			}
		}
	}
}

func TestStrayLinesAreTimedAndTheStrictClientIsRun(t *testing.T) {
	for fault, want := range map[string]string{"stdout-clean": "before the first reply, dies", "goodbye": "at exit, survives"} {
		out := checked(t, Options{Only: []string{"stdout-clean"}}, fault).Behaviour.Stdout
		if got := out.Stray[0].When + ", " + out.StrictClient; !strings.HasPrefix(got, want) {
			t.Errorf("%s: %s", fault, got)
		}
	}
}

func TestTheFixForAnUnknownResourceNamesTheCodeOfTheProtocolVersion(t *testing.T) {
	for setUp, want := range map[string]string{"legacy-only": "Return error -32002 ", "modern-only": "Return error -32602 "} {
		c := find(checked(t, Options{Only: []string{"unknown-resource"}}, setUp, "unknown-resource"), "unknown-resource")
		if !strings.HasPrefix(c.Fix, want) {
			t.Errorf("%s: %+v", setUp, c)
		}
	}
}

func TestACounterThatResets(t *testing.T) {
	options := Options{Only: []string{"calls-correct"}, Calls: []script.Call{{Tool: "count", Repeat: 3, Expect: "[1,2,3]"}}}
	for setUp, want := range map[string]string{"http": "[1 1 1] fail", "http sessions": "[1 2 3] pass"} {
		seen := checked(t, options, strings.Fields(setUp)...).Behaviour
		if got := fmt.Sprint(seen.Calls[0].Answers, " ", seen.Works["correct"]); got != want || seen.Works["calls"] != record.Pass {
			t.Errorf("%s: %s", setUp, got)
		}
	}
}
