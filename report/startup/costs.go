package startup

import (
	"fmt"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/stat"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

// costs returns a table with one row per server: startup time, memory, install size and tokens. It is only for runs with many servers.
func costs(r *section.Run) *table.Table {
	measured := r.Having(func(t *record.Target) bool {
		return section.IsSpawned(t) && section.HasTools(t) && t.Memory != nil && t.Footprint != nil
	})
	if len(measured) <= section.ManyServers || r.ComparesSDKs() || len(r.Comparisons()) > 0 || r.Shown.History != nil {
		return nil
	}
	t := &table.Table{Title: "What each server costs", Detail: true, Columns: []table.Column{
		table.Label("target"),
		table.Figure("startup", "median_ms"),
		section.IntervalColumn,
		table.Figure("memory", "memory_bytes"),
		table.Figure("install", "bytes"),
		table.Figure("tools", "tools"),
		table.Figure(section.FullJSON, "tokens"),
		table.Figure(section.SentToModel, "model_tokens"),
	}}
	var starts, memories, installs, tokens []float64
	for _, each := range measured {
		t.Add(table.Text(each.Name), table.MS(each.Startup.MedianMS), section.Interval(each.Startup), table.Size(each.Memory.MedianBytes),
			table.Size(each.Footprint.Bytes), table.Count(each.Tools.Count), table.Count(each.Tools.Tokens),
			table.Count(each.Tools.ModelTokens))
		starts, memories = append(starts, each.Startup.MedianMS), append(memories, float64(each.Memory.MedianBytes))
		installs, tokens = append(installs, float64(each.Footprint.Bytes)), append(tokens, float64(each.Tools.ModelTokens))
	}
	section.NoteSharedPages(t, measured)
	t.Recaps = []string{fmt.Sprintf(
		"The median of these %d servers starts in %s, uses %s of memory, takes %s on disk, and sends %s to the model.",
		len(measured), show.MS(stat.Median(starts)), show.Bytes(int64(stat.Median(memories))), show.Bytes(int64(stat.Median(installs))),
		show.Plural(int(stat.Median(tokens)), "token"))}
	return t
}
