package output

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestOutOnlyReplacesFilesThatMcpfineWroteAndNobodyEdited(t *testing.T) {
	paper, log := t.TempDir(), filepath.Join(t.TempDir(), "log")
	own := []string{"charts/memory.pdf", "tables/startup.tex", "badges/mine.badge.svg", "report.md"}
	for _, name := range own {
		testenv.Write(t, paper, name, "mine")
	}
	e2e.Run(t, 2, "tokens", "--out", paper, e2e.Server(t, "log="+log)).Shows("did not write", "report.md")
	testenv.Check(t, os.Remove(filepath.Join(paper, "report.md")))
	e2e.Run(t, 2, "bench", "--out", paper, e2e.Server(t, "log="+log)).Shows("tables/startup.tex", "charts/memory.pdf")
	if _, err := os.Stat(log); err == nil {
		t.Error("a server was started")
	}

	e2e.Run(t, 0, "tokens", "--out", paper, e2e.Server(t))
	testenv.Write(t, paper, "tables/tokens.md", "mine")
	e2e.Run(t, 2, "tokens", "--out", paper, e2e.Server(t)).Shows("tables/tokens.md")
	e2e.Run(t, 0, "footprint", "--out", paper, e2e.Server(t))
	files := e2e.FilesIn(t, paper)
	for _, name := range append(own[:3], "tables/tokens.md") {
		if files[name] != "mine" {
			t.Errorf("%s contains %.40q", name, files[name])
		}
	}
	if files["tables/tokens.csv"] != "" || files["tables/footprint.csv"] == "" {
		t.Error("the earlier run's tables remain, or this run's tables are missing")
	}
}

// The sample is an --out folder that a release wrote, without its PNG and PDF charts, which are large.
func TestAFolderFromAnEarlierReleaseCanBeReused(t *testing.T) {
	dir := t.TempDir()
	testenv.Check(t, os.CopyFS(dir, os.DirFS(filepath.Join(testenv.Root, e2e.Released, "out-3"))))
	earlier := testenv.Read(t, dir, "run.json")
	testenv.Write(t, dir, "tables/savings.md", "edited")
	e2e.Run(t, 0, "footprint", "--out", dir, e2e.Server(t))
	files := e2e.FilesIn(t, dir)
	if files["run.previous.json"] != earlier || files["tables/savings.md"] != "edited" || files["tables/tokens.md"] != "" {
		t.Error(slices.Sorted(maps.Keys(files)))
	}
}

func TestAFolderWithoutItsFileListIsUnchangedAndItsRecordOpens(t *testing.T) {
	dir := t.TempDir()
	e2e.Run(t, 0, "report", filepath.Join(testenv.Root, e2e.Released, "compare-2.json"), "--out", dir)
	lists, _ := filepath.Glob(filepath.Join(dir, ".mcpfine-*"))
	for _, list := range lists {
		testenv.Check(t, os.Remove(list))
	}
	before := e2e.FilesIn(t, dir)
	e2e.Run(t, 2, "tokens", "--out", dir, e2e.Server(t)).Shows("report.md")
	e2e.Run(t, 0, "report", filepath.Join(dir, "run.json"))
	after := e2e.FilesIn(t, dir)
	for name, content := range before {
		if after[name] != content {
			t.Errorf("%s has changed", name)
		}
	}
}

func TestFailedRunsDoNotReplaceTheLastGoodRecord(t *testing.T) {
	path := e2e.SavedRun(t, "tokens", e2e.Server(t))
	good, dir := testenv.Read(t, path), filepath.Dir(path)
	for range 2 {
		e2e.Run(t, 3, "tokens", "--out", dir, e2e.Server(t, "crash"))
		e2e.Run(t, 1, "tokens", "--out", dir, "--max-tokens", "1", e2e.Server(t))
	}
	if testenv.Read(t, dir, "run.previous.json") != good {
		t.Error("the good record is gone")
	}
}

func TestOnlyOneRunCanWriteToAFolder(t *testing.T) {
	dir, log := t.TempDir(), filepath.Join(t.TempDir(), "log")
	first := exec.Command(testenv.Binary(t, "cmd/mcpfine"), "bench", "--runs", "100000", "--out", dir,
		e2e.Server(t, "delay=50", "log="+log))
	testenv.Check(t, first.Start())
	t.Cleanup(func() { _ = first.Process.Kill() })
	e2e.Eventually(t, "a launch", func() bool {
		_, err := os.Stat(log)
		return err == nil
	})
	e2e.Run(t, 2, "tokens", "--out", dir, e2e.Server(t)).Shows("another run is writing")
	testenv.Check(t, first.Process.Kill())
	_ = first.Wait()
	e2e.Run(t, 0, "tokens", "--out", dir, e2e.Server(t))
}

func TestSlimDoesNotReplaceItsInput(t *testing.T) {
	tools := e2e.SavedTools(t, e2e.OneTool)
	e2e.Run(t, 2, "tokens", "--slim", tools, tools).Shows("would overwrite")
}

func TestLosingATemporaryFolderDoesNotDeleteTheUsersFiles(t *testing.T) {
	testenv.Installs(t)
	testenv.Need(t, "node")
	dir, temporary := t.TempDir(), t.TempDir()
	t.Chdir(dir)
	t.Setenv("TMPDIR", temporary)
	testenv.Write(t, dir, "root", "mine")
	testenv.Write(t, dir, "unused.js", testenv.NodeSpin)
	// Once why has unpacked the hooks for its optimizations, the server deletes that temporary folder.
	testenv.Write(t, dir, "server.js", `require("./unused.js");
const fs = require("fs"), temporary = process.env.TMPDIR;
for (const folder of fs.readdirSync(temporary).map((name) => temporary + "/" + name)) {
  const isForOptimizations = fs.existsSync(folder + "/hooks") && fs.readdirSync(folder + "/hooks").length === 1;
  if (isForOptimizations) fs.rmSync(folder, { recursive: true });
}`+testenv.NodeServer+"serve();")
	e2e.Run(t, 0, "why", "--runs", "1", "node server.js")
	if content, _ := os.ReadFile(filepath.Join(dir, "root")); string(content) != "mine" {
		t.Error("./root is gone")
	}
}
