// Package soak has the sections on a server's long life.
package soak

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

// Sections are those of a soak.
var Sections = []section.Section{
	{ID: "soak", Make: lookedFor, Topic: section.Soak, Rank: 19},
	{ID: "soak-memory", Make: memoryKept, Topic: section.Soak, Rank: 20},
}

func isSoaked(t *record.Target) bool { return t.Soak != nil }

func lookedFor(r *section.Run) *table.Table {
	t := &table.Table{Title: "What the soak looked for", Columns: []table.Column{
		table.Label("id"), table.Label("target").AsHeadings(), table.Label("outcome"), table.Label("what was seen"),
		table.Label("holder").InCSVAlone(),
	}}
	targets := r.Having(isSoaked)
	for _, target := range targets {
		add := func(f record.SoakFinding, outcome string) {
			t.Add(table.Text(f.ID), section.TargetCell(targets, target), table.Text(outcome), table.Text(f.Message), table.Text(f.Holder))
		}
		for _, f := range target.Soak.Findings {
			outcome := "FOUND"
			if f.Allowed {
				outcome = "allowed"
			} else if f.Old {
				outcome = "old"
			}
			add(f, outcome)
			t.Recaps = append(t.Recaps, target.Name+", "+f.ID+": "+f.Message)
		}
		for _, f := range target.Soak.Inconclusive {
			add(f, "inconclusive")
			t.Recaps = append(t.Recaps, target.Name+", "+f.ID+": "+f.Message)
		}
		for _, f := range target.Soak.Clear {
			add(f, "clear")
		}
		for _, f := range target.Soak.Unseen {
			add(f, "not seen")
		}
	}
	return t
}

func memoryKept(r *section.Run) *table.Table {
	lines := &chart.Lines{Title: "Memory gained as the work is repeated", Parameter: "the number of times", Unit: "MB"}
	t := &table.Table{Title: "Memory kept", Columns: []table.Column{
		table.Label("for each"), table.Label("target").AsHeadings(), table.Figure("times", "count"), table.Figure("kept", "kept_bytes"),
		table.Figure("95% interval", "kept_low_bytes", "kept_high_bytes"), table.Label("read from"),
	}}
	targets, noLeak := r.Having(isSoaked), "No memory leak was found."
	for _, target := range targets {
		for _, repetition := range target.Soak.Repetitions {
			kept := repetition.Telling()
			row := []table.Cell{table.Text(repetition.Of), section.TargetCell(targets, target), table.Count(repetition.Count)}
			if kept == nil {
				t.Add(append(row, table.NotMeasured)...)
				continue
			}
			source, low, high := "outside", kept.IntervalBytes[0], kept.IntervalBytes[1]
			if kept == repetition.Heap {
				source = repetition.Runtime + "'s heap"
			}
			t.Add(append(row, table.Size(kept.Bytes), table.Number(show.Span(show.Bytes(low), show.Bytes(high)), low, high),
				table.Text(source))...)
			name := repetition.Of
			if len(targets) > 1 {
				name = target.Name + ": " + name
			}
			addLine(lines, name, repetition)
			t.Chart = lines
			if kept.IsLeak && t.Claim == "" {
				t.Claim = fmt.Sprintf("%s keeps %s for each %s.", target.Name, show.Bytes(kept.Bytes), repetition.Of)
			}
			if kept.IsUndecided {
				noLeak = "Memory grew, but the run was too short to tell a leak from a cache."
			}
			if len(repetition.Calls) > 1 {
				t.Note("Calls: " + section.TallyText(repetition.Calls, 10) + ".")
			}
		}
	}
	t.ChartNote = "The first 40% of each run is left to caches and compilers, and only the rest is judged."
	t.Note(t.ChartNote)
	if len(t.Rows) == 1 {
		lines.Parameter = t.Rows[0][0].Text + "s"
	}
	t.Claim = cmp.Or(t.Claim, noLeak)
	return t
}

// addLine draws what was gained since the lowest point, which is the start but for garbage of the start-up.
func addLine(lines *chart.Lines, name string, repetition record.Repetition) {
	held := func(sample record.SoakSample) int64 {
		if repetition.Telling() == repetition.Heap {
			return *sample.HeapBytes
		}
		return sample.AllocatedBytes
	}
	least := held(slices.MinFunc(repetition.Samples, func(a, b record.SoakSample) int { return cmp.Compare(held(a), held(b)) }))
	for _, sample := range repetition.Samples {
		lines.Add(name, chart.Point{X: float64(sample.Count), Y: float64(held(sample)-least) / 1e6})
	}
}
