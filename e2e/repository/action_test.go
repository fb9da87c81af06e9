package repository

import (
	"cmp"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

type step struct {
	Run, If, Uses string
	Env           map[string]string
}

// actionStep returns the step of the Action that contains the text.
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
	e2e.ScratchRepository(t)
	temporary, script := t.TempDir(), actionStep(t, "MCPFINE_TARGET").Run
	command := exec.Command("bash", "-eo", "pipefail", "-c", script)
	command.Env = append(os.Environ(), "GITHUB_ACTION_PATH="+testenv.Root, "RUNNER_TEMP="+temporary,
		"GITHUB_STEP_SUMMARY="+temporary+"/summary",
		"MCPFINE_TARGET=sh source", "MCPFINE_BASE_REF=HEAD~1", "MCPFINE_ARGS=--measure=tools\n--name=$(touch ran)\n",
		"MCPFINE_OUT="+temporary)
	output, _ := command.CombinedOutput()
	if _, err := os.Stat("ran"); err == nil || strings.Contains(script, "${{") || command.ProcessState.ExitCode() != 1 ||
		!strings.HasPrefix(testenv.Read(t, temporary, "summary"), "## Failed: ") {
		t.Errorf("%s", output)
	}
}

func TestTheActionComparesAMergeCommitWithTheBranchItMergesInto(t *testing.T) {
	testenv.Slow(t)
	divergedBranch(t)
	hashes := strings.Fields(e2e.Shell(t, "git rev-parse main~1 topic && git checkout -q --detach main && git merge -q --no-edit topic"))
	output := runAction(t, map[string]string{
		"inputs.target": "sh serve", "inputs.args": "--measure=tools\n--max-token-growth=20%",
		"github.event.pull_request.base.sha": hashes[0], "github.event.pull_request.head.sha": hashes[1],
	})
	if !strings.Contains(output, "## Passed: ") || !strings.Contains(output, "| tools | 12 | 12 |") {
		t.Error(output)
	}
}

// Under pull_request_target, the default checkout is the base branch.
func TestTheActionDoesNotCompareTheBaseBranchWithItself(t *testing.T) {
	testenv.Slow(t)
	divergedBranch(t)
	hashes := strings.Fields(e2e.Shell(t, "git rev-parse main topic && git checkout -q --detach main"))
	output := runAction(t, map[string]string{
		"inputs.target": "sh serve", "inputs.args": "--measure=tools",
		"github.event.pull_request.base.sha": hashes[0], "github.event.pull_request.head.sha": hashes[1],
	})
	if strings.Contains(output, "Pass") || !strings.Contains(output, "## Not measured: the pull request is not checked out") {
		t.Error(output)
	}
}

func TestNoRecipeLeavesTheTokenInTheCheckout(t *testing.T) {
	manual := testenv.Read(t, testenv.Root, "docs", "ci.md")
	testenv.Equal(t, strings.Count(manual, "  persist-credentials: false"), strings.Count(manual, "actions/checkout@"))
}

// runAction runs the Action's compare step with the given values for its expressions, and returns the step's output and summary.
func runAction(t *testing.T, values map[string]string) string {
	t.Helper()
	var action struct {
		Inputs map[string]struct{ Default string }
	}
	testenv.Check(t, yaml.Unmarshal([]byte(testenv.Read(t, testenv.Root, "action.yml")), &action))
	temporary, compareStep := t.TempDir(), actionStep(t, "MCPFINE_TARGET")
	values["runner.temp"] = temporary
	fill := func(text string) string {
		return regexp.MustCompile(`\$\{\{ \S+ \}\}`).ReplaceAllStringFunc(text, func(braced string) string {
			return values[strings.Trim(braced, "${} ")]
		})
	}
	for name, input := range action.Inputs {
		values["inputs."+name] = cmp.Or(values["inputs."+name], fill(input.Default))
	}
	command := exec.Command("bash", "-eo", "pipefail", "-c", compareStep.Run)
	command.Env = append(os.Environ(), "GITHUB_ACTION_PATH="+testenv.Root, "RUNNER_TEMP="+temporary,
		"GITHUB_STEP_SUMMARY="+temporary+"/summary")
	for name, text := range compareStep.Env {
		command.Env = append(command.Env, name+"="+fill(text))
	}
	output, _ := command.CombinedOutput()
	return string(output) + testenv.Read(t, temporary, "summary")
}
