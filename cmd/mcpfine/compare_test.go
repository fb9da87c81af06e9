package main

import (
	"encoding/xml"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"golang.org/x/perf/benchfmt"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

const longer = "describe=Return the text that was given, exactly as it was given, with nothing added and nothing taken away."

func TestASlowerHeadFailsAtTheFirstLook(t *testing.T) {
	testenv.Slow(t)
	run := measured(t, 1, "compare", server(t), server(t, "delay=80"))
	if change := run.Gate.Comparisons[0].Changes[0]; change.Metric != "startup_ms" || change.Verdict != "regression" ||
		change.IntervalPercent[0] <= 0 {
		t.Errorf("%+v", change)
	}
}

func TestEveryFormatOfAFailedGate(t *testing.T) {
	dir := t.TempDir()
	cli(t, 1, "compare", "--runs", "7", "--max-slowdown", "1000%", "--out", dir, server(t, "many=1"), server(t, longer, "many=2")).shows(
		"Fail: a limit is exceeded", "echo changed +1", "description +1", "tool_00001 added")
	markdown := cli(t, 0, "report", filepath.Join(dir, "run.json"), "--format", "markdown").stdout
	if !strings.HasPrefix(markdown, "## Fail") || strings.Index(markdown, "<details>") < strings.Index(markdown, "| echo |") {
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

func savedRun(t *testing.T, args ...string) string {
	t.Helper()
	dir := t.TempDir()
	cli(t, 0, append(args, "--out", dir)...)
	return filepath.Join(dir, "run.json")
}

func TestSavedTimingsAreAdvisory(t *testing.T) {
	testenv.Slow(t)
	base := savedRun(t, "bench", "--runs", "10", server(t))
	cli(t, 0, "compare", "--runs", "10", base, server(t, "delay=150")).shows("regression (advisory)")
	cli(t, 1, "compare", "--runs", "10", "--gate-saved", base, server(t, "delay=150"))
}

func TestACrashOrAVanishedTargetIsNoSaving(t *testing.T) {
	cli(t, 3, "compare", server(t), server(t, "crash")).shows("head failed at initialize")
	cli(t, 3, "compare", "--runs", "7", server(t), server(t, "no-tools")).shows("head lists no tools")
	cli(t, 3, "compare", "--runs", "7", server(t), server(t, "crash-every=4", "log="+filepath.Join(t.TempDir(), "log"))).
		shows("head failed in")
	both := savedRun(t, "tokens", "--name", "a", "--name", "b", server(t), server(t))
	one := savedRun(t, "tokens", "--name", "a", server(t))
	cli(t, 3, "compare", both, one).shows("b: it was measured in base and is missing")
	cli(t, 0, "compare", one, both).shows("b is new")
}

func TestBudgets(t *testing.T) {
	cli(t, 0, "tokens", "--max-tokens", "1000", server(t)).shows("Pass: every budget is met")
	cli(t, 1, "tokens", "--max-tool-tokens", "40", server(t)).shows("against a budget of 40 (add, echo)")
	cli(t, 1, "suite", suiteFile(t, "runs: 1\nbudgets: {startup: 1h, tokens: 1000}\ntargets: [{command: %q, budgets: {startup: 10ms}}]",
		server(t, "delay=20"))).
		shows("against a budget of 10.0 ms")
	cli(t, 3, "bench", "--runs", "1", "--max-memory", "1GB", listening(t)).shows("memory was not measured")
	cli(t, 2, "compare", "--max-slowdown", "0.05", "a", "b").shows("write it with its sign")
}

func TestShardsKeepGroupsTogetherAndMerge(t *testing.T) {
	file := suiteFile(t, `
runs: 1
targets:
- {name: a, group: g, command: %[1]q}
- {name: b, command: %[1]q}
- {name: c, group: g, command: %[1]q}`, server(t))
	first, second := savedRun(t, "suite", file, "--shard", "1/2"), savedRun(t, "suite", file, "--shard", "2/2")
	cli(t, 3, "report", first).shows("lacks shard 2 of 2")
	cli(t, 2, "report", first, first).shows("given twice")
	merged, names := measured(t, 0, "report", first, second), ""
	for _, target := range merged.Targets {
		names += fmt.Sprint(target.Name, target.Part)
	}
	if names != "a1c1b2" || len(merged.MissingShards()) > 0 {
		t.Error(names, merged.MissingShards())
	}
}

func shell(t *testing.T, script string) string {
	t.Helper()
	command := exec.Command("sh", "-ec", script)
	command.Env = append(os.Environ(), "GIT_AUTHOR_NAME=t", "GIT_AUTHOR_EMAIL=t@invalid", "GIT_COMMITTER_NAME=t",
		"GIT_COMMITTER_EMAIL=t@invalid")
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return string(output)
}

// scratchRepository has two commits, the second of which lengthens a description.
func scratchRepository(t *testing.T) {
	t.Helper()
	testenv.Need(t, "git")
	short, long, dir := server(t), server(t, longer), t.TempDir()
	t.Chdir(dir)
	testenv.Write(t, dir, "source", "exec "+short)
	shell(t, "git init -q && git add . && git commit -qm one")
	testenv.Write(t, dir, "source", "exec "+long)
	shell(t, "git commit -qam two && touch untracked")
}

func TestBaseRefNamesTheToolAndLeavesTheCheckoutAlone(t *testing.T) {
	scratchRepository(t)
	const state = "git status --porcelain --ignored --branch; git worktree list; git stash list; ls"
	before := shell(t, state)
	compare := []string{"compare", "--measure", "tools", "--build", "cp source built", "sh built", "--base-ref"}
	cli(t, 1, append(compare, "HEAD~1")...).shows("echo changed +1", "description +1")
	cli(t, 0, append(compare, "HEAD", "--build", "cp source built && echo \"# $$\" >>built")...)
	cli(t, 2, append(compare, "absent")...).shows("git knows no commit")
	cli(t, 3, "compare", "--base-ref", "HEAD", "--build", "echo broken >&2; exit 7", "x").shows("exit status 7", "| broken")
	if after := shell(t, state); after != before {
		t.Errorf("the checkout went from\n%s to\n%s", before, after)
	}
}

type step struct {
	Run, If, Uses string
	Env           map[string]string
}

// actionStep finds the step of the Action that holds the text.
func actionStep(t *testing.T, text string) step {
	t.Helper()
	var action struct{ Runs struct{ Steps []step } }
	testenv.Check(t, yaml.Unmarshal([]byte(testenv.Read(t, testenv.Root, "action.yml")), &action))
	return action.Runs.Steps[slices.IndexFunc(action.Runs.Steps, func(s step) bool { return strings.Contains(s.Run+s.Uses, text) })]
}

func TestTheActionInstallsGoOnlyWhereItIsMissing(t *testing.T) {
	testenv.Need(t, "bash", "go")
	for path, want := range map[string]string{t.TempDir(): "missing=true\n", os.Getenv("PATH"): ""} {
		output := testenv.Write(t, t.TempDir(), "output", "")
		command := exec.Command("bash", "-eo", "pipefail", "-c", actionStep(t, "missing=").Run)
		command.Env = append(os.Environ(), "PATH="+path, "GITHUB_OUTPUT="+output)
		testenv.Check(t, command.Run())
		if got := testenv.Read(t, output); got != want || actionStep(t, "setup-go").If != "steps.go.outputs.missing" {
			t.Errorf("%q, want %q", got, want)
		}
	}
}

func TestTheActionsScriptTakesItsInputsAsData(t *testing.T) {
	testenv.Slow(t)
	scratchRepository(t)
	temporary, script := t.TempDir(), actionStep(t, "MCPFINE_TARGET").Run
	command := exec.Command("bash", "-eo", "pipefail", "-c", script)
	command.Env = append(os.Environ(), "GITHUB_ACTION_PATH="+testenv.Root, "RUNNER_TEMP="+temporary,
		"GITHUB_STEP_SUMMARY="+temporary+"/summary",
		"MCPFINE_TARGET=sh source", "MCPFINE_BASE_REF=HEAD~1", "MCPFINE_ARGS=--measure=tools\n--name=$(touch ran)\n",
		"MCPFINE_OUT="+temporary)
	output, _ := command.CombinedOutput()
	if _, err := os.Stat("ran"); err == nil || strings.Contains(script, "${{") || command.ProcessState.ExitCode() != 1 ||
		!strings.HasPrefix(testenv.Read(t, temporary, "summary"), "## Fail") {
		t.Errorf("%s", output)
	}
}

func TestBaseRefMovesEveryPathIntoTheCheckout(t *testing.T) {
	scratchRepository(t)
	root, _ := os.Getwd()
	link := filepath.Join(t.TempDir(), "link")
	testenv.Check(t, os.Symlink(root, link))
	t.Chdir(link)
	testenv.Write(t, root, "s.yaml", fmt.Sprintf("targets: [{command: sh, args: [%s/source]}]", root))
	for _, target := range []string{"sh source", "sh " + link + "/source", "s.yaml", "sh -c 'cd " + root + " && exec sh source'"} {
		cli(t, 1, "compare", "--measure", "tools", "--base-ref", "HEAD~1", target).shows("description +1")
	}
	cli(t, 2, "compare", "--base-ref", "HEAD", suiteFile(t, "targets: [{command: x}]")).shows("outside the repository")
}

func TestSuitesAreComparedTargetByTarget(t *testing.T) {
	const two = "measure: [tools]\ntargets: [{name: a, command: %q}, {name: b, command: %q}]"
	base := suiteFile(t, two, server(t), server(t, "many=9"))
	cli(t, 0, "compare", base, base)
	cli(t, 1, "compare", base, suiteFile(t, two, server(t, "many=1"), server(t, "many=9"))).shows("a: tokens went from")
	cli(t, 0, "compare", savedRun(t, "suite", base), server(t, "many=9"), "--name", "b")
	cli(t, 2, "suite", base, "--measure", "check").shows("nothing to measure")
}

func TestCallsThatGetSlowerOrFailMoreFailTheGate(t *testing.T) {
	testenv.Slow(t)
	const file = "{measure: [load], load: {duration: 1s, calls: [{tool: count}]}, targets: [{name: s, command: %q}]}"
	base := suiteFile(t, file, server(t, "call-delay=5"))
	cli(t, 1, "compare", base, suiteFile(t, file, server(t, "call-delay=15"))).shows("p50 latency went from", "throughput went from")
	cli(t, 1, "compare", base, suiteFile(t, file, server(t, "call-delay=5", "fail-every=3"))).shows("error rate went from 0.0% to 3")
	cli(t, 1, "compare", "--call=count", "--measure=load", "--duration=1s", server(t), server(t, "fail-every=3")).shows("error rate went")
	cli(t, 3, "compare", base, suiteFile(t, strings.Replace(file, "duration: 1s", "duration: 1s, concurrency: 2", 1), server(t))).
		shows("another concurrency or rate")
}
