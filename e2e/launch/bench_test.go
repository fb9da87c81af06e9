package launch

import (
	"encoding/csv"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestBenchTimesLegacyAndModernServers(t *testing.T) {
	run := e2e.Measured(t, 0, "bench", "--runs", "6", "--name", "old", "--name", "new", e2e.Server(t, "delay=30"), "--",
		testenv.Server(t)[0],
		"modern-only")
	old, modern := run.Targets[0], run.Targets[1]
	if old.Name+modern.Name != "oldnew" || old.Protocol.Era != "legacy" || modern.Protocol.Era != "modern" ||
		old.Tools.Tokens != modern.Tools.Tokens {
		t.Errorf("%+v\n%+v", old, modern)
	}
	if len(old.Startup.SamplesMS) != 6 || old.Startup.MinMS < 30 || len(modern.Startup.IntervalMS) != 2 {
		t.Errorf("%+v\n%+v", old.Startup, modern.Startup)
	}
}

func TestRoundsAreInterleavedInASeededOrder(t *testing.T) {
	order := func(seed string) (tags []string) {
		log := filepath.Join(t.TempDir(), "log")
		e2e.Run(t, 0, "bench", "--runs", "12", "--seed", seed, e2e.Server(t, "log="+log, "tag=a"), e2e.Server(t, "log="+log, "tag=b"))
		for line := range strings.Lines(testenv.Read(t, log)) {
			tags = append(tags, strings.Fields(line)[1])
		}
		return tags
	}
	first := order("1")
	for round := range slices.Chunk(first, 2) {
		if round[0] == round[1] {
			t.Fatalf("a round launched one target twice: %v", first)
		}
	}
	if len(first) != 2*(1+1+12) || !slices.Equal(first, order("1")) || slices.Equal(first, order("2")) {
		t.Errorf("the order does not follow the seed: %v", first)
	}
}

func TestBrokenTargetsAreNamedAndTheOthersMeasured(t *testing.T) {
	testenv.Slow(t)
	dir := t.TempDir()
	e2e.Run(t, 3, "bench", "--runs", "2", "--timeout", "2s", "--out", dir, "no-such-program", e2e.Server(t, "crash"),
		e2e.Server(t, "silent"),
		e2e.Server(t)).Shows(
		"spawn: cannot run no-such-program: it is not on PATH",
		"initialize: the server exited before replying (exit status 3): fatal: the key",
		"initialize: timeout: no reply in 2s")
	for i, target := range e2e.ReadRun(t, dir, "run.json").Targets {
		if broken := i < 3; broken != (target.Error != nil) || broken != (target.Startup == nil) || broken != (target.Tools == nil) {
			t.Errorf("%+v", target)
		}
	}
}

func TestAFailedLaunchIsCountedAndNotTimed(t *testing.T) {
	target := e2e.Measured(t, 0, "bench", "--runs", "8",
		e2e.Server(t, "crash-every=4", "log="+filepath.Join(t.TempDir(), "log"))).Targets[0]
	if len(target.Startup.SamplesMS) != 6 || target.Startup.Failed != 2 || e2e.Warned(target) != "failed-launches" {
		t.Errorf("%+v %+v", target, target.Startup)
	}
}

func TestReportRecreatesAllOutputFromTheRecord(t *testing.T) {
	first, second := t.TempDir(), t.TempDir()
	e2e.Run(t, 0, "footprint", "--out", second, e2e.Server(t))
	stale := filepath.Join(second, "tables", "footprint.csv")
	testenv.Read(t, stale)
	live := e2e.Run(t, 0, "bench", "--runs", "6", "--out", first, e2e.Server(t), e2e.Server(t, "many=3"))
	if again := e2e.Run(t, 0, "report", filepath.Join(first, "run.json"), "--out", second); again.Stdout != live.Stdout {
		t.Errorf("got\n%s\nwant\n%s", again.Stdout, live.Stdout)
	}
	for _, name := range []string{"run.json", "report.md", "charts/startup.svg", "charts/startup.png", "charts/tokens-by-key.svg"} {
		if testenv.Read(t, first, name) != testenv.Read(t, second, name) {
			t.Errorf("%s differs", name)
		}
	}
	if _, err := os.Stat(stale); err == nil {
		t.Error("a table from an earlier run was not removed")
	}
	rows, err := csv.NewReader(strings.NewReader(e2e.Run(t, 0, "report", filepath.Join(first, "run.json"), "--format",
		"csv").Stdout)).ReadAll()
	if err != nil || len(rows) != 3 || rows[0][1] != "median_ms" {
		t.Errorf("%v %v", rows, err)
	}
}

func TestBuiltInSuiteWithOnlyGoInstalled(t *testing.T) {
	testenv.Installs(t)
	goProgram, err := exec.LookPath("go")
	testenv.Check(t, err)
	onlyGo := t.TempDir()
	testenv.Check(t, os.Symlink(goProgram, filepath.Join(onlyGo, "go")))
	t.Setenv("PATH", onlyGo)
	t.Setenv("CGO_ENABLED", "0")
	e2e.Run(t, 0, "suite", "--runs", "1", "--measure", "startup,tokens").Shows(
		"go/binary", "incidents://open 136 37", "ts-v1/node skipped: node is not on PATH", "python/uvx skipped: Python 3.10 or later")
}
