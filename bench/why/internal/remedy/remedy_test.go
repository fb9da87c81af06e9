package remedy

import (
	"path/filepath"
	"testing"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/why/internal/trace"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestAWriteToAShadowNeverReachesTheOriginal(t *testing.T) {
	root := t.TempDir()
	changed, beside := testenv.Write(t, root, "src/deep/main.js", "old"), testenv.Write(t, root, "src/data.txt", "data")
	s := &shadow{original: root, copy: filepath.Join(t.TempDir(), "root")}
	testenv.Check(t, s.open(root))
	testenv.Check(t, s.put(changed, []byte("new")))
	testenv.Check(t, s.put(filepath.Join(root, "src", "added.js"), nil))
	testenv.Equal(t, testenv.Read(t, s.path(changed))+" "+testenv.Read(t, s.path(beside))+" "+testenv.Read(t, changed), "new data old")
	if exists(filepath.Join(root, "src", "added.js")) {
		t.Error("a file was added to the original")
	}
	if s.put(filepath.Join(root, "..", "outside.js"), nil) == nil {
		t.Error("a file was put outside the shadow")
	}
}

// started is a start of about that long in each round.
func started(ms float64, rounds int) *record.Target {
	var samples []float64
	for round := range rounds {
		samples = append(samples, ms*(1+float64(round)/1000))
	}
	return &record.Target{Startup: record.NewTiming(samples)}
}

func TestWhenATrialCountsAsASaving(t *testing.T) {
	crashed := started(50, 15)
	crashed.Error = &record.Failure{Step: "initialize", Message: "it exited"}
	for _, c := range []struct {
		after          *record.Target
		rounds, trials int
		want           string
	}{
		{started(80, 15), 15, 4, record.RemedySaves},
		{started(99.5, 15), 15, 1, record.RemedyNoGain},
		{started(120, 15), 15, 1, record.RemedyNoGain},
		{started(80, 6), 6, 1, record.RemedySaves},
		{started(80, 6), 6, 4, record.RemedyNoGain + "an interval needs --runs 8"},
		{crashed, 15, 1, record.RemedyFailed + "it failed at initialize: it exited"},
	} {
		var r record.Remedy
		judge(&r, started(100, c.rounds), c.after, c.trials)
		testenv.Equal(t, r.Outcome+r.Reason, c.want)
	}
}

func TestALazyImportSavesOnlyWhatNothingElseLoads(t *testing.T) {
	imports := []trace.Import{
		{From: "main", To: "plot", Specifier: "plot"}, {From: "main", To: "sdk", Specifier: "sdk"},
		{From: "plot", To: "numpy", Specifier: "numpy"}, {From: "plot", To: "json", Specifier: "json"},
		{From: "sdk", To: "json", Specifier: "json"},
	}
	l := &lab{Subject: Subject{Costs: map[string]float64{"plot": 1, "numpy": 20, "json": 300, "sdk": 4000}}}
	g := graph{lab: l, roots: []string{"main"}, importsOf: map[string][]trace.Import{}}
	for _, i := range imports {
		g.importsOf[i.From] = append(g.importsOf[i.From], i)
	}
	plot := &candidate{imports[:1]}
	testenv.Equal(t, g.brings(plot, g.loaded([]*candidate{plot})), 21)
}
