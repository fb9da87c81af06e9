package startup

import (
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/chart"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

func phases(r *section.Run) *table.Table {
	t := &table.Table{
		Title:  "Phases of a start (medians)",
		Notes:  []string{"The handshake is only the client's turn after the first reply; the server's work on it falls in the listing."},
		Detail: len(r.Having(section.IsTimed)) > 2*section.ManyServers,
		Columns: []table.Column{
			table.Label("target"),
			table.Figure("to first reply", "first_reply_ms"),
			table.Figure("handshake", "handshake_ms"),
			table.Figure("listing", "listing_ms"),
			table.Figure("shutdown", "shutdown_ms"),
			table.Figure("CPU", "cpu_ms"),
		},
	}
	for _, target := range r.Having(func(t *record.Target) bool { return t.Phases != nil }) {
		p := target.Phases
		t.Add(table.Text(target.Name), section.Median(p.FirstReply), section.Median(p.Handshake), section.Median(p.Listing),
			section.Median(p.Shutdown), section.Median(target.CPU))
		if p.Shutdown != nil {
			t.Note("Shutdown, from closing stdin to the exit, is no part of start-up.")
		}
	}
	return t
}

// split cuts each start into three parts that sum to the row's median. A launcher's cost counts only if it is clear.
func split(r *section.Run) *table.Table {
	stack := &chart.Stack{
		Title: "Start-up as launcher, runtime and the rest", Unit: "ms", Series: []string{"launcher", "runtime", "imports and set-up"},
	}
	t := &table.Table{Title: stack.Title, Chart: stack, Columns: []table.Column{
		table.Label("target"),
		table.Figure("launcher", "launcher_ms", "launcher_low_ms", "launcher_high_ms"),
		table.Figure("runtime", "runtime_ms", "runtime_low_ms", "runtime_high_ms"),
		table.Figure("imports and set-up", "imports_ms", "imports_low_ms", "imports_high_ms"),
	}}
	t.Note("In brackets are 95% intervals, given six rounds. The runtime's part is its empty program, and the last part is what remains.")
	for _, target := range r.Having(section.IsSpawned) {
		empty := r.Whole.EmptyProgram(target)
		beyondRuntime := section.InTime(target.BeyondRuntime)
		if r.DirectLaunch(target) == nil || beyondRuntime == nil || empty == nil {
			continue
		}
		launcherMS, launcher := launcherPart(target)
		total := target.Startup.MedianMS
		parts := []float64{launcherMS, empty.MedianMS, total - launcherMS - empty.MedianMS}
		if parts[2] < 0 {
			continue
		}
		imports := withInterval(parts[2], nil)
		if beyondRuntime.HasInterval() {
			imports = withInterval(parts[2], []float64{min(parts[2], *beyondRuntime.Low-launcherMS),
				max(parts[2], *beyondRuntime.High-launcherMS)})
		}
		t.Add(table.Text(target.Name), launcher, withInterval(parts[1], empty.IntervalMS), imports)
		stack.Rows = append(stack.Rows, chart.StackRow{Label: target.Name, Values: parts,
			Total: withInterval(total, target.Startup.IntervalMS).Text})
	}
	t.Claim = section.LargestPart(stack)
	return t
}

// launcherPart gives the milliseconds to count, and their cell.
func launcherPart(target *record.Target) (counted float64, shown table.Cell) {
	if target.Direct {
		return 0, table.Blank
	}
	added := section.InTime(target.VersusDirect.Startup)
	switch {
	case added.HoldsZero():
		return 0, table.Number(table.NoClearDifference, 0, *added.Low, *added.High)
	case added.Value <= 0:
		return 0, table.Text("none")
	case added.HasInterval():
		return added.Value, withInterval(added.Value, []float64{*added.Low, *added.High})
	}
	return added.Value, table.MS(added.Value)
}

func withInterval(milliseconds float64, interval []float64) table.Cell {
	if len(interval) != 2 {
		return table.MS(milliseconds)
	}
	bounds := show.Span(show.Figure(interval[0]), show.Figure(interval[1]))
	return table.Number(show.MS(milliseconds)+" ("+bounds+")", milliseconds, interval[0], interval[1])
}

func cold(r *section.Run) *table.Table {
	dots := &chart.Dots{Title: "First launch with an empty cache; it depends on the network", Unit: "ms"}
	t := &table.Table{Title: dots.Title, Chart: dots, Columns: []table.Column{
		table.Label("target"),
		table.Figure("median", "median_ms"),
		table.Figure("min", "min_ms"),
		table.Figure("max", "max_ms"),
		table.Figure("runs", "runs"),
		table.Figure("warm", "warm_median_ms"),
	}}
	var named chart.Dots
	for _, target := range r.Having(func(t *record.Target) bool { return t.Cold != nil && len(t.Cold.SamplesMS) > 0 }) {
		c := target.Cold
		t.Add(table.Text(target.Name), table.MS(c.MedianMS), table.MS(c.MinMS), table.MS(slices.Max(c.SamplesMS)),
			table.Count(len(c.SamplesMS)), section.Median(target.Startup))
		dots.Rows = append(dots.Rows, dotRow(target, target.Name+", cold", c))
		named.Rows = append(named.Rows, dotRow(target, target.Name, c))
		if section.IsTimed(target) {
			warm := dotRow(target, target.Name+", warm", target.Startup)
			warm.Faint = true
			dots.Rows = append(dots.Rows, warm)
		}
	}
	t.Claim = section.SpanOfDots("A cold start", &named)
	return t
}

func dotRow(target *record.Target, label string, t *record.Timing) chart.DotRow {
	return chart.DotRow{Label: label, Server: section.ServerOf(target), Samples: t.SamplesMS, Median: t.MedianMS, Interval: t.IntervalMS}
}
