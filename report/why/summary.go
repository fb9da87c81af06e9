package why

import (
	"fmt"
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/stat"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

func hasRemedies(t *record.Target) bool { return section.IsProfiled(t) && len(t.Why.Remedies) > 0 }

// longestExceptRuntime returns the longest part outside the runtime, which an author cannot change. If all parts belong to the
// runtime, it returns the longest of them.
func longestExceptRuntime(why *record.Why) record.StartPart {
	var parts []record.StartPart
	for _, p := range why.Parts {
		if p.Kind != record.PartRuntime {
			parts = append(parts, p)
		}
	}
	if len(parts) == 0 {
		parts = why.Parts
	}
	return slices.MaxFunc(parts, byTime)
}

// bestRemedies summarizes the breakdown and the optimizations of many servers, with one row for each server.
func bestRemedies(r *section.Run) *table.Table {
	explained := r.Having(section.IsProfiled)
	if len(explained) <= section.ManyServers || !slices.ContainsFunc(explained, hasRemedies) {
		return nil
	}
	t := &table.Table{Title: "Longest part of startup (excluding the runtime) and best optimization", Columns: []table.Column{
		table.Label("target"),
		table.Label("longest part"),
		table.Figure("share of startup", "part_percent"),
		table.Label("remedy").Titled("optimization"),
		table.Figure("saves", "saves_ms"),
		table.Figure("95% interval", "low_ms", "high_ms"),
		table.Figure("share saved", "percent"),
	}}
	var shares []float64
	for _, target := range explained {
		if len(target.Why.Parts) == 0 {
			continue
		}
		longest := longestExceptRuntime(target.Why)
		cells := []table.Cell{
			table.Text(target.Name), partCell(longest.Name, longest.Kind), section.ShareOf(longest.MS, target.Startup.MedianMS),
		}
		best := bestVerified(target)
		if best == nil {
			t.Add(append(cells, table.Cell{Text: "none offered", Plain: "none proven"}, table.Blank, table.Blank, table.Blank)...)
			continue
		}
		t.Add(append(cells, table.Text(best.ID), table.MS(*best.SavesMS), saving(*best).Cells()[1],
			section.ShareOf(*best.SavesMS, best.Before.MedianMS))...)
		shares = append(shares, *best.SavesMS/best.Before.MedianMS)
	}
	if len(shares) > 0 {
		t.Note(fmt.Sprintf("An optimization was verified for %d of %s, with a median saving of %s of startup time. Each share is "+
			"relative to the unchanged server in the same rounds. Picking the best of several optimizations tends to overstate "+
			"the saving slightly.", len(shares), show.Plural(len(t.Rows), "server"), show.Percent(stat.Median(shares))))
	}
	return t
}
