package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

// slowCalls answers each call after a pause, and turns one away for now if it is told which.
func slowCalls(pause time.Duration, refused int64) func(*visit) {
	var calls atomic.Int64
	return on("tools/call", func(v *visit) {
		if calls.Add(1) == refused {
			v.refuse(http.StatusTooManyRequests, "Retry-After", "1")
			return
		}
		time.Sleep(pause)
		v.pass()
	})
}

func TestADroppedRoundLeavesTheRestInPairs(t *testing.T) {
	testenv.Slow(t)
	base, head := fronted(t, slowCalls(5*time.Millisecond, 0)), fronted(t, slowCalls(40*time.Millisecond, 7))
	output := cli(t, 1, "compare", "--measure", "session", "--call", "count", base, head).shows("session time went from")
	if strings.Contains(output.stdout, "advisory") || strings.Contains(output.stdout, "saved run") {
		t.Error(output.stdout)
	}
}

func TestRoundsThatCannotFailAreRefusedBeforeMeasuring(t *testing.T) {
	log := filepath.Join(t.TempDir(), "log")
	sides := []string{"compare", server(t, "log="+log), server(t, "delay=300")}
	cli(t, 2, append(sides, "--runs", "5")...).shows("at least 7")
	cli(t, 2, append(sides, "--runs", "7", "--call", "count")...).shows("at least 8")
	if _, err := os.Stat(log); err == nil {
		t.Error("a server was started")
	}
	cli(t, 1, "compare", "--runs", "7", server(t, "hold=50"), server(t, "hold=60")).shows("memory went from")
}

func TestABaselineGetsTheFilterOfTheComparison(t *testing.T) {
	whole, filtered := savedRun(t, "tokens", server(t)), savedRun(t, "tokens", "--only", "echo", server(t))
	for _, base := range []string{whole, filtered} {
		cli(t, 1, "compare", "--only", "echo", base, server(t, longer)).shows("echo was changed")
		cli(t, 0, "compare", "--only", "echo", base, server(t)).shows("tools 1 1")
	}
	cli(t, 3, "compare", filtered, server(t)).shows("a filter keeps add out of one side alone")
	cli(t, 3, "compare", whole, filtered).shows("a filter keeps add out of one side alone")
	cli(t, 3, "compare", "--only", "ecko", whole, server(t, longer)).shows("the filter leaves no tool")
	cli(t, 3, "tokens", "--only", "ecko", "--max-tokens", "10", server(t)).shows("the filter leaves no tool")
}

func TestACallThatFailsOnBothSidesWasNotMeasured(t *testing.T) {
	const failing = `echo={"text":"no","fail":true}`
	compare := []string{"compare", "--measure", "session", "--runs", "7", "--max-slowdown", "1000%"}
	cli(t, 3, append(compare, "--call", failing, server(t), server(t))...).shows("echo gave no result")
	cli(t, 3, "session", "--runs", "1", "--call", failing, "--max-session-tokens", "1000", server(t))
	cli(t, 3, "tokens", "--call", "count", "--call", failing, "--max-result-tokens", "1000", server(t))
	cli(t, 1, "load", "--duration", "50ms", "--call", "count", "--call", "count", "--call", failing, server(t)).
		shows("every call of echo failed")

	const expecting = "targets: [{command: %q, calls: [{tool: echo, arguments: {text: no%s}, expect: {isError: true}}]}]"
	file := suiteFile(t, expecting, server(t), ", fail: true")
	cli(t, 0, append(compare, file, file)...)
	cli(t, 1, "suite", "--runs", "1", "--measure", "calls", suiteFile(t, expecting, server(t), "")).shows("should give")
}

func TestAGateThatCouldNotFailDoesNotPass(t *testing.T) {
	base := savedRun(t, "bench", "--runs", "1", server(t))
	cli(t, 3, "compare", "--measure", "startup", "--runs", "1", base, server(t, "delay=100")).shows("--gate-saved")
	cli(t, 3, "compare", "--gate-saved", "--runs", "7", base, server(t, "delay=100")).shows("cannot show any change")
	cli(t, 3, "compare", "--runs", "1", "--call", "count", "--duration", "20ms", base, server(t)).shows("base has no such figure")
	cli(t, 3, "compare", "--runs", "7", server(t), listening(t)).shows("one side is started and the other only connected to")
	cli(t, 3, "check", "--checks", "origin-checked", server(t)).shows("every check was skipped")
	protected := listening(t, "auth")
	cli(t, 0, "check", protected).shows("Pass on authorization alone")
	cli(t, 3, "check", "--checks", "ping", protected).shows("every check was skipped")
}

