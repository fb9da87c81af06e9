// Package soak builds the report tables for a soak test.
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

// Sections lists the tables of a soak test.
var Sections = []section.Section{
	{ID: "soak", Make: checks, Topic: section.Soak, Rank: 19},
	{ID: "soak-memory", Make: memoryRetained, Topic: section.Soak, Rank: 20},
}

func isSoaked(t *record.Target) bool { return t.Soak != nil }

// shownAs returns a cell that shows text, and that has csvValue in CSV files.
func shownAs(text, csvValue string) table.Cell { return table.Cell{Text: text, Plain: csvValue} }

func checks(r *section.Run) *table.Table {
	t := &table.Table{Title: "Soak test results", Columns: []table.Column{
		table.Label("id").Titled("test"), table.Label("target").AsHeadings(), table.Label("outcome").Titled("result"),
		table.Label("what was seen").Titled("details"),
		table.Label("holder").OnlyInCSV(),
	}}
	targets := r.Having(isSoaked)
	for _, target := range targets {
		add := func(f record.SoakFinding, outcome table.Cell) {
			t.Add(table.Text(f.ID), section.TargetCell(targets, target), outcome, table.Text(f.Message), table.Text(f.Holder))
		}
		for _, f := range target.Soak.Findings {
			outcome := shownAs("FAILED", "FOUND")
			if f.Allowed {
				outcome = shownAs("failed (allowed)", "allowed")
			} else if f.Old {
				outcome = shownAs("failed (also in base)", "old")
			}
			add(f, outcome)
			t.Recaps = append(t.Recaps, target.Name+", "+f.ID+": "+f.Message)
		}
		for _, f := range target.Soak.Inconclusive {
			add(f, table.Text("inconclusive"))
			t.Recaps = append(t.Recaps, target.Name+", "+f.ID+": "+f.Message)
		}
		for _, f := range target.Soak.Clear {
			add(f, shownAs("passed", "clear"))
			t.Note(`Each test is named after the problem that it looks for, so "passed" means that the problem was not found.`)
		}
		for _, f := range target.Soak.Unseen {
			add(f, shownAs("not tested", "not seen"))
		}
	}
	return t
}

func memoryRetained(r *section.Run) *table.Table {
	lines := &chart.Lines{Title: "Memory growth during the soak test", Parameter: "repetitions", Unit: "MB"}
	t := &table.Table{Title: "Memory retained per operation", Columns: []table.Column{
		table.Label("for each").Titled("operation"),
		table.Label("target").AsHeadings(),
		table.Figure("repetitions", "count"),
		table.Figure("retained", "kept_bytes"),
		table.Figure("95% interval", "kept_low_bytes", "kept_high_bytes"),
		table.Label("read from").Titled("measured in"),
	}}
	targets, noLeak := r.Having(isSoaked), "No memory leak was found."
	for _, target := range targets {
		if sentence := headline(target); sentence != "" && r.Shown.View == record.ViewTables {
			t.Headlines = append(t.Headlines, sentence)
		}
		for _, repetition := range target.Soak.Repetitions {
			retained := repetition.Telling()
			row := []table.Cell{table.Text(repetition.Of), section.TargetCell(targets, target), table.Count(repetition.Count)}
			if retained == nil {
				t.Add(append(row, table.NotMeasured)...)
				continue
			}
			source, low, high := shownAs("process memory", "outside"), retained.IntervalBytes[0], retained.IntervalBytes[1]
			if retained == repetition.Heap {
				source = table.Text(repetition.Runtime + "'s heap")
			}
			t.Add(append(row, table.Size(retained.Bytes), table.Number(show.Span(show.Bytes(low), show.Bytes(high)), low, high), source)...)
			name := repetition.Of
			if len(targets) > 1 {
				name = target.Name + ": " + name
			}
			addLine(lines, name, repetition)
			t.Chart = lines
			if retained.IsLeak && t.ChartTitle == "" {
				t.ChartTitle = fmt.Sprintf("%s leaks %s per %s.", target.Name, show.Bytes(retained.Bytes), repetition.Of)
			}
			if retained.IsUndecided {
				noLeak = "Memory grew, but the run was too short to distinguish a leak from a cache."
			}
			if len(repetition.Calls) > 1 {
				t.Note("Calls: " + section.TallyText(repetition.Calls, 10) + ".")
			}
		}
	}
	t.ChartNote = "The first 40% of each run is ignored, while caches and JIT compilers warm up."
	t.Note(t.ChartNote)
	if len(t.Rows) == 1 {
		lines.Parameter = t.Rows[0][0].Text + "s"
	}
	t.ChartTitle = cmp.Or(t.ChartTitle, noLeak)
	return t
}

// headline summarizes a target's memory in one sentence. It describes the first leak, or else the first inconclusive growth.
// It returns "" if there is neither, because the verdict's headline then has the result.
func headline(target *record.Target) string {
	soak := target.Soak
	if r, f := firstWithResult(soak, soak.Findings); r != nil {
		sentence := fmt.Sprintf("%s leaks %s per %s", target.Name, show.Bytes(r.Telling().Bytes), r.Of)
		if f.Holder != "" {
			sentence += ", retained by " + f.Holder
		}
		return sentence + "."
	}
	if r, _ := firstWithResult(soak, soak.Inconclusive); r != nil {
		return fmt.Sprintf("%s grew by %s per %s over %s, which could be a leak or a cache.", target.Name,
			show.Bytes(r.Telling().Bytes), r.Of, show.Plural(r.Count, r.Of))
	}
	return ""
}

// leakChecks maps each workload to the ID of its memory leak check.
var leakChecks = map[string]string{
	record.OfCall: "leak-call", record.OfSession: "leak-session", record.OfAbandoned: "leak-abandoned", record.OfRejected: "leak-rejected",
}

// firstWithResult returns the first measured repetition whose leak check is in results, and that result. It returns nil if there is none.
func firstWithResult(soak *record.Soak, results []record.SoakFinding) (*record.Repetition, record.SoakFinding) {
	for _, r := range soak.Repetitions {
		for _, result := range results {
			if result.ID == leakChecks[r.Of] && r.Telling() != nil {
				return &r, result
			}
		}
	}
	return nil, record.SoakFinding{}
}

// addLine plots memory relative to the lowest sample. That is usually the first one, unless it includes garbage from startup.
func addLine(lines *chart.Lines, name string, repetition record.Repetition) {
	usage := func(sample record.SoakSample) int64 {
		if repetition.Telling() == repetition.Heap {
			return *sample.HeapBytes
		}
		return sample.AllocatedBytes
	}
	lowest := usage(slices.MinFunc(repetition.Samples, func(a, b record.SoakSample) int { return cmp.Compare(usage(a), usage(b)) }))
	for _, sample := range repetition.Samples {
		lines.Add(name, chart.Point{X: float64(sample.Count), Y: float64(usage(sample)-lowest) / 1e6})
	}
}
