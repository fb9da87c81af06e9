package main

import (
	"encoding/csv"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestBenchTimesBothEras(t *testing.T) {
	run := measured(t, 0, "bench", "--runs", "6", "--name", "old", "--name", "new", server(t, "delay=30"), "--", testenv.Server(t)[0],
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
		cli(t, 0, "bench", "--runs", "12", "--seed", seed, server(t, "log="+log, "tag=a"), server(t, "log="+log, "tag=b"))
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
	cli(t, 3, "bench", "--runs", "2", "--timeout", "2s", "--out", dir, "no-such-program", server(t, "crash"), server(t, "silent"),
		server(t)).shows(
		"spawn: cannot run no-such-program: it is not on PATH",
		"initialize: the server exited before replying (exit status 3) | fatal: the key",
		"initialize: timeout: no reply in 2s")
	for i, target := range readRun(t, dir, "run.json").Targets {
		if broken := i < 3; broken != (target.Error != nil) || broken != (target.Startup == nil) || broken != (target.Tools == nil) {
			t.Errorf("%+v", target)
		}
	}
}

func TestAFailedLaunchIsCountedAndNotTimed(t *testing.T) {
	target := measured(t, 0, "bench", "--runs", "8", server(t, "crash-every=4", "log="+filepath.Join(t.TempDir(), "log"))).Targets[0]
	if len(target.Startup.SamplesMS) != 6 || target.Startup.Failed != 2 || warned(target) != "failed-launches" {
		t.Errorf("%+v %+v", target, target.Startup)
	}
}

func TestReportDrawsEverythingAgainFromTheRecord(t *testing.T) {
	first, second := t.TempDir(), t.TempDir()
	cli(t, 0, "footprint", "--out", second, server(t))
	stale := filepath.Join(second, "tables", "footprint.csv")
	testenv.Read(t, stale)
	live := cli(t, 0, "bench", "--runs", "6", "--out", first, server(t), server(t, "many=3"))
	if again := cli(t, 0, "report", filepath.Join(first, "run.json"), "--out", second); again.stdout != live.stdout {
		t.Errorf("got\n%s\nwant\n%s", again.stdout, live.stdout)
	}
	for _, name := range []string{"run.json", "report.md", "charts/startup.svg", "charts/startup.png", "charts/tokens-by-key.svg"} {
		if testenv.Read(t, first, name) != testenv.Read(t, second, name) {
			t.Errorf("%s differs", name)
		}
	}
	if _, err := os.Stat(stale); err == nil {
		t.Error("a table of an earlier run was left")
	}
	rows, err := csv.NewReader(strings.NewReader(cli(t, 0, "report", filepath.Join(first, "run.json"), "--format", "csv").stdout)).ReadAll()
	if err != nil || len(rows) != 3 || rows[0][1] != "median_ms" {
		t.Errorf("%v %v", rows, err)
	}
}

func TestBuiltInSuiteWithGoAlone(t *testing.T) {
	testenv.Installs(t)
	goProgram, err := exec.LookPath("go")
	testenv.Check(t, err)
	onlyGo := t.TempDir()
	testenv.Check(t, os.Symlink(goProgram, filepath.Join(onlyGo, "go")))
	t.Setenv("PATH", onlyGo)
	t.Setenv("CGO_ENABLED", "0")
	cli(t, 0, "suite", "--runs", "1", "--measure", "startup,tokens").shows(
		"go/binary", "incidents://open 136 37", "ts-v1/node skipped: node is not on PATH", "python/uvx skipped: Python 3.10 or later")
}
