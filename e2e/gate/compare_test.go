package gate

import (
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/perf/benchfmt"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestASlowerHeadFailsAtTheFirstLook(t *testing.T) {
	testenv.Slow(t)
	run := e2e.Measured(t, 1, "compare", e2e.Server(t), e2e.Server(t, "delay=80"))
	if change := run.Gate.Comparisons[0].Changes[0]; change.Metric != "startup_ms" || change.Verdict != "regression" ||
		change.IntervalPercent[0] <= 0 {
		t.Errorf("%+v", change)
	}
}

func TestEveryFormatOfAFailedGate(t *testing.T) {
	dir := t.TempDir()
	e2e.Run(t, 1, "compare", "--runs", "7", "--max-slowdown", "1000%", "--out", dir, e2e.Server(t, "many=1"),
		e2e.Server(t, e2e.Longer, "many=2")).Shows(
		"Failed: tokens (full JSON) increased by 28% (threshold 5%)", "echo changed +1", "description +1", "tool_00001 added")
	markdown := e2e.Run(t, 0, "report", filepath.Join(dir, "run.json"), "--format", "markdown").Stdout
	if !strings.HasPrefix(markdown, "## Failed: ") || strings.Index(markdown, "<details>") < strings.Index(markdown, "| echo |") {
		t.Error(markdown)
	}
	var junit struct {
		Failures []struct{} `xml:"testsuite>testcase>failure"`
	}
	if err := xml.Unmarshal([]byte(testenv.Read(t, dir, "junit.xml")), &junit); err != nil || len(junit.Failures) != 2 {
		t.Errorf("%v %v", junit, err)
	}
	samples := map[string]int{}
	for reader := benchfmt.NewReader(strings.NewReader(testenv.Read(t, dir, "benchstat.txt")), ""); reader.Scan(); {
		if result, ok := reader.Result().(*benchfmt.Result); ok && string(result.Name.Base()) == "Startup" {
			samples[result.GetConfig("side")]++
		}
	}
	if fmt.Sprint(samples) != "map[base:7 head:7]" {
		t.Error(samples)
	}
}

func TestSavedTimingsAreAdvisory(t *testing.T) {
	testenv.Slow(t)
	base := e2e.SavedRun(t, "bench", "--runs", "10", e2e.Server(t))
	e2e.Run(t, 0, "compare", "--runs", "10", base, e2e.Server(t, "delay=150")).Shows("regression (advisory)")
	e2e.Run(t, 1, "compare", "--runs", "10", "--gate-saved", base, e2e.Server(t, "delay=150"))
}

func TestACrashOrAMissingTargetIsNotAnImprovement(t *testing.T) {
	e2e.Run(t, 3, "compare", e2e.Server(t), e2e.Server(t, "crash")).Shows("head failed at initialize")
	e2e.Run(t, 3, "compare", "--runs", "7", e2e.Server(t), e2e.Server(t, "no-tools")).Shows("head lists no tools")
	e2e.Run(t, 3, "compare", "--runs", "7", e2e.Server(t), e2e.Server(t, "crash-every=4", "log="+filepath.Join(t.TempDir(), "log"))).
		Shows("head failed in")
	both := e2e.SavedRun(t, "tokens", "--name", "a", "--name", "b", e2e.Server(t), e2e.Server(t))
	one := e2e.SavedRun(t, "tokens", "--name", "a", e2e.Server(t))
	e2e.Run(t, 3, "compare", both, one).Shows("b: the target was measured in base, but is missing")
	e2e.Run(t, 0, "compare", one, both).Shows("b is new")
}

func TestCompareStopsEarlyIfHeadCannotStart(t *testing.T) {
	run := e2e.Measured(t, 3, "compare", "--measure", "startup", e2e.Server(t), e2e.Server(t, "crash"))
	testenv.Equal(t, run.Verdict.Headline, "Not measured: head failed at the initialize step")
	testenv.Equal(t, len(run.Targets[0].Startup.SamplesMS), 3)
}

func TestBudgets(t *testing.T) {
	e2e.Run(t, 0, "tokens", "--max-tokens", "1000", e2e.Server(t)).Shows("Passed: within budget for tokens (full JSON)")
	e2e.Run(t, 1, "tokens", "--max-tool-tokens", "40", e2e.Server(t)).Shows("against a budget of 40 (add, echo)")
	e2e.Run(t, 1, "suite", e2e.SuiteFile(t,
		"runs: 1\nbudgets: {startup: 1h, tokens: 1000}\ntargets: [{command: %q, budgets: {startup: 10ms}}]",
		e2e.Server(t, "delay=20"))).
		Shows("against a budget of 10.0 ms")
	e2e.Run(t, 3, "bench", "--runs", "1", "--max-memory", "1GB", e2e.Listening(t)).Shows("memory could not be measured")
	e2e.Run(t, 2, "compare", "--max-slowdown", "0.05", "a", "b").Shows("use a number with a percent sign")
}

