package mcpfine_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mcpfine/mcpfine"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestConcurrentCallsCanShareArgumentsAndRestoreRuntimeSettings(t *testing.T) {
	const percent = 123
	defer debug.SetGCPercent(debug.SetGCPercent(percent))
	threads := runtime.GOMAXPROCS(0)
	config := fmt.Sprintf(`{"mcpServers": {"one": {"command": %q, "args": [%q], "env": {"A": "b"}}}}`, os.Args[0], serveFlag)
	targets, err := mcpfine.ReadConfig(testenv.Write(t, t.TempDir(), "mcp.json", config), mcpfine.ConfigOptions{})
	testenv.Check(t, err)
	options := mcpfine.Options{
		Measure: []string{"startup", "tools", "load"},
		Runs:    2,
		Settle:  new(time.Duration(0)),
		Env:     []string{"B=c"},
		Load:    mcpfine.Load{Duration: 20 * time.Millisecond},
		Budgets: map[string]float64{record.MetricTokens: 500},
	}
	var callers sync.WaitGroup
	for range 3 {
		callers.Go(func() {
			run, err := mcpfine.Measure(t.Context(), options, targets[0], server)
			if err != nil || !run.Verdict.Passed() || len(run.Targets[0].Startup.SamplesMS) != 2 || run.Targets[1].Load.Requests == 0 {
				t.Errorf("%+v %v", run, err)
			}
		})
	}
	callers.Wait()
	if now := debug.SetGCPercent(percent); now != percent || runtime.GOMAXPROCS(0) != threads {
		t.Errorf("the GC percent is %d and GOMAXPROCS is %d", now, runtime.GOMAXPROCS(0))
	}
}

func TestAFailedServerAndACanceledContextAreVerdictsNotErrors(t *testing.T) {
	canceled, cancel := context.WithCancel(t.Context())
	cancel()
	for want, ctx := range map[string]context.Context{record.Unmeasured: t.Context(), record.Interrupted: canceled} {
		run, err := mcpfine.Measure(ctx, mcpfine.Options{}, mcpfine.Command("no-such-program"))
		if err != nil || run.Verdict.Outcome != want || len(run.Verdict.Reasons) != 1 {
			t.Errorf("%+v %v", run.Verdict, err)
		}
	}
}

func TestWrongOptionsAreErrors(t *testing.T) {
	for want, options := range map[string]mcpfine.Options{
		"--measure cannot be":     {Measure: []string{"speed"}},
		"cannot have a budget":    {Budgets: map[string]float64{"startup": 5}},
		"--runs must be at least": {Runs: -1},
		"--shard needs":           {Shard: &record.Shard{}},
		"each call needs a tool":  {Calls: []mcpfine.Call{{Tool: "greet", Arguments: []byte("{")}}},
	} {
		if _, err := mcpfine.Measure(t.Context(), options, server); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if _, err := mcpfine.Measure(t.Context(), mcpfine.Options{}, mcpfine.Target{}); err == nil {
		t.Error("an empty target was accepted")
	}
}

func TestAProgramOutsideTheModuleUsesTheLibrary(t *testing.T) {
	testenv.Slow(t)
	dir := t.TempDir()
	_, program, _ := strings.Cut(testenv.Read(t, testenv.Root, "docs", "reference.md"), "```go\n")
	program, _, _ = strings.Cut(program, "```")
	testenv.Write(t, dir, "main.go", strings.Replace(program, `"node", "server.js"`, fmt.Sprintf("%q, %q", os.Args[0], serveFlag), 1))
	_, requirements, _ := strings.Cut(testenv.Read(t, testenv.Root, "go.mod"), "\n")
	const module = "github.com/mcpfine/mcpfine"
	testenv.Write(t, dir, "go.mod", fmt.Sprintf("module outside\n%s\nrequire %s v0.0.0\nreplace %[2]s => %q\n", requirements, module,
		testenv.Root))
	testenv.Write(t, dir, "go.sum", testenv.Read(t, testenv.Root, "go.sum"))
	command := exec.Command("go", "run", ".")
	command.Dir = dir
	if output, err := command.CombinedOutput(); err != nil || !strings.HasPrefix(string(output), "37 tokens") {
		t.Errorf("%v: %s", err, output)
	}
}

func TestLoginWithZeroOptionsIsAnError(t *testing.T) {
	t.Setenv("MCPFINE_LOGINS", t.TempDir())
	if _, err := mcpfine.Login(t.Context(), "http://127.0.0.1:1/mcp", "", mcpfine.LoginOptions{}); err == nil ||
		!strings.Contains(err.Error(), "set Visit") {
		t.Error(err)
	}
}
