package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

// pythonRepository has a module whose main is the test server.
func pythonRepository(t *testing.T) (root string) {
	t.Helper()
	testenv.Need(t, "git", "python3")
	module := func(faults ...string) string {
		return fmt.Sprintf("import subprocess\ndef main(): subprocess.call(%q, shell=True)\n", server(t, faults...))
	}
	short, long := module(), module(longer)
	root = t.TempDir()
	t.Chdir(root)
	testenv.Write(t, root, "src/demo_server.py", short)
	shell(t, "git init -q && git add . && git commit -qm one")
	testenv.Write(t, root, "src/demo_server.py", long)
	shell(t, "git commit -qam two")
	return root
}

func TestASideThatRunsAnotherTreeIsNeverAPass(t *testing.T) {
	testenv.Slow(t)
	root := pythonRepository(t)
	compare := func(status int, args ...string) result {
		return cli(t, status, append([]string{"compare", "--measure", "tools", "--base-ref", "HEAD~1"}, args...)...)
	}
	const start = "python3 -B -c 'import demo_server; demo_server.main()'"
	compare(1, "PYTHONPATH=src "+start).shows("description +1")

	t.Setenv("PYTHONPATH", filepath.Join(root, "src")) // which is what pip install -e amounts to
	compare(3, start).shows("in your checkout", "pip install -e", "--build")

	installed := t.TempDir()
	testenv.Write(t, installed, "demo_server.py", testenv.Read(t, root, "src/demo_server.py"))
	t.Setenv("PYTHONPATH", installed)
	compare(3, start).shows("installed copy")

	compare(3, server(t)).shows("starts even when its tree is empty", "--build")

	testenv.Write(t, root, "s.yaml", fmt.Sprintf("targets: [{url: %q}]", listening(t)))
	compare(3, "s.yaml").shows("a URL is the same server on both sides")
}

func TestALinkedNodePackageIsNeverAPass(t *testing.T) {
	testenv.Slow(t)
	testenv.Need(t, "node")
	script := fmt.Sprintf("#!/usr/bin/env node\nrequire('child_process').execSync(%q, {stdio: 'inherit'})\n", server(t))
	scratchRepository(t)
	root, _ := os.Getwd()
	bin := t.TempDir()
	testenv.Check(t, os.Chmod(testenv.Write(t, root, "cli.js", script), 0o755))
	testenv.Check(t, os.Symlink(filepath.Join(root, "cli.js"), filepath.Join(bin, "demo-server")))
	t.Setenv("PATH", bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
	cli(t, 3, "compare", "--measure", "tools", "--base-ref", "HEAD~1", "demo-server").shows("npm link")
}

func TestAServerThatStopsAnsweringFailsTheLoad(t *testing.T) {
	t.Parallel()
	var calls atomic.Int64
	address := fronted(t, on("tools/call", func(v *visit) {
		if calls.Add(1) > 20 {
			<-v.request.Context().Done()
			return
		}
		v.pass()
	}))
	run := measured(t, 1, "load", "--call", "count", "--duration", "2s", "--timeout", "2s", "--max-error-rate", "50%", address)
	if load := run.Targets[0].Load; load.Stall == nil || !load.Stall.TimedOut || load.MaxMS < 2000 || !load.TimeoutsTimed {
		t.Errorf("%+v %+v", load, load.Latency)
	}
}

func TestALoadInWhichMostRequestsFailIsNoPass(t *testing.T) {
	var calls atomic.Int64
	address := fronted(t, on("tools/call", func(v *visit) {
		if calls.Add(1) > 3 {
			v.refuse(500)
			return
		}
		v.pass()
	}))
	cli(t, 1, "load", "--call", "count", "--duration", "200ms", address).shows("most requests failed")
}

func TestALoadOutlivesItsSessions(t *testing.T) {
	target := measured(t, 0, "load", "--call", "count", "--duration", "200ms", fronted(t, expiring(10), "sessions")).Targets[0]
	if target.Load.Errors > 0 || !strings.Contains(warned(target), "session-renewed") {
		t.Errorf("%+v %v", target.Load, target.Warnings)
	}
}

// inLaunch changes the list of every third session, starting with the one at the offset.
func inLaunch(offset int64, change func(*visit)) func(*visit) {
	var launches atomic.Int64
	return func(v *visit) {
		if v.method() == "initialize" {
			launches.Add(1)
		}
		if v.method() == "tools/list" && (launches.Load()-1)%3 == offset {
			change(v)
		} else {
			v.pass()
		}
	}
}

func TestAListThatVariesIsNotCountedFromOneLaunch(t *testing.T) {
	usual := measured(t, 0, "tokens", server(t)).Targets[0].Tools.Tokens
	empty := func(v *visit) { v.reply(`"result":{"tools":[]}`) }
	heavier := replacing("Add two numbers.", "Add two numbers, and then some more, and more again.")
	for offset := range int64(2) {
		target := measured(t, 0, "bench", "--runs", "6", "--warmup", "0", fronted(t, inLaunch(offset, empty))).Targets[0]
		if v := target.Tools.Varies; target.Tools.Tokens != usual || warned(target) != "list-varies" || v.MinTools != 0 || v.MaxTools != 3 {
			t.Errorf("empty at %d: %d tokens, %+v, %v", offset, target.Tools.Tokens, v, target.Warnings)
		}
		run := measured(t, 1, "bench", "--runs", "6", "--max-tokens", fmt.Sprint(usual+1), fronted(t, inLaunch(offset, heavier)))
		if tools := run.Targets[0].Tools; tools.Tokens != usual || *run.Gate.Budgets[0].Value != float64(tools.Varies.MaxTokens) {
			t.Errorf("heavier at %d: %d tokens, %+v", offset, tools.Tokens, run.Gate.Budgets)
		}
	}
}

func TestNothingComparedIsNeverAPass(t *testing.T) {
	saved := savedRun(t, "tokens", server(t))
	run := readRun(t, saved)
	run.Targets = run.Targets[:0]
	var text strings.Builder
	testenv.Check(t, run.Write(&text))
	cli(t, 3, "compare", "--runs", "1", testenv.Write(t, t.TempDir(), "run.json", text.String()), server(t)).shows("Nothing was compared")
}

func TestSavedReplies(t *testing.T) {
	const tools = `"tools":[{"name":"a","inputSchema":{"type":"object"}}]`
	save := func(text string) string { return testenv.Write(t, t.TempDir(), "saved.json", text) }
	whole, page := save("{"+tools+"}"), save("{"+tools+`,"nextCursor":"2"}`)
	framed := save("event: message\r\ndata: " + `{"jsonrpc":"2.0","id":2,"result":{` + tools + "}}\r\n\r\n")
	run := measured(t, 0, "tokens", whole, framed, page)
	if run.Targets[1].Tools.Tokens != run.Targets[0].Tools.Tokens || warned(run.Targets[2]) != "list-incomplete" {
		t.Errorf("%+v", run.Targets)
	}
	cli(t, 3, "compare", whole, page).shows("only part of its list")
	cli(t, 0, "tokens", save(`[{"name":"a","inputSchema":{"type":"object","properties":{"any":true}}}]`)).
		shows("inputSchema.properties.any", "TypeScript SDK")
}