func TestShardsKeepGroupsTogetherAndMerge(t *testing.T) {
	file := e2e.SuiteFile(t, `
runs: 1
targets:
- {name: a, group: g, command: %[1]q}
- {name: b, command: %[1]q}
- {name: c, group: g, command: %[1]q}`, e2e.Server(t))
	first, second := e2e.SavedRun(t, "suite", file, "--shard", "1/2"), e2e.SavedRun(t, "suite", file, "--shard", "2/2")
	e2e.Run(t, 3, "report", first).Shows("Missing: shard 2 of 2")
	e2e.Run(t, 2, "report", first, first).Shows("given twice")
	merged, names := e2e.Measured(t, 0, "report", first, second), ""
	for _, target := range merged.Targets {
		names += fmt.Sprint(target.Name, target.Part)
	}
	if names != "a1c1b2" || len(merged.MissingShards()) > 0 {
		t.Error(names, merged.MissingShards())
	}
}

func TestBaseRefNamesTheToolAndLeavesTheCheckoutAlone(t *testing.T) {
	e2e.ScratchRepository(t)
	const state = "git status --porcelain --ignored --branch; git worktree list; git stash list; ls"
	before := e2e.Shell(t, state)
	compare := []string{"compare", "--measure", "tools", "--build", "cp source built", "sh built", "--base-ref"}
	e2e.Run(t, 1, append(compare, "HEAD~1")...).Shows("echo changed +1", "description +1")
	e2e.Run(t, 0, append(compare, "HEAD", "--build", "cp source built && echo \"# $$\" >>built")...)
	e2e.Run(t, 2, append(compare, "absent")...).Shows("git cannot find commit")
	e2e.Run(t, 3, "compare", "--base-ref", "HEAD", "--build", "echo broken >&2; exit 7", "x").Shows("exit status 7", "broken")
	if after := e2e.Shell(t, state); after != before {
		t.Errorf("the checkout went from\n%s to\n%s", before, after)
	}
}

func TestBaseRefRedirectsCheckoutPathsToEachSidesTree(t *testing.T) {
	e2e.ScratchRepository(t)
	root, _ := os.Getwd()
	link := filepath.Join(t.TempDir(), "link")
	testenv.Check(t, os.Symlink(root, link))
	t.Chdir(link)
	testenv.Write(t, root, "s.yaml", fmt.Sprintf("targets: [{command: sh, args: [%s/source]}]", root))
	for _, target := range []string{"sh source", "sh " + link + "/source", "s.yaml", "sh -c 'cd " + root + " && exec sh source'"} {
		e2e.Run(t, 1, "compare", "--measure", "tools", "--base-ref", "HEAD~1", target).Shows("description +1")
	}
	e2e.Run(t, 2, "compare", "--base-ref", "HEAD", e2e.SuiteFile(t, "targets: [{command: x}]")).Shows("outside the repository")
}

func TestSuitesAreComparedTargetByTarget(t *testing.T) {
	const two = "measure: [tools]\ntargets: [{name: a, command: %q}, {name: b, command: %q}]"
	base := e2e.SuiteFile(t, two, e2e.Server(t), e2e.Server(t, "many=9"))
	e2e.Run(t, 0, "compare", base, base)
	grown := e2e.SuiteFile(t, two, e2e.Server(t, "many=1"), e2e.Server(t, "many=9"))
	e2e.Run(t, 1, "compare", base, grown).Shows("a: tokens (full JSON) went from")
	e2e.Run(t, 0, "compare", e2e.SavedRun(t, "suite", base), e2e.Server(t, "many=9"), "--name", "b")
	e2e.Run(t, 2, "suite", base, "--measure", "check").Shows("nothing to measure")
}

func TestCallsThatGetSlowerOrFailMoreFailTheGate(t *testing.T) {
	testenv.Slow(t)
	const file = "{measure: [load], load: {duration: 1s, calls: [{tool: count}]}, targets: [{name: s, command: %q}]}"
	base := e2e.SuiteFile(t, file, e2e.Server(t, "call-delay=5"))
	e2e.Run(t, 1, "compare", base, e2e.SuiteFile(t, file, e2e.Server(t, "call-delay=15"))).Shows("p50 latency went from",
		"throughput went from")
	e2e.Run(t, 1, "compare", base,
		e2e.SuiteFile(t, file, e2e.Server(t, "call-delay=5", "fail-every=3"))).Shows("error rate went from 0.0% to 3")
	e2e.Run(t, 1, "compare", "--call=count", "--measure=load", "--duration=1s", e2e.Server(t),
		e2e.Server(t, "fail-every=3")).Shows("error rate went")
	e2e.Run(t, 3, "compare", base,
		e2e.SuiteFile(t, strings.Replace(file, "duration: 1s", "duration: 1s, concurrency: 2", 1), e2e.Server(t))).
		Shows("a different concurrency or rate")
}
