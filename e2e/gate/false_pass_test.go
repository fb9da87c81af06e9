package gate

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

// pythonRepository creates a repository with a Python module that starts the test server. The second commit lengthens a description.
func pythonRepository(t *testing.T) (root string) {
	t.Helper()
	testenv.Need(t, "git", "python3")
	module := func(faults ...string) string {
		return fmt.Sprintf("import subprocess\ndef main(): subprocess.call(%q, shell=True)\n", e2e.Server(t, faults...))
	}
	short, long := module(), module(e2e.Longer)
	root = t.TempDir()
	t.Chdir(root)
	testenv.Write(t, root, "src/demo_server.py", short)
	e2e.Shell(t, "git init -q && git add . && git commit -qm one")
	testenv.Write(t, root, "src/demo_server.py", long)
	e2e.Shell(t, "git commit -qam two")
	return root
}

func TestASideThatRunsCodeFromOutsideItsTreeNeverPasses(t *testing.T) {
	testenv.Slow(t)
	root := pythonRepository(t)
	compare := func(status int, args ...string) e2e.Result {
		return e2e.Run(t, status, append([]string{"compare", "--measure", "tools", "--base-ref", "HEAD~1"}, args...)...)
	}
	const start = "python3 -B -c 'import demo_server; demo_server.main()'"
	compare(1, "PYTHONPATH=src "+start).Shows("description +1")

	t.Setenv("PYTHONPATH", filepath.Join(root, "src")) // this has the same effect as pip install -e
	compare(3, start).Shows("from your working tree", "pip install -e", "--build")

	installed := t.TempDir()
	testenv.Write(t, installed, "demo_server.py", testenv.Read(t, root, "src/demo_server.py"))
	t.Setenv("PYTHONPATH", installed)
	compare(3, start).Shows("installed copy")

	compare(3, e2e.Server(t)).Shows("starts even when its checkout is empty", "--build")

	testenv.Write(t, root, "s.yaml", fmt.Sprintf("targets: [{url: %q}]", e2e.Listening(t)))
	compare(3, "s.yaml").Shows("a URL would be the same server for base and head")
}

