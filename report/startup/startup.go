// Package startup contains the report sections on startup time and memory.
package startup

import (
	"fmt"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/chart"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

// Details lists the startup sections that come after the sections of package why.
var Details = []section.Section{
	{ID: "phases", Make: phases, Topic: section.Startup, Spare: 9},
	{ID: "memory", Make: memory, Topic: section.Startup, Method: section.OfMemory},
	{ID: "cold", Make: cold, Topic: section.Cold, Answers: []string{record.ViewSetup}},
}

// Sections lists the main startup sections, which come first.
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

// tailName returns the heading of the p95 column. With few samples, the 95th percentile is the maximum.
func tailName(samples int) string {
	if samples < section.LeastForP95 {
		return "max"
	}
	return "p95"
}

func toolTokens(t *record.Target) table.Cell {
	return table.Of(t.Tools, func(tools *record.Tools) table.Cell { return table.Count(tools.Tokens) })
}

// medianOf returns a phrase such as "median of 25 launches", or "median of at least 25 launches" if the counts differ.
func medianOf(timed []*record.Target, singular, plural string) string {
	fewest, most := section.SampleCounts(timed)
	noun := plural
	if fewest == 1 {
		noun = singular
	}
	if fewest < most {
		return "median of at least " + show.Count(fewest) + " " + noun
	}
	return "median of " + show.Count(fewest) + " " + noun
}

func spawned(r *section.Run) *table.Table {
	return timings(r, r.Having(section.IsSpawned), "Startup time", "from spawn to tools/list", "launch", "launches")
}

func connections(r *section.Run) *table.Table {
	connected := r.Having(func(t *record.Target) bool { return section.IsTimed(t) && t.IsConnection() })
	return timings(r, connected, "Connection time", "from connecting to tools/list", "connection", "connections")
}

// timings returns a table of the targets' times. Singular and plural name one sample, such as a launch.
func timings(r *section.Run, timed []*record.Target, subject, span, singular, plural string) *table.Table {
	if len(timed) == 0 {
		return nil
	}
	fewest, most := section.SampleCounts(timed)
	title := subject + ", " + span
	t := &table.Table{
		Title: fmt.Sprintf("%s (%s)", title, medianOf(timed, singular, plural)),
		Columns: []table.Column{
			table.Label("target"),
			table.Figure("median", "median_ms"),
			section.IntervalColumn,
			table.Figure("min", "min_ms").IfThereIsRoom(),
			table.Figure(tailName(fewest), "p95_ms").IfThereIsRoom(),
			table.Figure("failed", "failed"),
			table.Figure("memory", "memory_bytes"),
			table.Figure(section.FullJSON, "tokens"),
		},
	}
	dots := &chart.Dots{Title: title, Unit: "ms"}
	for _, target := range timed {
		s := target.Startup
		t.Add(table.Cell{Text: nameWithNetwork(r, target), Plain: target.Name}, table.MS(s.MedianMS), section.Interval(s),
			section.PlainFigure(s.MinMS),
			section.PlainFigure(s.P95MS), table.CountIfAny(s.Failed), residentMemory(target), toolTokens(target))
		dots.Rows = append(dots.Rows, dotRow(target, nameWithNetwork(r, target), s))
		if s.IntervalMS == nil {
			t.Notes = []string{"A 95% confidence interval needs at least 6 runs."}
		}
	}
	t.ChartNote = r.Key(timed)
	if t.ChartNote != "" {
		t.Note(t.ChartNote)
	}
	section.NoteSharedPages(t, timed)
	t.Chart, t.ChartTitle = dots, section.SpanOfDots(subject, dots)
	if fewest < section.LeastForP95 && most >= section.LeastForP95 {
		t.Note("For targets with 20 or more runs, the max column shows the 95th percentile.")
	}
	return t
}

// runtimes returns a table of how long each runtime takes to run an empty program.
func runtimes(r *section.Run) *table.Table {
	t := &table.Table{Title: "Time to run an empty program, from spawn to exit", Columns: []table.Column{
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
