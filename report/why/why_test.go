package why

import (
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/report/section"
)

func explained(name string, ms float64, parts ...record.StartPart) *record.Target {
	return &record.Target{Name: name, Startup: record.NewTiming([]float64{ms, ms, ms, ms, ms, ms}), Why: &record.Why{Parts: parts}}
}

func TestThePartsBeyondTheTopAreSummedInOneRow(t *testing.T) {
	run := &record.Run{Targets: []*record.Target{explained("s", 100,
		record.StartPart{Name: "zod", Kind: record.PartPackage, MS: 60},
		record.StartPart{Name: "node itself", Kind: record.PartRuntime, MS: 30},
		record.StartPart{Name: "main.js", Kind: record.PartOwn, MS: 10})}}
	parts := startParts(&section.Run{Given: run, Whole: run, Shown: run, Top: 1})
	parts.Prune()
	testenv.Equal(t, parts.Shown().Grid(strings.Clone), [][]string{
		{"part", "kind", "time", "share"},
		{"zod", "package", "60.0 ms", "60%"},
		{"(2 more)", "", "40.0 ms", "40%"},
	})
	testenv.Equal(t, parts.Headlines, []string{"s starts in 100 ms. 60% of that is packages."})
}

func TestAGapIsExplainedOnlyIfTheIntervalsBearItOut(t *testing.T) {
	fast := explained("fast", 100, record.StartPart{Kind: record.PartOwn, MS: 100})
	slow := explained("slow", 300, record.StartPart{Kind: record.PartOwn, MS: 100}, record.StartPart{Kind: record.PartWaiting, MS: 200})
	testenv.Equal(t, gapInASentence(fast, slow), "slow starts in 300 ms, and fast in 100 ms: +200 ms in waiting.")
	slow.Startup.IntervalMS[0] = 90
	testenv.Equal(t, gapInASentence(fast, slow), "")
}
