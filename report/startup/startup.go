// Package startup has the sections on start-up and memory.
package startup

import (
	"fmt"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/report/chart"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

// Details are the sections that follow those of why.
var Details = []section.Section{
	{ID: "phases", Make: phases, Topic: section.Startup, Spare: 9},
	{ID: "memory", Make: memory, Topic: section.Startup, Method: section.OfMemory},
	{ID: "cold", Make: cold, Topic: section.Cold, Answers: []string{record.ViewSetup}},
}

// Sections lead the account of start-up.
var Sections = []section.Section{
	{
		ID: "overview", Make: overview, Topic: section.Startup,
		Answers: []string{record.ViewSuite}, Method: section.OfStartup | section.OfIntervals | section.OfDifferences,
	},
	{ID: "costs", Make: costs, Topic: section.Startup, Method: section.OfStartup | section.OfIntervals | section.OfInstall},
	{ID: "startup", Make: spawned, Topic: section.Startup, Rank: 11},
	{ID: "connections", Make: connections, Topic: section.Startup, Rank: 12},
	{ID: "versus", Make: versus, Topic: section.Startup, Rank: 10, Method: section.OfStartup | section.OfDifferences},
	{ID: "versus-cost", Make: versusCost, Topic: section.Startup, Spare: 7, Method: section.OfStartup | section.OfDifferences},
	{ID: "sweep", Make: sweep, Topic: section.Startup},
	{ID: "launchers", Make: launchers, Topic: section.Startup, Rank: 14, Method: section.OfStartup | section.OfDifferences},
	{ID: "runtimes", Make: runtimes, Topic: section.Startup, Spare: 6},
	{ID: "split", Make: split, Topic: section.Startup, Spare: 14, Method: section.OfStartup | section.OfIntervals | section.OfDifferences},
}

func tailName(samples int) string {
	if samples < section.LeastForP95 {
		return "max"
	}
	return "p95"
}

func toolTokens(t *record.Target) table.Cell {
	return table.Of(t.Tools, func(tools *record.Tools) table.Cell { return table.Count(tools.Tokens) })
}

func spawned(r *section.Run) *table.Table {
	return timings(r, r.Having(section.IsSpawned), "Start-up", "Start-up, spawn to tools/list")
}

func connections(r *section.Run) *table.Table {
	connected := r.Having(func(t *record.Target) bool { return section.IsTimed(t) && t.IsConnection() })
	return timings(r, connected, "The time to connect", "A new connection to tools/list")
}

func timings(r *section.Run, timed []*record.Target, subject, title string) *table.Table {
	if len(timed) == 0 {
		return nil
	}
	fewest, most := section.SampleCounts(timed)
	t := &table.Table{
		Title: fmt.Sprintf("%s (median of %s)", title, section.RunCount(timed)),
		Columns: []table.Column{
			table.Label("target"),
			table.Figure("median", "median_ms"),
			section.IntervalColumn,
			table.Figure("min", "min_ms").IfThereIsRoom(),
			table.Figure(tailName(fewest), "p95_ms").IfThereIsRoom(),
			table.Figure("failed", "failed"),
			table.Figure("memory", "memory_bytes"),
			table.Figure(section.AllKeys, "tokens"),
		},
	}
	dots := &chart.Dots{Title: title, Unit: "ms"}
	for _, target := range timed {
		s := target.Startup
		t.Add(table.Cell{Text: withNetwork(r, target), Plain: target.Name}, table.MS(s.MedianMS), section.Interval(s),
			section.PlainFigure(s.MinMS),
			section.PlainFigure(s.P95MS), table.CountIfAny(s.Failed), residentMemory(target), toolTokens(target))
		dots.Rows = append(dots.Rows, dotRow(target, withNetwork(r, target), s))
		if s.IntervalMS == nil {
			t.Notes = []string{"A 95% interval needs at least 6 runs."}
		}
	}
	t.ChartNote = r.Key(timed)
	if t.ChartNote != "" {
		t.Note(t.ChartNote)
	}
	section.NoteSharedPages(t, timed)
	t.Chart, t.Claim = dots, section.SpanOfDots(subject, dots)
	if fewest < section.LeastForP95 && most >= section.LeastForP95 {
		t.Note("With 20 runs or more, the column max is the 95th percentile.")
	}
	return t
}

func runtimes(r *section.Run) *table.Table {
	t := &table.Table{Title: "An empty program, spawn to exit", Columns: []table.Column{
		table.Label("runtime"),
		table.Figure("median", "median_ms"),
		section.IntervalColumn,
	}}
	for _, runtime := range r.Shown.Runtimes {
		if runtime.Empty == nil {
			t.Add(table.Text(runtime.Name), table.NotMeasured)
			continue
		}
		t.Add(table.Text(runtime.Name), table.MS(runtime.Empty.MedianMS), section.Interval(runtime.Empty))
	}
	return t
}
