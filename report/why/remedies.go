package why

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/chart"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

func remedies(r *section.Run) *table.Table {
	explained := r.Having(section.IsExplained)
	intervals := &chart.Intervals{Title: "What each remedy saved", Unit: "ms"}
	t := &table.Table{Title: "Remedies, tried on a copy", Detail: len(explained) > section.ManyServers, Columns: []table.Column{
		table.Label("remedy"),
		table.Label("id").InCSVAlone(),
		table.Label("target").AsHeadings(),
		table.Figure("from", "before_ms"),
		table.Figure("saves", "saves_ms"),
		table.Figure("95% interval", "low_ms", "high_ms"),
		table.Figure("share", "percent"),
		table.Label("outcome"),
	}}
	for _, target := range explained {
		for _, remedy := range target.Why.Remedies {
			saved, cells := saving(remedy), []table.Cell{table.Blank, table.Blank, table.Blank}
			before := table.Blank
			if saved != nil {
				cells = append(saved.Cells(), table.Blank)
				name := strings.TrimPrefix(section.TargetCell(explained, target).Text+": "+remedy.Title, ": ")
				intervals.Rows = append(intervals.Rows, saved.ChartRow(name, target))
				t.Chart = intervals
				before = table.MS(remedy.Before.MedianMS)
				t.Note("Each saving is from a start without the change, in the same rounds.")
			}
			if saved != nil && !saved.HasInterval() {
				cells[1].Text = ""
			}
			if remedy.Outcome == record.RemedySaves && saved != nil {
				cells[0].Text, cells[2] = show.MS(saved.Value), section.ShareOf(saved.Value, remedy.Before.MedianMS)
				if remedy.Files == nil || target.Patch != nil && target.Patch.Remedy == remedy.ID {
					t.Snippets = append(t.Snippets, howTo(remedy, section.TargetCell(explained, target).Text, target.Patch))
				}
			}
			if remedy.Ceiling && saved != nil {
				t.Note("The figure for lazy imports is a ceiling: they were left out, " +
					"and a real change moves their time to the first call.")
			}
			t.Add(table.Text(remedy.Title), table.Text(remedy.ID), section.TargetCell(explained, target), before, cells[0], cells[1],
				cells[2],
				outcome(remedy))
		}
		if best := bestRemedy(target); best != "" && len(explained) <= section.ManyServers {
			t.Headlines = append(t.Headlines, strings.TrimPrefix(section.TargetCell(explained, target).Text+": "+best, ": "))
		}
	}
	t.Claim = cmp.Or(t.Headlines...)
	if !slices.ContainsFunc(explained, func(t *record.Target) bool { return bestProven(t) != nil }) {
		t.Claim = "No remedy was proven."
	}
	return t
}

func saving(r record.Remedy) *section.Difference {
	if r.SavesMS == nil || r.Before == nil {
		return nil
	}
	return &section.Difference{Value: *r.SavesMS, Low: r.LowMS, High: r.HighMS, Format: show.MS}
}

func outcome(r record.Remedy) table.Cell {
	if r.Reason == "" {
		return table.Text(r.Outcome)
	}
	return table.Text(r.Outcome + ": " + show.Clip(r.Reason, 200))
}

func howTo(r record.Remedy, target string, patch *record.Patch) table.Snippet {
	lines, name := strings.Split(r.How, "\n"), strings.TrimPrefix(target+": "+r.Title, ": ")
	if r.Files == nil {
		return table.Snippet{Lead: fmt.Sprintf("[%s] %s", name, lines[0]), Lines: lines[1:]}
	}
	lead := fmt.Sprintf("[%s] --patch FILE writes this edit of %s. %s", name, strings.ReplaceAll(show.FirstFew(r.Files, 4), ";", ","),
		patch.Unchecked)
	return table.Snippet{Lead: lead, Lines: lines}
}

// bestProven is the largest saving that is no ceiling, or nil. The remedies come with the best first.
func bestProven(target *record.Target) *record.Remedy {
	for _, r := range target.Why.Remedies {
		isARunnerUp := r.Files != nil && (target.Patch == nil || target.Patch.Remedy != r.ID)
		if r.Outcome == record.RemedySaves && !r.Ceiling && !isARunnerUp && saving(r).HasInterval() {
			return &r
		}
	}
	return nil
}

func bestRemedy(target *record.Target) string {
	r := bestProven(target)
	if r == nil {
		return ""
	}
	return fmt.Sprintf("The best proven remedy, %q, saves %s (%s), which is %s of %s.", r.Title, show.MS(*r.SavesMS),
		saving(*r).Span(), show.Percent(*r.SavesMS/r.Before.MedianMS), show.MS(r.Before.MedianMS))
}
