package repository

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

// commits makes a repository in which each commit's file "source" has the given text, and returns the hashes.
func commits(t *testing.T, count int, source func(i int) string) []string {
	t.Helper()
	testenv.Slow(t)
	testenv.Need(t, "git")
	var stream strings.Builder
	for i := range count {
		fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter T <t@example.com> %d +0000\ndata <<END\ncommit %d\nEND\n", 1_000_000_000+i,
			i)
		fmt.Fprintf(&stream, "M 644 inline source\ndata <<END\n%s\nEND\n", source(i))
	}
	imported := testenv.Write(t, t.TempDir(), "stream", stream.String())
	e2e.Project(t, nil)
	e2e.Shell(t, "git init -q -b main && git fast-import --quiet <"+imported+" && git reset -q --hard")
	return strings.Fields(e2e.Shell(t, "git rev-list --reverse main"))
}

func TestHistoryNamesTheCommitsWithSignificantChanges(t *testing.T) {
	plain := e2e.Server(t)
	hashes := commits(t, 8, func(i int) string {
		switch {
		case i == 6:
			return "broken"
		case i >= 4:
			return "sleep 0.1; exec " + plain + " many=2"
		case i >= 2:
			return "sleep 0.1; exec " + plain
		}
		return "exec " + plain
	})
	before, out := e2e.Shell(t, e2e.ListFiles), t.TempDir()
	// The threshold is high enough that a busy machine cannot cause another significant change.
	e2e.Run(t, 0, "history", "--commits", hashes[0]+"..", "--build", "grep exec source >built", "--runs", "7", "--max-slowdown", "150%",
		"--out", out, "sh built").
		Shows("changed significantly in 2 of 8 commits", "commit 4: tool_00000 was added", "failed at build")
	run := e2e.ReadRun(t, out, "run.json")
	if got := e2e.StepsOf(run, hashes); got != "2 startup_ms, 4 tokens" || run.History.Points[6].Target != "" ||
		run.History.Steps[0].Cause == "" {
		t.Errorf("%s: %+v", got, run.History)
	}
	if e2e.Shell(t, e2e.ListFiles) != before || !strings.Contains(testenv.Read(t, out, "charts", "history-tokens.svg"), hashes[4][:7]) {
		t.Error("the checkout was written to, or the chart does not mark the change")
	}
	const failsAsNpm = `printf 'npm %s\n' 'error code EUSAGE' error 'error There is no lock file' 'error Usage: npm ci now'; exit 1`
	e2e.Run(t, 3, "history", "--commits", "HEAD~1..", "--build", failsAsNpm, "sh source").
		Shows("(exit status 1): npm error There is no lock file")
	e2e.Run(t, 2, "history", "--commits", "HEAD.."+hashes[0], "sh source").Shows("older commit first")
	e2e.Run(t, 3, "history", "--commits", "HEAD~1..", plain).Shows("A history needs at least two", "checkout is empty")
}

func TestALongHistoryIsBisected(t *testing.T) {
	plain, builds := e2e.Server(t), filepath.Join(t.TempDir(), "builds")
	hashes := commits(t, 200, func(i int) string {
		if i >= 137 {
			return "exec " + plain + " many=2"
		} else if i > 120 && i < 128 {
			return "broken"
		}
		return "exec " + plain
	})
	run := e2e.Measured(t, 0, "history", "--commits", hashes[0]+"..main", "--measure", "tools", "--settle", "0", "--build",
		"echo >>"+builds+" && grep -q exec source", "sh source")
	got, count := e2e.StepsOf(run, hashes), len(testenv.Read(t, builds))
	if got != "137 tokens" || count > 20 ||
		run.History.Steps[0].Between != 0 {
		t.Errorf("%s, in %d builds", got, count)
	}
}

func TestHistoryOfSavedRunsTrustsOnlyExactFigures(t *testing.T) {
	var paths []string
	for day, faults := range [][]string{{}, {"delay=50"}, {"many=2"}} {
		run := e2e.Measured(t, 0, "bench", "--runs", "1", e2e.Server(t, faults...))
		run.Date = time.Date(2026, 1, 1+day, 0, 0, 0, 0, time.UTC)
		var text strings.Builder
		testenv.Check(t, run.Write(&text))
		paths = append(paths, testenv.Write(t, t.TempDir(), "run.json", text.String()))
	}
	e2e.Run(t, 0, "history", paths[2], paths[0], paths[1]).Shows("not comparable", "2026-01-03 tokens")
	if got := e2e.StepsOf(e2e.Measured(t, 0, "history", paths...), paths); got != "2 tokens" {
		t.Error(got)
	}
	var results []struct {
		Name, Unit string
		Value      float64
	}
	testenv.Check(t, json.Unmarshal([]byte(e2e.Run(t, 0, "report", "--format", "github-benchmark", paths[1]).Stdout), &results))
	// The name "start-up" identifies a series in users' saved benchmark data, so its spelling must not change.
	if first := results[0]; !strings.HasSuffix(first.Name, "start-up") || first.Unit != "ms" || first.Value < 50 {
		t.Errorf("%+v", results)
	}
}
