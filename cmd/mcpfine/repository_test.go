package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/launcher"
)

// repository has the files in one commit on main, and is the test's working directory.
func repository(t *testing.T, files map[string]string) (root string) {
	t.Helper()
	testenv.Need(t, "git")
	root = t.TempDir()
	for name, content := range files {
		testenv.Write(t, root, name, content)
	}
	t.Chdir(root)
	shell(t, "git init -q -b main && git add . && git commit -qm one")
	return root
}

// twoCommits lengthens a description in the second.
func twoCommits(t *testing.T) (root string) {
	t.Helper()
	root = repository(t, map[string]string{"serve": "exec " + server(t), "notes": "one"})
	testenv.Write(t, root, "serve", "exec "+server(t, longer))
	shell(t, "git commit -qam two")
	return root
}

// gitState is all that a hook must leave alone, the bytes of the index too.
const gitState = `git rev-parse HEAD --symbolic-full-name HEAD; git for-each-ref; git worktree list; git config --local --list
cksum <"$(git rev-parse --git-path index)"; find . -name .git -prune -o -type f -exec cksum {} + | sort`

func TestHooksLeaveTheRepositoryAsItWas(t *testing.T) {
	testenv.Slow(t)
	for _, place := range []string{"checkout", "linked worktree"} {
		t.Run(place, func(t *testing.T) {
			root, notes := twoCommits(t), t.TempDir()
			// The build does what husky's does, and notes any variable that names the user's repository.
			build := "git config core.hooksPath elsewhere; git add -A; git describe --always; env | grep -E '^GIT_(DIR|INDEX_FILE)=' >>" +
				notes + "/leaked; true"
			testenv.Write(t, notes, "state", gitState)
			hook := fmt.Sprintf(`#!/bin/sh -e
sh %[1]s/state >%[1]s/before
%[2]s compare --measure tools --build %[3]s --base-ref HEAD 'sh serve'
%[2]s history --measure tools --build %[3]s --commits HEAD~1.. 'sh serve'
sh %[1]s/state | diff %[1]s/before -
echo ran >>%[1]s/ran
`, notes, testenv.Binary(t, "cmd/mcpfine"), launcher.Join([]string{build}))
			for _, name := range []string{"pre-commit", "pre-push"} {
				testenv.Check(t, os.Chmod(testenv.Write(t, root, ".git/hooks/"+name, hook), 0o755))
			}
			shell(t, "git init -q --bare "+notes+"/remote")
			if place != "checkout" {
				shell(t, "git worktree add -q -b topic "+notes+"/linked")
				t.Chdir(notes + "/linked")
			}
			shell(t, "echo '# a' >>serve && git commit -qam three && echo '# b' >>serve && git add serve && git commit -qm four")
			shell(t, "git push -q "+notes+"/remote HEAD")
			got := shell(t, "git log -2 --format=%s --name-only; git status --short; git symbolic-ref -q HEAD >/dev/null; "+
				"cat "+notes+"/leaked")
			if strings.Join(strings.Fields(got), " ") != "four serve three serve" || testenv.Read(t, notes, "ran") != "ran\nran\nran\n" {
				t.Error(got)
			}
		})
	}
}

func TestNoTreeOutlivesItsRun(t *testing.T) {
	testenv.Slow(t)
	root, program := twoCommits(t), testenv.Binary(t, "cmd/mcpfine")
	shell(t, "echo tmp >.git/info/exclude; mkdir tmp")
	for _, line := range []string{
		"TMPDIR=$PWD/tmp " + program + " history --measure tools --build 'sleep 0.2' --commits HEAD~1.. 'sh serve' 2>&1 | head -1",
		"TMPDIR=tmp " + program + " compare --measure tools --base-ref HEAD~1 'sh serve' | grep 'echo was changed'",
		"export TMPDIR=$PWD/tmp; " + program + " compare --build 'kill -9 $PPID' --base-ref HEAD x || " + program +
			" compare --base-ref HEAD x || true",
	} {
		shell(t, line)
		left, _ := os.ReadDir(filepath.Join(root, "tmp"))
		if trees := shell(t, "git worktree list"); len(left) > 0 || strings.Count(trees, "\n") != 1 {
			t.Fatalf("%s left %v and %s", line, left, trees)
		}
	}
}

func TestACommitsHashMayBeASecret(t *testing.T) {
	twoCommits(t)
	hash := strings.TrimSpace(shell(t, "git rev-parse HEAD"))
	cli(t, 0, "history", "--measure", "tools", "--commits", "HEAD~1..", "--env", "SHA="+hash, "sh serve").shows("stepped at 1 of 2")
}