func TestALinkedNodePackageNeverPasses(t *testing.T) {
	testenv.Slow(t)
	testenv.Need(t, "node")
	script := fmt.Sprintf("#!/usr/bin/env node\nrequire('child_process').execSync(%q, {stdio: 'inherit'})\n", e2e.Server(t))
	e2e.ScratchRepository(t)
	root, _ := os.Getwd()
	bin := t.TempDir()
	testenv.Check(t, os.Chmod(testenv.Write(t, root, "cli.js", script), 0o755))
	testenv.Check(t, os.Symlink(filepath.Join(root, "cli.js"), filepath.Join(bin, "demo-server")))
	t.Setenv("PATH", bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
	e2e.Run(t, 3, "compare", "--measure", "tools", "--base-ref", "HEAD~1", "demo-server").Shows("npm link")
}

func TestAServerThatStopsAnsweringFailsTheLoadTest(t *testing.T) {
	t.Parallel()
	var calls atomic.Int64
	address := e2e.Fronted(t, e2e.On("tools/call", func(v *e2e.Visit) {
		if calls.Add(1) > 20 {
			<-v.Request.Context().Done()
			return
		}
		v.Pass()
	}))
	run := e2e.Measured(t, 1, "load", "--call", "count", "--duration", "2s", "--timeout", "2s", "--max-error-rate", "50%", address)
	if load := run.Targets[0].Load; load.Stall == nil || !load.Stall.TimedOut || load.MaxMS < 2000 || !load.TimeoutsTimed {
		t.Errorf("%+v %+v", load, load.Latency)
	}
}

func TestALoadTestFailsIfMostRequestsFail(t *testing.T) {
	var calls atomic.Int64
	address := e2e.Fronted(t, e2e.On("tools/call", func(v *e2e.Visit) {
		if calls.Add(1) > 3 {
			v.Refuse(500)
			return
		}
		v.Pass()
	}))
	e2e.Run(t, 1, "load", "--call", "count", "--duration", "200ms", address).Shows("most requests failed")
}

func TestALoadTestRenewsExpiredSessions(t *testing.T) {
	target := e2e.Measured(t, 0, "load", "--call", "count", "--duration", "200ms", e2e.Fronted(t, e2e.Expiring(10), "sessions")).Targets[0]
	if target.Load.Errors > 0 || !strings.Contains(e2e.Warned(target), "session-renewed") {
		t.Errorf("%+v %v", target.Load, target.Warnings)
	}
}

// inEveryThirdLaunch changes the tool list of every third session, starting with the session at offset.
func inEveryThirdLaunch(offset int64, change func(*e2e.Visit)) func(*e2e.Visit) {
	var launches atomic.Int64
	return func(v *e2e.Visit) {
		if v.Method() == "initialize" {
			launches.Add(1)
		}
		if v.Method() == "tools/list" && (launches.Load()-1)%3 == offset {
			change(v)
		} else {
			v.Pass()
		}
	}
}

func TestAToolListThatVariesIsNotCountedFromOneLaunch(t *testing.T) {
	usual := e2e.Measured(t, 0, "tokens", e2e.Server(t)).Targets[0].Tools.Tokens
	empty := func(v *e2e.Visit) { v.Reply(`"result":{"tools":[]}`) }
	larger := e2e.Replacing("Add two numbers.", "Add two numbers, and then some more, and more again.")
	for offset := range int64(2) {
		sometimesEmpty := e2e.Fronted(t, inEveryThirdLaunch(offset, empty))
		target := e2e.Measured(t, 0, "bench", "--runs", "6", "--warmup", "0", sometimesEmpty).Targets[0]
		if v := target.Tools.Varies; target.Tools.Tokens != usual || e2e.Warned(target) != "list-varies" || v.MinTools != 0 ||
			v.MaxTools != 3 {
			t.Errorf("empty at %d: %d tokens, %+v, %v", offset, target.Tools.Tokens, v, target.Warnings)
		}
		sometimesLarger := e2e.Fronted(t, inEveryThirdLaunch(offset, larger))
		run := e2e.Measured(t, 1, "bench", "--runs", "6", "--max-tokens", fmt.Sprint(usual+1), sometimesLarger)
		if tools := run.Targets[0].Tools; tools.Tokens != usual || *run.Gate.Budgets[0].Value != float64(tools.Varies.MaxTokens) {
			t.Errorf("larger at %d: %d tokens, %+v", offset, tools.Tokens, run.Gate.Budgets)
		}
	}
}

func TestAComparisonOfNothingNeverPasses(t *testing.T) {
	saved := e2e.SavedRun(t, "tokens", e2e.Server(t))
	run := e2e.ReadRun(t, saved)
	run.Targets = run.Targets[:0]
	var text strings.Builder
	testenv.Check(t, run.Write(&text))
	e2e.Run(t, 3, "compare", "--runs", "1", testenv.Write(t, t.TempDir(), "run.json", text.String()),
		e2e.Server(t)).Shows("Nothing was compared")
}

func TestSavedReplies(t *testing.T) {
	const tools = `"tools":[{"name":"a","inputSchema":{"type":"object"}}]`
	save := func(text string) string { return testenv.Write(t, t.TempDir(), "saved.json", text) }
	whole, page := save("{"+tools+"}"), save("{"+tools+`,"nextCursor":"2"}`)
	framed := save("event: message\r\ndata: " + `{"jsonrpc":"2.0","id":2,"result":{` + tools + "}}\r\n\r\n")
	run := e2e.Measured(t, 0, "tokens", whole, framed, page)
	if run.Targets[1].Tools.Tokens != run.Targets[0].Tools.Tokens || e2e.Warned(run.Targets[2]) != "list-incomplete" {
		t.Errorf("%+v", run.Targets)
	}
	e2e.Run(t, 3, "compare", whole, page).Shows("head contains only part of the tool list")
	e2e.Run(t, 0, "tokens", save(`[{"name":"a","inputSchema":{"type":"object","properties":{"any":true}}}]`)).
		Shows("inputSchema.properties.any", "TypeScript SDK")
}
