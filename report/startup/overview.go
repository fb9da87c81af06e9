package startup

import (
	"fmt"
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

// overview combines the startup and launcher tables, for the terminal summary of the built-in suite.
func overview(r *section.Run) *table.Table {
	timed := r.Having(section.IsSpawned)
	if !r.ComparesSDKs() || len(timed) == 0 {
		return nil
	}
	title := fmt.Sprintf("Startup time by launcher, from spawn to tools/list (%s)", medianOf(timed, "launch", "launches"))
	t := &table.Table{Title: title, Digest: true, Columns: []table.Column{
		table.Label("target"),
		table.Figure("median", "median_ms"),
		section.IntervalColumn,
		table.Figure("launcher adds", "adds_ms"),
		table.Figure("95% interval", "adds_low_ms", "adds_high_ms"),
	}}
	for _, target := range timed {
		adds := []table.Cell{table.Blank, table.Blank}
		if r.IsLaunched(target) {
			adds = section.InTime(target.VersusDirect.Startup).Cells()
			if adds[0].Text == table.NotSignificant { // the full phrase makes the table too wide for the terminal
				adds[0].Text = "not significant"
			}
		}
		name := table.Cell{Text: nameWithNetwork(r, target), Plain: target.Name}
		t.Add(name, table.MS(target.Startup.MedianMS), section.Interval(target.Startup), adds[0], adds[1])
	}
	if key := r.Key(timed); key != "" {
		t.Note(key)
	}
	if slices.ContainsFunc(timed, func(target *record.Target) bool { return section.Network(target) == "registry" }) {
		t.Note(`"offline" launchers use their cache, and "registry" launchers check npm or PyPI on every launch.`)
	}
	if slices.ContainsFunc(timed, r.IsNearEmpty) {
		t.Note(nearEmptyNote)
	}
	return t
}