// divergedBranch has a branch that adds one tool, checked out, and a main that has since added nine.
func divergedBranch(t *testing.T) {
	t.Helper()
	root := repository(t, map[string]string{"serve": "exec " + server(t) + " $(cat main branch)", "main": "", "branch": ""})
	shell(t, "git branch topic && echo many=9 >main && git commit -qam grow && git checkout -q topic")
	testenv.Write(t, root, "serve", "exec "+server(t, longer)+" $(cat main branch)")
	shell(t, "git commit -qam longer")
}

func TestTheBaseIsTheMergeBase(t *testing.T) {
	divergedBranch(t)
	compare := []string{"compare", "--measure", "tools", "--base-ref", "main", "sh serve"}
	cli(t, 1, compare...).shows("the merge base with main", "tools 3 3")
	shell(t, "git merge -q --no-commit main")
	cli(t, 0, append(compare, "--max-token-growth", "20%")...).shows("tools 12 12")
}

func TestTheActionComparesWithWhatWasMergedInto(t *testing.T) {
	testenv.Slow(t)
	divergedBranch(t)
	hashes := strings.Fields(shell(t, "git rev-parse main~1 topic && git checkout -q --detach main && git merge -q --no-edit topic"))
	output := runAction(t, map[string]string{
		"inputs.target": "sh serve", "inputs.args": "--measure=tools\n--max-token-growth=20%",
		"github.event.pull_request.base.sha": hashes[0], "github.event.pull_request.head.sha": hashes[1],
	})
	if !strings.Contains(output, "## Pass") || !strings.Contains(output, "| tools | 12 | 12 |") {
		t.Error(output)
	}
}

// runAction plays the Action's comparing step, with the given values for its expressions, and gives its output and summary.
func runAction(t *testing.T, values map[string]string) string {
	t.Helper()
	var action struct {
		Inputs map[string]struct{ Default string }
	}
	testenv.Check(t, yaml.Unmarshal([]byte(testenv.Read(t, testenv.Root, "action.yml")), &action))
	temporary, comparing := t.TempDir(), actionStep(t, "MCPFINE_TARGET")
	values["runner.temp"] = temporary
	fill := func(text string) string {
		return regexp.MustCompile(`\$\{\{ \S+ \}\}`).ReplaceAllStringFunc(text, func(braced string) string {
			return values[strings.Trim(braced, "${} ")]
		})
	}
	for name, input := range action.Inputs {
		values["inputs."+name] = cmp.Or(values["inputs."+name], fill(input.Default))
	}
	command := exec.Command("bash", "-eo", "pipefail", "-c", comparing.Run)
	command.Env = append(os.Environ(), "GITHUB_ACTION_PATH="+testenv.Root, "RUNNER_TEMP="+temporary,
		"GITHUB_STEP_SUMMARY="+temporary+"/summary")
	for name, text := range comparing.Env {
		command.Env = append(command.Env, name+"="+fill(text))
	}
	output, _ := command.CombinedOutput()
	return string(output) + testenv.Read(t, temporary, "summary")
}

func TestPartialAndShallowClones(t *testing.T) {
	testenv.Slow(t)
	root, clones := twoCommits(t), t.TempDir()
	shell(t, "git config uploadpack.allowFilter true && git commit -qm three --allow-empty && git checkout -q --detach && "+
		"git commit -qm four --allow-empty && git update-ref refs/pull/1 HEAD && git checkout -q main")
	history := []string{"history", "--measure", "tools", "sh serve", "--commits"}
	t.Chdir(clones)
	shell(t, "git clone -q --filter=blob:none file://"+root+" partial && git clone -q --filter=blob:none file://"+root+" offline && "+
		"git -C offline remote set-url origin file:///absent && git clone -q --depth 1 file://"+root+" shallow && "+
		"git -C shallow fetch -q --depth 4 origin refs/pull/1 && git -C shallow checkout -q FETCH_HEAD && "+
		"git -C shallow fetch -q --depth 3 origin refs/pull/1")
	t.Chdir(filepath.Join(clones, "partial"))
	cli(t, 0, append(history, "HEAD~2..")...).shows("stepped at 1 of 3")
	t.Chdir(filepath.Join(clones, "offline"))
	cli(t, 3, append(history, "HEAD~2..HEAD~1")...).shows("git fetch --refetch")
	t.Chdir(filepath.Join(clones, "shallow"))
	cli(t, 0, append(history, "HEAD~1..")...).shows("No metric stepped in 2 commits")
	cli(t, 2, append(history, "HEAD~3..")...).shows("git fetch --unshallow")
}
