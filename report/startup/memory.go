package startup

import (
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/chart"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

func residentMemory(t *record.Target) table.Cell {
	return table.Of(t.Memory, func(m *record.Memory) table.Cell { return table.Size(m.MedianBytes) })
}

// memory returns a table of each target's resident memory, split between the server and its launcher.
func memory(r *section.Run) *table.Table {
	stack := &chart.Stack{Title: "Resident memory of the process tree", Unit: "MB", Series: []string{"server", "launcher"}}
	t := &table.Table{Title: stack.Title + " (medians)", Chart: stack, Detail: true, Columns: []table.Column{
		table.Label("target"), table.Figure("total", "median_bytes"), table.Figure("server", "server_bytes"),
		table.Figure("launcher", "launcher_bytes"), table.Figure("once settled", "settled_bytes"),
	}}
	for _, target := range r.Having(func(t *record.Target) bool { return t.Memory != nil }) {
		m := target.Memory
		own := m.MedianBytes - m.LauncherBytes
		t.Add(table.Text(target.Name), table.Size(m.MedianBytes), table.Size(own), table.Size(m.LauncherBytes),
			table.Of(target.Settled.Bytes(), func(bytes *float64) table.Cell { return table.Size(*bytes) }))
		stack.Rows = append(stack.Rows, chart.StackRow{
			Label:  target.Name,
			Values: []float64{float64(own) / 1e6, float64(m.LauncherBytes) / 1e6},
			Total:  show.Bytes(m.MedianBytes),
		})
	}
	t.ChartNote = section.NoteSharedPages(t, r.Shown.Targets)
	t.ChartTitle = section.SpanOfBars("Memory use", "", stack)
	return t
}
