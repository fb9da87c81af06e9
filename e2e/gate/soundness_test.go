package gate

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

// slowCalls answers each call after a pause. It rejects the call with the number rateLimited, if any, with HTTP 429.
func slowCalls(pause time.Duration, rateLimited int64) func(*e2e.Visit) {
	var calls atomic.Int64
	return e2e.On("tools/call", func(v *e2e.Visit) {
		if calls.Add(1) == rateLimited {
			v.Refuse(http.StatusTooManyRequests, "Retry-After", "1")
			return
		}
		time.Sleep(pause)
		v.Pass()
	})
}

func TestRoundsStayPairedAfterOneIsDropped(t *testing.T) {
	testenv.Slow(t)
	base, head := e2e.Fronted(t, slowCalls(5*time.Millisecond, 0)), e2e.Fronted(t, slowCalls(40*time.Millisecond, 7))
	output := e2e.Run(t, 1, "compare", "--measure", "session", "--call", "count", base, head).Shows("session time went from")
	if strings.Contains(output.Stdout, "advisory") || strings.Contains(output.Stdout, "saved run") {
		t.Error(output.Stdout)
	}
}

func TestTooFewRunsAreRejectedBeforeMeasuring(t *testing.T) {
	log := filepath.Join(t.TempDir(), "log")
	sides := []string{"compare", e2e.Server(t, "log="+log), e2e.Server(t, "delay=300")}
	e2e.Run(t, 2, append(sides, "--runs", "5")...).Shows("use --runs 7 or more")
	e2e.Run(t, 2, append(sides, "--runs", "7", "--call", "count")...).Shows("use --runs 8 or more")
	if _, err := os.Stat(log); err == nil {
		t.Error("a server was started")
	}
	e2e.Run(t, 1, "compare", "--runs", "7", e2e.Server(t, "hold=50"), e2e.Server(t, "hold=60")).Shows("memory went from")
}

// The first call to each tool is one more statistical test, so two tools need more rounds than one.
func TestTheSuggestedRunsAreEnoughForTwoTools(t *testing.T) {
	compare := []string{"compare", "--measure=session", "--max-slowdown=100000%", "--call=count", `--call=echo={"text":"hi"}`,
		e2e.Server(t), e2e.Server(t)}
	message := e2e.Run(t, 2, append(compare, "--runs=2")...).Stderr
	suggested := regexp.MustCompile(`use --runs (\d+) or more`).FindStringSubmatch(message)
	if suggested == nil {
		t.Fatal(message)
	}
	e2e.Run(t, 0, append(compare, "--runs", suggested[1], "--table=changes")...).
		Shows("first call of count", "first call of echo").Lacks("too few rounds")
}

func TestTheToolFilterAlsoAppliesToASavedBaseline(t *testing.T) {
	whole, filtered := e2e.SavedRun(t, "tokens", e2e.Server(t)), e2e.SavedRun(t, "tokens", "--only", "echo", e2e.Server(t))
	for _, base := range []string{whole, filtered} {
		e2e.Run(t, 1, "compare", "--only", "echo", base, e2e.Server(t, e2e.Longer)).Shows("echo was changed")
		e2e.Run(t, 0, "compare", "--only", "echo", base, e2e.Server(t)).Shows("tools 1 1")
	}
	e2e.Run(t, 3, "compare", filtered, e2e.Server(t)).Shows("the tool add is filtered out on only one side")
	e2e.Run(t, 3, "compare", whole, filtered).Shows("the tool add is filtered out on only one side")
	e2e.Run(t, 3, "compare", "--only", "ecko", whole, e2e.Server(t, e2e.Longer)).Shows("the filter excludes every tool")
	e2e.Run(t, 3, "tokens", "--only", "ecko", "--max-tokens", "10", e2e.Server(t)).Shows("the filter excludes every tool")
}

func TestACallThatFailsOnBothSidesWasNotMeasured(t *testing.T) {
	const failing = `echo={"text":"no","fail":true}`
	compare := []string{"compare", "--measure", "session", "--runs", "7", "--max-slowdown", "1000%"}
	e2e.Run(t, 3, append(compare, "--call", failing, e2e.Server(t), e2e.Server(t))...).Shows("the call to echo failed")
	e2e.Run(t, 3, "session", "--runs", "1", "--call", failing, "--max-session-tokens", "1000", e2e.Server(t))
	e2e.Run(t, 3, "tokens", "--call", "count", "--call", failing, "--max-result-tokens", "1000", e2e.Server(t))
	e2e.Run(t, 1, "load", "--duration", "50ms", "--call", "count", "--call", "count", "--call", failing, e2e.Server(t)).
		Shows("every call to echo failed")

	const expecting = "targets: [{command: %q, calls: [{tool: echo, arguments: {text: no%s}, expect: {isError: true}}]}]"
	file := e2e.SuiteFile(t, expecting, e2e.Server(t), ", fail: true")
	e2e.Run(t, 0, append(compare, file, file)...)
	e2e.Run(t, 1, "suite", "--runs", "1", "--measure", "calls", e2e.SuiteFile(t, expecting, e2e.Server(t), "")).
		Shows("echo was expected to return")
}

