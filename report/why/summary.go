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

func hasRemedies(t *record.Target) bool { return section.IsExplained(t) && len(t.Why.Remedies) > 0 }

// longestBesideRuntime leaves out what no author can change, unless there is nothing else.
func longestBesideRuntime(why *record.Why) record.StartPart {
	parts := slices.DeleteFunc(slices.Clone(why.Parts), func(p record.StartPart) bool { return p.Kind == record.PartRuntime })
	if len(parts) == 0 {
		parts = why.Parts
	}
	return slices.MaxFunc(parts, byTime)
}

// bestRemedies is the tables of parts and of remedies, in one line a server.
func bestRemedies(r *section.Run) *table.Table {
	explained := r.Having(section.IsExplained)
	if len(explained) <= section.ManyServers || !slices.ContainsFunc(explained, hasRemedies) {
		return nil
	}
	explained = slices.DeleteFunc(slices.Clone(explained), func(t *record.Target) bool { return len(t.Why.Parts) == 0 })
	t := &table.Table{Title: "The longest part of each start beside its runtime, and the best proven remedy", Columns: []table.Column{
		table.Label("target"),
		table.Label("longest part"),
		table.Figure("of the start", "part_percent"),
		table.Label("remedy"),
		table.Figure("saves", "saves_ms"),
		table.Figure("95% interval", "low_ms", "high_ms"),
		table.Figure("share", "percent"),
	}}
	var shares []float64
	for _, target := range explained {
		longest := longestBesideRuntime(target.Why)
		cells := []table.Cell{table.Text(target.Name), table.Text(longest.Name), section.ShareOf(longest.MS, target.Startup.MedianMS)}
		best := bestProven(target)
		if best == nil {
			t.Add(append(cells, table.Text("none proven"), table.Blank, table.Blank, table.Blank)...)
			continue
		}
		t.Add(append(cells, table.Text(best.ID), table.MS(*best.SavesMS), saving(*best).Cells()[1],
			section.ShareOf(*best.SavesMS, best.Before.MedianMS))...)
		shares = append(shares, *best.SavesMS/best.Before.MedianMS)
	}
	if len(shares) > 0 {
		t.Note(fmt.Sprintf("A remedy was proven for %d of %d, and saves a median of %s of their start. A share is of the start "+
			"in that remedy's own rounds. The best of several is apt to read a little high.",
			len(shares), len(explained), show.Percent(stat.Median(shares))))
	}
	return t
}
