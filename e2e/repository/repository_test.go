package repository

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/launcher"
)

// twoCommits creates a repository whose second commit lengthens a tool description.
func twoCommits(t *testing.T) (root string) {
	t.Helper()
	root = e2e.Repository(t, map[string]string{"serve": "exec " + e2e.Server(t), "notes": "one"})
	testenv.Write(t, root, "serve", "exec "+e2e.Server(t, e2e.Longer))
	e2e.Shell(t, "git commit -qam two")
	return root
}

// gitState is a script that prints everything that a hook must not change, including a checksum of the index.
const gitState = `git rev-parse HEAD --symbolic-full-name HEAD; git for-each-ref; git worktree list; git config --local --list
cksum <"$(git rev-parse --git-path index)"; find . -name .git -prune -o -type f -exec cksum {} + | sort`

func TestHooksLeaveTheRepositoryAsItWas(t *testing.T) {
	testenv.Slow(t)
	for _, place := range []string{"checkout", "linked worktree"} {
		t.Run(place, func(t *testing.T) {
			root, notes := twoCommits(t), t.TempDir()
			// The build changes the git config, as husky does, and logs any variable that points to the user's repository.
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
			e2e.Shell(t, "git init -q --bare "+notes+"/remote")
			if place != "checkout" {
				e2e.Shell(t, "git worktree add -q -b topic "+notes+"/linked")
				t.Chdir(notes + "/linked")
			}
			e2e.Shell(t, "echo '# a' >>serve && git commit -qam three && echo '# b' >>serve && git add serve && git commit -qm four")
			e2e.Shell(t, "git push -q "+notes+"/remote HEAD")
			got := e2e.Shell(t, "git log -2 --format=%s --name-only; git status --short; git symbolic-ref -q HEAD >/dev/null; "+
				"cat "+notes+"/leaked")
			if strings.Join(strings.Fields(got), " ") != "four serve three serve" || testenv.Read(t, notes, "ran") != "ran\nran\nran\n" {
				t.Error(got)
			}
		})
	}
}

func TestTemporaryTreesAreAlwaysRemoved(t *testing.T) {
	testenv.Slow(t)
	root, program := twoCommits(t), testenv.Binary(t, "cmd/mcpfine")
	e2e.Shell(t, "echo tmp >.git/info/exclude; mkdir tmp")
	for _, line := range []string{
		"TMPDIR=$PWD/tmp " + program + " history --measure tools --build 'sleep 0.2' --commits HEAD~1.. 'sh serve' 2>&1 | head -1",
		"TMPDIR=tmp " + program + " compare --measure tools --base-ref HEAD~1 'sh serve' | grep 'echo was changed'",
		"export TMPDIR=$PWD/tmp; " + program + " compare --build 'kill -9 $PPID' --base-ref HEAD x || " + program +
			" compare --base-ref HEAD x || true",
	} {
		e2e.Shell(t, line)
		left, _ := os.ReadDir(filepath.Join(root, "tmp"))
		if trees := e2e.Shell(t, "git worktree list"); len(left) > 0 || strings.Count(trees, "\n") != 1 {
			t.Fatalf("%s left %v and %s", line, left, trees)
		}
	}
}

func TestACommitsHashMayBeASecret(t *testing.T) {
	twoCommits(t)
	hash := strings.TrimSpace(e2e.Shell(t, "git rev-parse HEAD"))
	e2e.Run(t, 0, "history", "--measure", "tools", "--commits", "HEAD~1..", "--env", "SHA="+hash, "sh serve").
		Shows("changed significantly in 1 of 2")
}

// divergedBranch creates a repository and checks out a branch that lengthens a description. Since the branch was created, main has
// added nine tools.
func divergedBranch(t *testing.T) {
	t.Helper()
	root := e2e.Repository(t, map[string]string{"serve": "exec " + e2e.Server(t) + " $(cat main branch)", "main": "", "branch": ""})
	e2e.Shell(t, "git branch topic && echo many=9 >main && git commit -qam grow && git checkout -q topic")
	testenv.Write(t, root, "serve", "exec "+e2e.Server(t, e2e.Longer)+" $(cat main branch)")
	e2e.Shell(t, "git commit -qam longer")
}

func TestTheBaseIsTheMergeBase(t *testing.T) {
	divergedBranch(t)
	compare := []string{"compare", "--measure", "tools", "--base-ref", "main", "sh serve"}
	e2e.Run(t, 1, compare...).Shows("the merge base with main", "tools 3 3")
	e2e.Shell(t, "git merge -q --no-commit main")
	e2e.Run(t, 0, append(compare, "--max-token-growth", "20%")...).Shows("tools 12 12")
}

func TestPartialAndShallowClones(t *testing.T) {
	testenv.Slow(t)
	root, clones := twoCommits(t), t.TempDir()
	e2e.Shell(t, "git config uploadpack.allowFilter true && git commit -qm three --allow-empty && git checkout -q --detach && "+
		"git commit -qm four --allow-empty && git update-ref refs/pull/1 HEAD && git checkout -q main")
	history := []string{"history", "--measure", "tools", "sh serve", "--commits"}
	t.Chdir(clones)
	e2e.Shell(t, "git clone -q --filter=blob:none file://"+root+" partial && git clone -q --filter=blob:none file://"+root+" offline && "+
		"git -C offline remote set-url origin file:///absent && git clone -q --depth 1 file://"+root+" shallow && "+
		"git -C shallow fetch -q --depth 4 origin refs/pull/1 && git -C shallow checkout -q FETCH_HEAD && "+
		"git -C shallow fetch -q --depth 3 origin refs/pull/1")
	t.Chdir(filepath.Join(clones, "partial"))
	e2e.Run(t, 0, append(history, "HEAD~2..")...).Shows("changed significantly in 1 of 3")
	t.Chdir(filepath.Join(clones, "offline"))
	e2e.Run(t, 3, append(history, "HEAD~2..HEAD~1")...).Shows("git fetch --refetch")
	t.Chdir(filepath.Join(clones, "shallow"))
	e2e.Run(t, 0, append(history, "HEAD~1..")...).Shows("None of the comparable metrics changed significantly in 2 commits")
	e2e.Run(t, 2, append(history, "HEAD~3..")...).Shows("git fetch --unshallow")
}
