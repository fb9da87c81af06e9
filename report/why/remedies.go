package why

import (
	"fmt"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/chart"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

// remedies lists each optimization that was tried, with the time that it saved.
func remedies(r *section.Run) *table.Table {
	explained := r.Having(section.IsProfiled)
	intervals := &chart.Intervals{Title: "Startup time saved by each optimization", Unit: "ms"}
	t := &table.Table{Title: "Optimizations, measured on a copy", Detail: len(explained) > section.ManyServers, Columns: []table.Column{
		table.Label("remedy").Titled("optimization"),
		table.Label("id").OnlyInCSV(),
		table.Label("target").AsHeadings(),
		table.Figure("before", "before_ms"),
		table.Figure("saves", "saves_ms"),
		table.Figure("95% interval", "low_ms", "high_ms"),
		table.Figure("share", "percent"),
		table.Figure("lines", "lines_changed"),
		table.Figure("package size", "added_bytes"),
		table.Label("outcome").Titled("result"),
	}}
	for _, target := range explained {
		for _, remedy := range target.Why.Remedies {
			saved, cells := saving(remedy), []table.Cell{table.Blank, table.Blank, table.Blank}
			before := table.Blank
			if saved != nil {
				cells = append(saved.Cells(), table.Blank)
				name := strings.TrimPrefix(section.TargetCell(explained, target).Text+": "+title(remedy), ": ")
				intervals.Rows = append(intervals.Rows, saved.ChartRow(name, target))
				t.Chart = intervals
				before = table.MS(remedy.Before.MedianMS)
				t.Note("Each saving compares launches with and without the change, in the same rounds.")
				cells[0].Text, cells[2] = show.MS(saved.Value), section.ShareOf(max(0, saved.Value), remedy.Before.MedianMS)
			}
			if saved != nil && !saved.HasInterval() {
				cells[1].Text = ""
			}
			if remedy.Outcome != record.RemedySaves && remedy.Reason != record.OnlyEstimated {
				cells[2] = table.Blank
			}
			if remedy.Outcome == record.RemedySaves && saved != nil && (remedy.Files == nil || isPatch(target, remedy)) {
				t.Snippets = append(t.Snippets, howTo(remedy, section.TargetCell(explained, target).Text))
			}
			if remedy.Reason == record.OnlyEstimated {
				t.Note("An estimate comes from a few rounds. Use --remedy ID to measure it fully and get its patch.")
			}
			lines, growth := costs(remedy)
			if remedy.Ceiling && saved != nil {
				t.Note("The saving from lazy imports is an upper bound: the imports were removed for the measurement, " +
					"and a real change moves their time to the first call.")
			}
			t.Add(table.Cell{Text: title(remedy), Plain: remedy.Title}, table.Text(remedy.ID), section.TargetCell(explained, target),
				before, cells[0], cells[1], cells[2], lines, growth, outcome(remedy))
		}
		if best := bestRemedy(target); best != "" && len(explained) <= section.ManyServers {
			t.Headlines = append(t.Headlines, strings.TrimPrefix(section.TargetCell(explained, target).Text+": "+best, ": "))
		}
	}
	t.ChartTitle = savingClaim(explained)
	return t
}

func isPatch(target *record.Target, r record.Remedy) bool {
	return target.Patch != nil && target.Patch.Remedy == r.ID
}

// costs returns the cells for the size of an optimization's patch, and for what the patch adds to the package.
func costs(r record.Remedy) (lines, growth table.Cell) {
	lines, growth = table.Blank, table.Blank
	if r.LinesChanged > 0 {
		lines = table.Count(r.LinesChanged)
	}
	if r.AddedBytes != nil {
		growth = table.Count(int(*r.AddedBytes))
		growth.Text = "+" + show.Bytes(*r.AddedBytes)
		if *r.AddedBytes < 0 {
			growth.Text = "-" + show.Bytes(-*r.AddedBytes)
		}
	}
	return lines, growth
}

// savingClaim returns a chart title that states the verified saving with the largest share of its target's startup.
func savingClaim(explained []*record.Target) string {
	claim, largest := "No optimization gave a verified saving.", 0.0
	for _, target := range explained {
		best := bestVerified(target)
		if best == nil {
			continue
		}
		if share := *best.SavesMS / best.Before.MedianMS; share > largest {
			largest = share
			claim = fmt.Sprintf("%q saves %s of %s's startup (%s of %s).", title(*best), show.Percent(share), target.Name,
				show.MS(*best.SavesMS), show.MS(best.Before.MedianMS))
		}
	}
	return claim
}

func saving(r record.Remedy) *section.Difference {
	if r.SavesMS == nil || r.Before == nil {
		return nil
	}
	return &section.Difference{Value: *r.SavesMS, Low: r.LowMS, High: r.HighMS, Format: show.MS}
}

// outcome shows what came of an optimization, and why. CSV keeps the outcome in the record.
func outcome(r record.Remedy) table.Cell {
	shown, reason := r.Outcome, ""
	if r.Outcome == record.RemedySaves {
		shown = "faster"
	}
	if r.Reason != "" {
		reason = ": " + show.Clip(r.Reason, 200)
	}
	if r.Reason == record.OnlyEstimated {
		return table.Cell{Text: "estimate (" + r.ID + ")", Plain: r.Outcome + reason}
	}
	return table.Cell{Text: shown + reason, Plain: r.Outcome + reason}
}

// howTo returns the instructions for applying an optimization.
func howTo(r record.Remedy, target string) table.Snippet {
	lines, name := strings.Split(r.How, "\n"), strings.TrimPrefix(target+": "+title(r), ": ")
	if r.Files == nil {
		return table.Snippet{Lead: fmt.Sprintf("[%s] %s", name, lines[0]), Lines: lines[1:]}
	}
	lead := fmt.Sprintf("[%s] The patch edits %s:", name, show.FirstNames(r.Files, 4))
	return table.Snippet{Lead: lead, Lines: lines}
}

// bestVerified returns the optimization with the largest verified saving, or nil. It skips savings that are only an upper bound, and
// edits that did not become the patch. The record lists the best optimization first.
func bestVerified(target *record.Target) *record.Remedy {
	for _, r := range target.Why.Remedies {
		isARunnerUp := r.Files != nil && !isPatch(target, r)
		if r.Outcome == record.RemedySaves && !r.Ceiling && !isARunnerUp && saving(r).HasInterval() {
			return &r
		}
	}
	return nil
}

func bestRemedy(target *record.Target) string {
	r := bestVerified(target)
	if r == nil {
		return ""
	}
	best := fmt.Sprintf("Best optimization: %s. On a test copy, this saved %s (%s of %s; 95%% confidence interval %s).", title(*r),
		show.Percent(*r.SavesMS/r.Before.MedianMS), show.MS(*r.SavesMS), show.MS(r.Before.MedianMS), saving(*r).Span())
	if !isPatch(target, *r) {
		return best
	}
	if r.LinesChanged > 0 {
		best += fmt.Sprintf(" Its patch changes %s in %s.", show.Plural(r.LinesChanged, "line"), show.Plural(len(r.Files), "file"))
	}
	if r.AddedBytes != nil && *r.AddedBytes > r.PackageBytes/10 {
		best += fmt.Sprintf(" The package grows from %s to %s.", show.Bytes(r.PackageBytes), show.Bytes(r.PackageBytes+*r.AddedBytes))
	}
	return best + " " + target.Patch.Unchecked
}
