package gate

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

// recordOf saves a run with one target for each list of offsets, and returns its path. A target's startup time in each round is a
// drifting base time plus the next offset in its list.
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

func TestADifferenceIsAlwaysShownWithItsInterval(t *testing.T) {
	out := t.TempDir()
	path := recordOf(t, []float64{0}, []float64{7, 8, 9, 11, 12, 13}, []float64{-5, -3, -1, 2, 4, 6})
	e2e.Run(t, 0, "report", path, "--out", out).Shows(
		"b starts 10.0 ms slower than a (95% confidence interval 9.00 to 11.0 ms).", "b +10.0 ms 9.00 to 11.0 ms",
		"c no significant difference -1.50 to 2.50 ms")
	if chart := testenv.Read(t, out, "charts", "versus.svg"); !strings.Contains(chart, "+10.0 ms (9.00 to 11.0 ms)") {
		t.Error(chart)
	}
	e2e.Run(t, 0, "report", path, "--reference", "b").Shows("a starts 10.0 ms faster than b (95% confidence interval 9.00 to 11.0 ms).")
	e2e.Run(t, 0, "report", path, "--format", "csv", "--table", "versus").
		Shows("target,reference,difference_ms,low_ms,high_ms", "c,a,0.5,-1.5,2.5")
	e2e.Run(t, 2, "report", path, "--reference", "d").Shows("the targets are a, b, c")
}

func TestTheRecordContainsTheDifferencesFromTheReference(t *testing.T) {
	log := filepath.Join(t.TempDir(), "log")
	e2e.Run(t, 2, "bench", "--reference", "typo", e2e.Server(t, "log="+log)).Shows("--reference")
	run := e2e.Measured(t, 0, "bench", "--runs", "8", "--name", "slow", "--name", "flaky", "--name", "base", "--reference", "base",
		e2e.Server(t, "delay=150", "hold=50"), e2e.Server(t, "crash-every=4", "log="+log), e2e.Server(t))
	slow, flaky := run.Targets[0].Versus, run.Targets[1]
	if slow.Reference != "base" || *slow.Startup.LowMS <= 0 || *slow.Memory.LowBytes < 40e6 || slow.CPU == nil ||
		run.Targets[2].Versus != nil {
		t.Errorf("%+v", slow)
	}
	if got := fmt.Sprint(flaky.Startup.Rounds, flaky.Versus.Startup.Rounds); got != "[0 2 3 4 6 7] 6" {
		t.Error(got)
	}
}

func TestAPrecisionRunReportsWhyItStopped(t *testing.T) {
	for stoppedBy, flags := range map[string][]string{
		"precision": {"--precision", "100000%"},
		"time":      {"--precision", "0.00001%", "--max-time", "100ms"},
		"runs":      {"--precision", "0.00001%", "--runs", "20"},
	} {
		path := e2e.SavedRun(t, append([]string{"bench", e2e.Server(t)}, flags...)...)
		if p := e2e.ReadRun(t, path).Precision; p.StoppedBy != stoppedBy || stoppedBy == "precision" && p.Rounds != 15 {
			t.Errorf("%v: %+v", flags, p)
		}
		messages := map[string]string{
			"precision": "was reached after 15 rounds", "time": "stopped at the time limit", "runs": "stopped at the limit set by --runs",
		}
		e2e.Run(t, 0, "report", path).Shows(messages[stoppedBy])
	}
	e2e.Run(t, 2, "bench", "--precision", "0", e2e.Server(t)).Shows("greater than 0")
}

func TestAParameterListMakesATargetOfEachValue(t *testing.T) {
	program := e2e.Server(t)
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
		run := e2e.Measured(t, 0, "tokens", args...)
		for _, target := range run.Targets {
			got = append(got, fmt.Sprintf("%s:%d", target.Name, target.Tools.Count))
		}
		var text strings.Builder
		testenv.Check(t, run.Write(&text))
		if strings.Join(got, " ") != want || strings.Contains(text.String(), "-secret") {
			t.Errorf("%q: %q\n%.600s", args, got, &text)
		}
	}
	e2e.Run(t, 2, "bench", "-L", "N=1,2", program).Shows("write {N} in a target")
	e2e.Run(t, 2, "bench", "-L", "N", "1,2", program).Shows("NAME=a,b,c")
	e2e.Run(t, 1, "compare", "--measure", "tools", "-L", "N=0,9", program+" many={N}").Shows("tokens (full JSON) went from")
}

