package main

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

// recordOf saves a run in which each target takes its offsets longer than a drifting base, in turn.
func recordOf(t *testing.T, offsets ...[]float64) string {
	t.Helper()
	run := &record.Run{Format: record.Format}
	for i, cycle := range offsets {
		var samples []float64
		for round := range 24 {
			samples = append(samples, 100+20*float64(round)+cycle[round%len(cycle)])
		}
		run.Targets = append(run.Targets, &record.Target{Name: string(rune('a' + i)), Startup: record.NewTiming(samples)})
	}
	var text strings.Builder
	testenv.Check(t, run.Write(&text))
	return testenv.Write(t, t.TempDir(), "run.json", text.String())
}

func TestADifferenceGoesNowhereWithoutItsInterval(t *testing.T) {
	out := t.TempDir()
	path := recordOf(t, []float64{0}, []float64{7, 8, 9, 11, 12, 13}, []float64{-5, -3, -1, 2, 4, 6})
	cli(t, 0, "report", path, "--out", out).shows(
		"b starts 10.0 ms later than a (95% interval 9.00 to 11.0 ms).", "b +10.0 ms 9.00 to 11.0 ms",
		"c no clear difference -1.50 to 2.50 ms")
	if chart := testenv.Read(t, out, "charts", "versus.svg"); !strings.Contains(chart, "+10.0 ms (9.00 to 11.0 ms)") {
		t.Error(chart)
	}
	cli(t, 0, "report", path, "--reference", "b").shows("a starts 10.0 ms sooner than b (95% interval 9.00 to 11.0 ms).")
	cli(t, 0, "report", path, "--format", "csv", "--table", "versus").
		shows("target,reference,difference_ms,low_ms,high_ms", "c,a,0.5,-1.5,2.5")
	cli(t, 2, "report", path, "--reference", "d").shows("the run has a, b, c")
}

func TestTheRecordHoldsTheDifferencesFromTheReference(t *testing.T) {
	log := filepath.Join(t.TempDir(), "log")
	cli(t, 2, "bench", "--reference", "typo", server(t, "log="+log)).shows("--reference")
	run := measured(t, 0, "bench", "--runs", "8", "--name", "slow", "--name", "flaky", "--name", "base", "--reference", "base",
		server(t, "delay=150", "hold=50"), server(t, "crash-every=4", "log="+log), server(t))
	slow, flaky := run.Targets[0].Versus, run.Targets[1]
	if slow.Reference != "base" || *slow.Startup.LowMS <= 0 || *slow.Memory.LowBytes < 40e6 || slow.CPU == nil ||
		run.Targets[2].Versus != nil {
		t.Errorf("%+v", slow)
	}
	if got := fmt.Sprint(flaky.Startup.Rounds, flaky.Versus.Startup.Rounds); got != "[0 2 3 4 6 7] 6" {
		t.Error(got)
	}
}

func TestPrecisionSaysWhatStoppedIt(t *testing.T) {
	for stoppedBy, flags := range map[string][]string{
		"precision": {"--precision", "100000%"},
		"time":      {"--precision", "0.00001%", "--max-time", "100ms"},
		"runs":      {"--precision", "0.00001%", "--runs", "20"},
	} {
		path := savedRun(t, append([]string{"bench", server(t)}, flags...)...)
		if p := readRun(t, path).Precision; p.StoppedBy != stoppedBy || stoppedBy == "precision" && p.Rounds != 15 {
			t.Errorf("%v: %+v", flags, p)
		}
		says := map[string]string{"precision": "was reached after 15 rounds", "time": "the time limit came", "runs": "the limit of --runs"}
		cli(t, 0, "report", path).shows(says[stoppedBy])
	}
	cli(t, 2, "bench", "--precision", "0", server(t)).shows("above 0")
}

