package why

import (
	"slices"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/report/chart"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

func explained(name string, ms float64, parts ...record.StartPart) *record.Target {
	return &record.Target{Name: name, Startup: record.NewTiming([]float64{ms, ms, ms, ms, ms, ms}), Why: &record.Why{Parts: parts}}
}

func TestThePartsBeyondTheTopAreSummedInOneRow(t *testing.T) {
	run := &record.Run{Targets: []*record.Target{explained("s", 100,
		record.StartPart{Name: "zod", Kind: record.PartPackage, MS: 60},
		record.StartPart{Name: "node runtime", Kind: record.PartRuntime, MS: 30},
		record.StartPart{Name: "main.js", Kind: record.PartOwn, MS: 10})}}
	parts := startupParts(&section.Run{Given: run, Whole: run, Shown: run, Top: 1})
	parts.Prune()
	testenv.Equal(t, parts.Shown().Grid(strings.Clone), [][]string{
		{"part", "kind", "time", "share"},
		{"zod", "dependency", "60.0 ms", "60%"},
		{"(2 more)", "", "40.0 ms", "40%"},
	})
	testenv.Equal(t, parts.Headlines, []string{"s starts in 100 ms. Loading dependencies takes 60% of that time."})
}

func TestAGapIsExplainedOnlyIfTheIntervalsDoNotOverlap(t *testing.T) {
	fast := explained("fast", 100, record.StartPart{Kind: record.PartOwn, MS: 100})
	slow := explained("slow", 300, record.StartPart{Kind: record.PartOwn, MS: 100}, record.StartPart{Kind: record.PartWaiting, MS: 200})
	testenv.Equal(t, describeGap(fast, slow), "slow starts in 300 ms and fast in 100 ms. The difference comes from: waiting +200 ms.")
	slow.Startup.IntervalMS[0] = 90
	testenv.Equal(t, describeGap(fast, slow), "")
}

func runOf(targets ...*record.Target) *section.Run {
	run := &record.Run{Targets: targets}
	return &section.Run{Given: run, Whole: run, Shown: run, Top: 10}
}

func TestChartTitlesStateAFindingWithAFigure(t *testing.T) {
	fast := explained("fast", 100, record.StartPart{Name: "main.js", Kind: record.PartOwn, MS: 100})
	slow := explained("fastmcp/python", 400, record.StartPart{Name: "pydantic", Kind: record.PartPackage, MS: 284},
		record.StartPart{Name: "server.py", Kind: record.PartOwn, MS: 116})
	run := runOf(fast, slow)
	const want = "Loading dependencies takes 71% of fastmcp/python's startup (284 ms of 400 ms)."
	testenv.Equal(t, startupParts(run).ChartTitle, want)
	testenv.Equal(t, startupKinds(run).ChartTitle, want)
	testenv.Equal(t, remedies(run).ChartTitle, "No optimization gave a verified saving.")

	fast.Why.Remedies = []record.Remedy{saved("direct", "", 10, fast)}
	slow.Why.Remedies = []record.Remedy{saved("bytecode", "", 100, slow)}
	const best = `"Precompile Python bytecode" saves 25% of fastmcp/python's startup (100 ms of 400 ms).`
	testenv.Equal(t, remedies(run).ChartTitle, best)
	testenv.Equal(t, remedies(runOf(append(slices.Repeat([]*record.Target{fast}, section.ManyServers), slow)...)).ChartTitle, best)
}

func saved(id, title string, ms float64, target *record.Target) record.Remedy {
	return record.Remedy{
		ID: id, Title: title, Outcome: record.RemedySaves, Before: target.Startup, SavesMS: &ms, LowMS: new(ms - 1), HighMS: new(ms + 1),
	}
}

func TestTheHeadlineNamesTheLauncher(t *testing.T) {
	target := explained("s", 100, record.StartPart{Name: "pyenv shim", Kind: record.PartLauncher, MS: 59},
		record.StartPart{Name: "python runtime", Kind: record.PartRuntime, MS: 41})
	testenv.Equal(t, startupHeadline(target), "s starts in 100 ms. The launcher (pyenv shim) takes 59% of that time.")
}

func TestOldRecordsAreShownInTheCurrentWording(t *testing.T) {
	target := explained("s", 100, record.StartPart{Name: "off the processor", Kind: record.PartWaiting, MS: 60},
		record.StartPart{Name: "node itself", Kind: record.PartRuntime, MS: 40})
	target.Why.Flame = []record.Frame{{Name: "off the processor", Kind: record.PartWaiting, MS: 60}}
	target.Why.Remedies = []record.Remedy{saved("pause-gc", "pause the collector", 10, target), saved("unknown", "do it", 5, target)}
	parts, tried := startupParts(runOf(target)), remedies(runOf(target))
	testenv.Equal(t, parts.Rows[0][0], table.Cell{Text: "off-CPU", Plain: "off the processor"})
	testenv.Equal(t, parts.Rows[1][0].Text, "node runtime")
	testenv.Equal(t, parts.Chart.(*chart.Flame).Panels[0].Frames[0].Name, "off-CPU")
	testenv.Equal(t, target.Why.Flame[0].Name, "off the processor")
	testenv.Equal(t, tried.Rows[0][0], table.Cell{Text: "Disable GC during imports", Plain: "pause the collector"})
	testenv.Equal(t, tried.Rows[1][0].Text, "do it")
}