func TestAGateThatCouldNotFailDoesNotPass(t *testing.T) {
	base := e2e.SavedRun(t, "bench", "--runs", "1", e2e.Server(t))
	e2e.Run(t, 3, "compare", "--measure", "startup", "--runs", "1", base, e2e.Server(t, "delay=100")).Shows("--gate-saved")
	e2e.Run(t, 3, "compare", "--gate-saved", "--runs", "7", base, e2e.Server(t, "delay=100")).
		Shows("cannot show a significant change")
	e2e.Run(t, 3, "compare", "--runs", "1", "--call", "count", "--duration", "20ms", base, e2e.Server(t)).Shows("base has no value")
	e2e.Run(t, 3, "compare", "--runs", "7", e2e.Server(t), e2e.Listening(t)).
		Shows("one side is a command and the other is a running server")
	e2e.Run(t, 3, "check", "--checks", "origin-checked", e2e.Server(t)).Shows("Every check was skipped")
	protected := e2e.Listening(t, "auth")
	e2e.Run(t, 0, "check", protected).Shows("Passed: authorization checks only")
	e2e.Run(t, 3, "check", "--checks", "ping", protected).Shows("Every check was skipped")
}

func TestMergedShardsGetTheVerdictOfAnUnshardedRun(t *testing.T) {
	file := e2e.SuiteFile(t, "{measure: [tools], budgets: {tokens: 200}, targets: [{command: %q}, {command: %q}]}", e2e.Server(t),
		e2e.Server(t, "many=9"))
	small, large := e2e.SavedRun(t, "suite", file, "--shard", "1/2"), t.TempDir()
	e2e.Run(t, 1, "suite", file, "--shard", "2/2", "--out", large)
	e2e.Run(t, 1, "report", small, filepath.Join(large, "run.json"))
	e2e.Run(t, 0, "report", e2e.SavedRun(t, "tokens", e2e.Server(t)))
}

func TestAScriptThatOnlyStartsAGlobalProgramDoesNotPass(t *testing.T) {
	testenv.Slow(t)
	testenv.Need(t, "git", "node", "npm")
	global := e2e.Server(t)
	root := e2e.Repository(t, map[string]string{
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
		e2e.Run(t, 3, append(compare, target)...).Shows("only starts a program from outside the checkout")
	}
	e2e.Run(t, 0, append(compare, "node helped.js")...)
	testenv.Write(t, root, "exec.sh", "exec "+e2e.Server(t, e2e.Longer))
	e2e.Run(t, 1, append(compare, "sh exec.sh")...)
}

func TestMemorySharedWithinAProcessTreeCountsOnce(t *testing.T) {
	testenv.Slow(t)
	testenv.Need(t, "node")
	if runtime.GOOS != "linux" {
		t.Skip("only Linux reports which pages are shared")
	}
	script := testenv.Write(t, t.TempDir(), "server.js", testenv.NodeServer+`
if (process.send) process.on("message", () => {}).send("up");
else Promise.all(Array.from({length: process.argv[2]}, () => new Promise((up) =>
  require("child_process").fork(__filename).on("message", up)))).then(() => serve(), process.stdin.on("end", process.exit));`)
	run := e2e.Measured(t, 0, "bench", "--runs", "1", "node "+script+" 0", "node "+script+" 3")
	alone, withWorkers := run.Targets[0].Memory.MedianBytes, run.Targets[1].Memory.MedianBytes
	if withWorkers < alone*11/10 || withWorkers > alone*5/2 {
		t.Errorf("%d bytes alone, and %d with three workers", alone, withWorkers)
	}
}

func TestMemoryMeasuredByAnOlderMethodIsNotCompared(t *testing.T) {
	earlier := filepath.Join(testenv.Root, e2e.Released, "suite-run-2.json")
	compare := []string{"compare", "--runs", "7", "--name", "workers", "--max-slowdown", "10000%", earlier, e2e.Server(t)}
	e2e.Run(t, 0, compare...).Shows("could not compare memory: the figure for base counts shared pages once per process")
	e2e.Run(t, 3, append(compare, "--gate-saved")...)
	e2e.Run(t, 0, "report", earlier, "--table", "memory").Shows("upper bound")
}

func TestTheSessionCostNotesThatImagesAreNotCounted(t *testing.T) {
	withImage := e2e.Fronted(t, e2e.On("tools/call", func(v *e2e.Visit) {
		v.Reply(`"result":{"content":[{"type":"image","mimeType":"image/png","data":"` + strings.Repeat("AAAA", 1000) + `"}]}`)
	}))
	e2e.Run(t, 0, "session", "--runs", "1", "--call", "count", "--price", "3", "--table", "session-cost", withImage).
		Shows("exclude 3.00 kB of images, audio or blobs in the results")
}
