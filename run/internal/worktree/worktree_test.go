//go:build unix

package worktree

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

func gitIn(t *testing.T, dir string, args ...string) string {
	t.Helper()
	command := exec.Command("git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...)
	command.Dir = dir
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("git %q: %v\n%s", args, err, output)
	}
	return string(output)
}

// enterFolder moves the test to an empty directory, where git sees neither the user's settings nor their repository.
func enterFolder(t *testing.T) string {
	t.Helper()
	testenv.Need(t, "git")
	for _, pair := range os.Environ() {
		// Inside a hook, these variables point git at the hook's repository.
		if name, _, _ := strings.Cut(pair, "="); strings.HasPrefix(name, "GIT_") {
			t.Setenv(name, "") // restores it afterwards
			testenv.Check(t, os.Unsetenv(name))
		}
	}
	dir, err := filepath.EvalSymlinks(t.TempDir())
	testenv.Check(t, err)
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(dir))
	t.Chdir(dir)
	return dir
}

func enterRepository(t *testing.T, files map[string]string) string {
	t.Helper()
	root := enterFolder(t)
	for name, content := range files {
		testenv.Write(t, root, name, content)
	}
	gitIn(t, root, "init", "--quiet")
	gitIn(t, root, "add", ".")
	gitIn(t, root, "commit", "--quiet", "--allow-empty", "--message", "First")
	return root
}

func filesOf(t *testing.T, tree string) map[string]string {
	t.Helper()
	files := map[string]string{}
	testenv.Check(t, fs.WalkDir(os.DirFS(tree), ".", func(name string, entry fs.DirEntry, err error) error {
		if name == ".git" {
			return fs.SkipDir
		}
		if err == nil && !entry.IsDir() {
			files[name] = testenv.Read(t, tree, name)
		}
		return err
	}))
	return files
}

func TestBaseIsTheCommitAndHeadIsTheWorkingTree(t *testing.T) {
	committed := map[string]string{".gitignore": "*.log\n", "src/edited": "old", "deleted": "old"}
	root := enterRepository(t, committed)
	testenv.Write(t, root, "src/edited", "new")
	testenv.Write(t, root, "ignored.log", "noise")
	testenv.Check(t, os.Chmod(testenv.Write(t, root, "new script", "true"), 0o755))
	testenv.Check(t, os.Remove("deleted"))
	testenv.Check(t, os.Symlink("src/edited", "link"))
	status := gitIn(t, root, "status", "--short")
	t.Chdir("src")

	p, err := New(t.Context(), "HEAD")
	testenv.Check(t, err)
	defer p.Remove()

	if p.Root != root || p.Prefix != "src/" {
		t.Errorf("%+v", p)
	}
	if diff := cmp.Diff(committed, filesOf(t, p.Base)); diff != "" {
		t.Errorf("base:\n%s", diff)
	}
	wantHead := map[string]string{".gitignore": "*.log\n", "src/edited": "new", "new script": "true", "link": "new"}
	if diff := cmp.Diff(wantHead, filesOf(t, p.Head)); diff != "" {
		t.Errorf("head:\n%s", diff)
	}
	if target, err := os.Readlink(filepath.Join(p.Head, "link")); target != "src/edited" {
		t.Errorf("the link leads to %q: %v", target, err)
	}
	if _, err := exec.LookPath(filepath.Join(p.Head, "new script")); err != nil {
		t.Errorf("the script lost its mode: %v", err)
	}
	for _, tree := range []string{root, p.Head} {
		if got := gitIn(t, tree, "status", "--short"); got != status {
			t.Errorf("the status of %s is\n%swant\n%s", tree, got, status)
		}
	}
}

func TestNoHookRunsAndRemoveLeavesNoTrace(t *testing.T) {
	root := enterRepository(t, nil)
	hook := testenv.Write(t, root, ".git/hooks/post-checkout", "#!/bin/sh\nexit 1\n")
	testenv.Check(t, os.Chmod(hook, 0o755))
	trees := gitIn(t, root, "worktree", "list")
	p, err := New(t.Context(), "HEAD")
	testenv.Check(t, err)
	testenv.Write(t, p.Base, "built", "")
	p.Remove()
	if got := gitIn(t, root, "worktree", "list"); got != trees {
		t.Errorf("git still lists\n%s", got)
	}
	if _, err := os.Stat(filepath.Dir(p.Base)); err == nil {
		t.Error("the temporary folder is still there")
	}
}

func TestNewNamesWhatIsMissing(t *testing.T) {
	enterFolder(t)
	if _, err := New(t.Context(), "HEAD"); err == nil || !strings.Contains(err.Error(), "needs a git checkout") {
		t.Errorf("outside a repository: %v", err)
	}
	enterRepository(t, nil)
	for _, ref := range []string{"absent", "--all"} {
		if _, err := New(t.Context(), ref); err == nil || !strings.Contains(err.Error(), "git cannot find commit") {
			t.Errorf("%s: %v", ref, err)
		}
	}
}

func TestBuildRunsInAShellInTheTree(t *testing.T) {
	dir := t.TempDir()
	testenv.Check(t, Build(t.Context(), dir, ".", bench.Options{Build: `printf %s "$FLAVOR" > built`, Env: []string{"FLAVOR=plain"}}))
	if got := testenv.Read(t, dir, "built"); got != "plain" {
		t.Errorf("the build wrote %q", got)
	}
	if Build(t.Context(), dir, ".", bench.Options{Build: "exit 3"}) == nil {
		t.Error("a failed build gave no error")
	}
}

func TestMovePointsOnlyPathsOfTheCheckoutElsewhere(t *testing.T) {
	root := t.TempDir()
	link := filepath.Join(t.TempDir(), "link")
	testenv.Check(t, os.Symlink(root, link))
	t.Chdir(link)
	p := Checkout{Root: root}
	for text, want := range map[string]string{
		root:                        "/$1",
		"node " + root + "/s.js":    "node /$1/s.js",
		"--config=" + link + "/a.c": "--config=/$1/a.c",
		root + "-other/s.js":        root + "-other/s.js",
		"/mnt" + root:               "/mnt" + root,
	} {
		if got := p.Move(text, "/$1"); got != want {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
}