func TestAParameterListMakesATargetOfEachValue(t *testing.T) {
	program := server(t)
	for want, args := range map[string][]string{
		"s many=1:4 s many=20:23":     {"-L", "N=1,20", "--name", "s many={N}", program + " many={N}"},
		"s (F=):3 s (F=many=1 x):4":   {"-L", "F=,many=1 x", "--name", "s", program + " {F}"},
		"s (F=):3 s (F=many=2):5":     {"-L", "F=,many=2", "--name", "s", "--", program, "{F}"},
		"s (N=1):4 s (N=2):5":         {"-L", "N=1,2", "--env", "M={N}", "--name", "s", "--", "sh", "-c", "exec " + program + " many=${M}"},
		"one:4 two:5 fixed:3":         {"-L", "N=1,2", "--name", "one", "--name", "two", "--name", "fixed", program + " many={N}", program},
		"1 a,b:4 1 c:4 2 a,b:5 2 c:5": {"-L", "N=1,2", "-L", `T=a\,b,c`, "--name", "{N} {T}", program + " many={N} tag={T}"},
		"s (K=***):3 s (K=***) #2:3":  {"-L", "K=first-secret,other-secret", "--env", "API_KEY={K}", "--name", "s", program},
	} {
		var got []string
		run := measured(t, 0, "tokens", args...)
		for _, target := range run.Targets {
			got = append(got, fmt.Sprintf("%s:%d", target.Name, target.Tools.Count))
		}
		var text strings.Builder
		testenv.Check(t, run.Write(&text))
		if strings.Join(got, " ") != want || strings.Contains(text.String(), "-secret") {
			t.Errorf("%q: %q\n%.600s", args, got, &text)
		}
	}
	cli(t, 2, "bench", "-L", "N=1,2", program).shows("write {N} in a target")
	cli(t, 2, "bench", "-L", "N", "1,2", program).shows("NAME=a,b,c")
	cli(t, 1, "compare", "--measure", "tools", "-L", "N=0,9", program+" many={N}").shows("tokens went from")
}

func TestANumericSweepGetsALineChart(t *testing.T) {
	dir := filepath.Dir(savedRun(t, "bench", "--runs", "1", "-L", "N=1,2,4", server(t)+" many={N}"))
	if !strings.Contains(testenv.Read(t, dir, "charts", "sweep.svg"), "Start-up by N") {
		t.Error("the chart has no title")
	}
	cli(t, 2, "report", savedRun(t, "bench", "--runs", "1", "-L", "N=1,x", server(t)+" tag={N}"), "--table", "sweep")
}

func TestALongNameGetsAShortLabelAndStaysInTheRecordAndInCSV(t *testing.T) {
	const name = "node /projects/incident-desk/packages/server/dist/index.js"
	path := savedRun(t, "bench", "--runs", "1", "--name", name, server(t))
	if text := cli(t, 0, "report", path).shows("node index.js").stdout; strings.Contains(text, "incident-desk") {
		t.Error(text)
	}
	cli(t, 0, "report", path, "--format", "csv").shows(name + ",")
	cli(t, 0, "report", path, "--format", "json").shows(name)
}

func TestALogGetsALineOfProgressNowAndThen(t *testing.T) {
	var log bytes.Buffer
	p := &progress{app: &app{stderr: &log}, lastLine: time.Now()}
	p.show("timing", 1, 9)
	p.lastLine = p.lastLine.Add(-firstPause)
	p.show("timing", 2, 9)
	p.show("timing", 3, 9)
	if log.String() != "timing: 2 of 9\n" {
		t.Error(&log)
	}
}

// The reference run is of --all, whose extra rows are left out here.
func TestTheBuiltInSuitesReportFitsOneScreen(t *testing.T) {
	said := cli(t, 0, "report", filepath.Join(testenv.Root, "results", "reference", "run.json"),
		"--select", "go/*,go+boom,ts-v1,ts-v2,ts-v*+boom/*,python,python-bare,python*+boom/*,near-empty*")
	said.shows("Start-up by launcher", "(offline)", "by key", "Resource bodies", "when a handler throws", "more tables",
		"What gpt-oss is given runs from")
	if lines := strings.Count(said.stdout, "\n"); lines > 54 { // which leaves room for the lines of progress
		t.Errorf("%d lines:\n%s", lines, said.stdout)
	}
}

func TestAnEntryCanHaveMoreRounds(t *testing.T) {
	suite := suiteFile(t, "{runs: 2, measure: [startup], targets: [{command: %q}, {command: %[1]q, more_rounds: 3}]}", server(t))
	for want, flags := range map[string][]string{"2 5 2": nil, "4 4 4": {"--runs", "4"}} {
		targets := measured(t, 0, "suite", append(flags, suite)...).Targets
		if got := fmt.Sprint(len(targets[0].Startup.SamplesMS), len(targets[1].Startup.SamplesMS),
			targets[1].Versus.Startup.Rounds); got != want {
			t.Errorf("%v: %s", flags, got)
		}
	}
}