func TestANumericSweepGetsALineChart(t *testing.T) {
	dir := filepath.Dir(e2e.SavedRun(t, "bench", "--runs", "1", "-L", "N=1,2,4", e2e.Server(t)+" many={N}"))
	if !strings.Contains(testenv.Read(t, dir, "charts", "sweep.svg"), "Startup time by N") {
		t.Error("the chart has no title")
	}
	e2e.Run(t, 2, "report", e2e.SavedRun(t, "bench", "--runs", "1", "-L", "N=1,x", e2e.Server(t)+" tag={N}"), "--table", "sweep")
}

func TestALongNameGetsAShortLabelAndStaysInTheRecordAndInCSV(t *testing.T) {
	const name = "node /projects/incident-desk/packages/server/dist/index.js"
	path := e2e.SavedRun(t, "bench", "--runs", "1", "--name", name, e2e.Server(t))
	if text := e2e.Run(t, 0, "report", path).Shows("node index.js").Stdout; strings.Contains(text, "incident-desk") {
		t.Error(text)
	}
	e2e.Run(t, 0, "report", path, "--format", "csv").Shows(name + ",")
	e2e.Run(t, 0, "report", path, "--format", "json").Shows(name)
}

// The reference run was made with --all, so this test selects only the rows of the default suite.
func TestTheBuiltInSuitesReportFitsOneScreen(t *testing.T) {
	output := e2e.Run(t, 0, "report", filepath.Join(testenv.Root, "results", "reference", "run.json"),
		"--select", "go/*,go+boom,ts-v1,ts-v2,ts-v*+boom/*,python,python-bare,python*+boom/*,near-empty*")
	output.Shows("Startup time by launcher", "(offline)", "by key", "Tokens in resource contents", "when a tool throws", "more tables",
		"format of gpt-oss", "ranges from 138 tokens for go")
	if lines := strings.Count(output.Stdout, "\n"); lines > 54 { // this leaves room for the progress messages
		t.Errorf("%d lines:\n%s", lines, output.Stdout)
	}
}

func TestAnEntryCanHaveMoreRounds(t *testing.T) {
	suite := e2e.SuiteFile(t, "{runs: 2, measure: [startup], targets: [{command: %q}, {command: %[1]q, more_rounds: 3}]}", e2e.Server(t))
	for want, flags := range map[string][]string{"2 5 2": nil, "4 4 4": {"--runs", "4"}} {
		targets := e2e.Measured(t, 0, "suite", append(flags, suite)...).Targets
		if got := fmt.Sprint(len(targets[0].Startup.SamplesMS), len(targets[1].Startup.SamplesMS),
			targets[1].Versus.Startup.Rounds); got != want {
			t.Errorf("%v: %s", flags, got)
		}
	}
}

// When two launches in five are slow, a median of differences and a median of ratios would disagree.
func TestBenchAndCompareReportTheSameChangeForUnevenLaunches(t *testing.T) {
	testenv.Slow(t)
	dir := t.TempDir()
	uneven := testenv.Write(t, dir, "uneven.sh",
		fmt.Sprintf("echo >>%s/launches; [ $(($(wc -l <%[1]s/launches) %% 5)) -ge 2 ] || sleep 0.1; exec %s",
			dir, e2e.Server(t, "delay=25")))
	run := e2e.Measured(t, 0, "compare", "--runs", "10", "--max-slowdown", "10000%", e2e.Server(t, "delay=20"), "sh "+uneven)
	base, head := run.Targets[0].Uncontended, run.Targets[1].Uncontended
	if !record.CanCompareUncontended(run.Targets[0], run.Targets[1]) { // the gate then uses the plain times
		base, head = run.Targets[0].Startup, run.Targets[1].Startup
	}
	change, versus := run.Gate.Comparisons[0].Changes[0], head.Less(base) // as bench computes it
	ratios := []float64{*versus.Ratio, versus.RatioInterval[0], versus.RatioInterval[1]}
	for i, percent := range []float64{*change.Percent, change.IntervalPercent[0], change.IntervalPercent[1]} {
		if change.Metric != record.MetricStartup || math.Abs(100*(ratios[i]-1)-percent) > 0.01 {
			t.Errorf("compare reports %+v, and bench %+v", change, versus)
		}
	}
}
