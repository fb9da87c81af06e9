package notes

import (
	"fmt"
	"math"
	"strconv"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/stat"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

// samples lists every raw sample in its own row, the "long" form that pandas and R expect.
func samples(r *section.Run) *table.Table {
	t := &table.Table{Title: "Every sample", OnRequest: true, Columns: []table.Column{
		table.Label("target"), table.Figure("round", "round"), table.Label("metric"), table.Figure("value", "value"),
	}}
	add := func(target, metric string, series stat.Series) {
		for round, value := range series {
			if !math.IsNaN(value) {
				t.Add(table.Text(target), table.Number(strconv.Itoa(round), float64(round)), table.Text(metric), section.PlainFigure(value))
			}
		}
	}
	for _, target := range r.Shown.Targets {
		name := target.Name
		add(name, record.MetricStartup, target.Startup.Series())
		if phases := target.Phases; phases != nil {
			add(name, "first_reply_ms", phases.FirstReply.Series())
			add(name, "handshake_ms", phases.Handshake.Series())
			add(name, "listing_ms", phases.Listing.Series())
			add(name, "shutdown_ms", phases.Shutdown.Series())
		}
		add(name, "cpu_ms", target.CPU.Series())
		add(name, record.MetricMemory, target.Memory.Series())
		add(name, record.MetricCold, target.Cold.Series())
		if session := target.Session; session != nil {
			add(name, record.MetricSessionTime, session.Latency.Series())
			for i, step := range session.Steps {
				add(name, fmt.Sprintf("step_%d_ms", i+1), step.Latency.Series())
			}
		}
		for _, m := range r.Metrics.All {
			if m.Measurement == "load" {
				add(name, m.Name, m.Samples(target))
			}
		}
	}
	for _, runtime := range r.Shown.Runtimes {
		add(runtime.Name, "empty_program_ms", runtime.Empty.Series())
	}
	return t
}
