package workcopy

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcpfine/mcpfine/internal/paths"
	"github.com/mcpfine/mcpfine/internal/scratch"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

func projectIn(t *testing.T, root, build string) *Project {
	t.Helper()
	folder, err := scratch.New("test")
	testenv.Check(t, err)
	p := &Project{Base: root, top: root, outer: root, Build: build, scratch: folder, copies: new(int)}
	t.Cleanup(p.Remove)
	return p
}

func TestNeitherAnEditNorABuildReachesTheOriginal(t *testing.T) {
	testenv.Need(t, "sh")
	root, elsewhere := t.TempDir(), t.TempDir()
	source, installed := testenv.Write(t, root, "src/main.js", "old"), testenv.Write(t, root, "node_modules/a/index.js", "old")
	shared := testenv.Write(t, elsewhere, "shared.js", "old")
	testenv.Write(t, root, ".venv/pyvenv.cfg", "")
	for name, target := range map[string]string{"absolute": source, "folder": elsewhere, "file": shared} {
		testenv.Check(t, os.Symlink(target, filepath.Join(root, name)))
	}
	const build = "test ! -e .venv && echo built | tee absolute file node_modules/a/index.js && mkdir -p folder && touch folder/made"
	c, err := projectIn(t, root, build).Copy(t.Context(), Edits{source: "new"})
	testenv.Check(t, err)
	testenv.Equal(t, Read(c.Path(source)), "built\n")

	unbuilt := projectIn(t, root, "")
	for _, linked := range []string{installed, filepath.Join(root, "folder", "shared.js"), filepath.Join(root, "file")} {
		if _, err := unbuilt.Copy(t.Context(), Edits{linked: "new"}); err == nil {
			t.Errorf("%s was edited", linked)
		}
	}
	testenv.Equal(t, []string{Read(source), Read(installed), Read(shared)}, []string{"old", "old", "old"})
	testenv.Equal(t, paths.Exists(elsewhere, "made"), false)
}

func TestGitAppliesEveryDiff(t *testing.T) {
	testenv.Need(t, "git")
	text := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b\n", "\r\n", "\n", "-- é\n"}), 1, 12), func(parts []string) string {
		return strings.Join(parts, "")
	})
	rapid.Check(t, func(r *rapid.T) {
		root := t.TempDir()
		before := text.Draw(r, "before")
		edits := Edits{testenv.Write(t, root, "a b.js", before): "x" + text.Draw(r, "after"), filepath.Join(root, "new", "é.js"): before}
		apply := exec.CommandContext(t.Context(), "git", "apply", "--whitespace=nowarn")
		apply.Dir, apply.Stdin = root, strings.NewReader((&Project{Base: root}).Diff(edits))
		if output, err := apply.CombinedOutput(); err != nil {
			r.Fatalf("%s", output)
		}
		for path, want := range edits {
			if Read(path) != want {
				r.Fatalf("%s is %q, want %q", path, Read(path), want)
			}
		}
	})
}