func TestMergedShardsGateAsTheWholeWould(t *testing.T) {
	file := suiteFile(t, "{measure: [tools], budgets: {tokens: 200}, targets: [{command: %q}, {command: %q}]}", server(t),
		server(t, "many=9"))
	light, heavy := savedRun(t, "suite", file, "--shard", "1/2"), t.TempDir()
	cli(t, 1, "suite", file, "--shard", "2/2", "--out", heavy)
	cli(t, 1, "report", light, filepath.Join(heavy, "run.json"))
	cli(t, 0, "report", savedRun(t, "tokens", server(t)))
}

func TestAScriptThatOnlyStartsAGlobalProgramIsNoPass(t *testing.T) {
	testenv.Slow(t)
	testenv.Need(t, "git", "node", "npm")
	global := server(t)
	root := repository(t, map[string]string{
		"exec.sh":      "exec " + global,
		"waits.sh":     global + "\nexit",
		"spawn.js":     fmt.Sprintf("require('child_process').execSync(%q, {stdio: 'inherit'})", global),
		"package.json": fmt.Sprintf(`{"scripts": {"start": %q}}`, global),
		"helped.js":    "require('child_process').spawn('sleep', ['60']).unref();" + testenv.NodeServer + "serve();",
		"src/index.js": "old",
	})
	testenv.Write(t, root, "src/index.js", "new")
	compare := []string{"compare", "--measure", "tools", "--base-ref", "HEAD"}
	for _, target := range []string{"sh exec.sh", "sh waits.sh", "node spawn.js", "npm start --silent"} {
		cli(t, 3, append(compare, target)...).shows("only starts a program from outside its tree")
	}
	cli(t, 0, append(compare, "node helped.js")...)
	testenv.Write(t, root, "exec.sh", "exec "+server(t, longer))
	cli(t, 1, append(compare, "sh exec.sh")...)
}

func TestAPageThatATreeSharesCountsOnce(t *testing.T) {
	testenv.Slow(t)
	testenv.Need(t, "node")
	if runtime.GOOS != "linux" {
		t.Skip("only Linux tells which pages are shared")
	}
	script := testenv.Write(t, t.TempDir(), "server.js", testenv.NodeServer+`
if (process.send) process.on("message", () => {}).send("up");
else Promise.all(Array.from({length: process.argv[2]}, () => new Promise((up) =>
  require("child_process").fork(__filename).on("message", up)))).then(() => serve(), process.stdin.on("end", process.exit));`)
	run := measured(t, 0, "bench", "--runs", "1", "node "+script+" 0", "node "+script+" 3")
	alone, withWorkers := run.Targets[0].Memory.MedianBytes, run.Targets[1].Memory.MedianBytes
	if withWorkers < alone*11/10 || withWorkers > alone*5/2 {
		t.Errorf("%d bytes alone, and %d with three workers", alone, withWorkers)
	}
}

func TestMemoryThatWasCountedInAnotherWayIsNotCompared(t *testing.T) {
	earlier := filepath.Join(testenv.Root, released, "suite-run-2.json")
	compare := []string{"compare", "--runs", "7", "--name", "workers", "--max-slowdown", "10000%", earlier, server(t)}
	cli(t, 0, compare...).shows("not compared (memory): base counts a shared page for each process")
	cli(t, 3, append(compare, "--gate-saved")...)
	cli(t, 0, "report", earlier, "--table", "memory").shows("upper bound")
}

func TestAPictureIsSaidToBeLeftOut(t *testing.T) {
	picture := fronted(t, on("tools/call", func(v *visit) {
		v.reply(`"result":{"content":[{"type":"image","mimeType":"image/png","data":"` + strings.Repeat("AAAA", 1000) + `"}]}`)
	}))
	cli(t, 0, "session", "--runs", "1", "--call", "count", "--price", "3", "--table", "session-cost", picture).
		shows("3.00 kB of images, audio or blobs in the results are left out")
}
