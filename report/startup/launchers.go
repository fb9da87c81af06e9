package startup

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/chart"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

const nearEmptyNote = "Around a near-empty server the figure is the launcher's own cost; elsewhere it has that server's noise too."

func withNetwork(r *section.Run, t *record.Target) string {
	if section.Network(t) == "" || r.OwnNames[t.Name] {
		return t.Name
	}
	return t.Name + " (" + section.Network(t) + ")"
}

func launchers(r *section.Run) *table.Table {
	intervals := &chart.Intervals{Title: "What each launcher adds to the direct launch", Unit: "ms"}
	t := &table.Table{Title: intervals.Title + ", round by round", Chart: intervals, Columns: []table.Column{
		table.Label("target"),
		table.Figure("adds", "adds_ms"),
		table.Figure("95% interval", "adds_low_ms", "adds_high_ms"),
		table.Figure("memory added", "memory_difference_bytes").IfThereIsRoom(),
		table.Figure("95% interval", "memory_low_bytes", "memory_high_bytes").IfThereIsRoom(),
		table.Label("network"),
	}}
	for _, target := range r.Having(r.IsLaunched) {
		added, memory := section.InTime(target.VersusDirect.Startup), section.InSize(target.VersusDirect.Memory).Cells()
		t.Add(table.Text(target.Name), added.Cells()[0], added.Cells()[1], memory[0], memory[1], table.Text(section.Network(target)))
		intervals.Rows = append(intervals.Rows, added.ChartRow(withNetwork(r, target), target))
	}
	t.Recaps, t.Claim = launcherFindings(r), section.LargestDifference(intervals)
	if slices.ContainsFunc(r.Having(r.IsLaunched), r.IsNearEmpty) {
		t.Note(nearEmptyNote)
	}
	section.NoteSharedPages(t, r.Having(r.IsLaunched))
	return t
}

// launcherFindings give the figures that people ask for: a launcher's own cost, and that of a look-up. Failing those, the largest.
func launcherFindings(r *section.Run) (findings []string) {
	clear := r.Having(func(t *record.Target) bool {
		return r.IsLaunched(t) && section.InTime(t.VersusDirect.Startup).IsClear() && t.VersusDirect.Startup.DifferenceMS > 0
	})
	sentence := func(t *record.Target) string {
		added, to := section.InTime(t.VersusDirect.Startup), "to every start of "+t.Server
		if r.IsNearEmpty(t) {
			to = "by itself"
		}
		how := map[string]string{"offline": ", offline,", "registry": ", with its registry look-up,"}
		return fmt.Sprintf("%s%s adds %s %s (95%% interval %s).", t.Launcher, how[section.Network(t)], show.MS(added.Value), to,
			added.Span())
	}
	for _, t := range clear {
		if r.IsNearEmpty(t) || section.Network(t) == "registry" {
			findings = append(findings, sentence(t))
		}
	}
	if findings == nil && len(clear) > 0 {
		byCost := func(a, b *record.Target) int {
			return cmp.Compare(a.VersusDirect.Startup.DifferenceMS, b.VersusDirect.Startup.DifferenceMS)
		}
		findings = []string{sentence(slices.MaxFunc(clear, byCost))}
	}
	return findings
}
