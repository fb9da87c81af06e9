package startup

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

// phases returns a table of how long each phase of a launch takes.
func phases(r *section.Run) *table.Table {
	// The rest of the handshake is normally just a notification, whose handling by the server falls under tools/list.
	takesTime := func(p *record.Phases) bool { return p != nil && p.Handshake != nil && p.Handshake.MedianMS >= 1 }
	handshake := table.Figure("rest of handshake", "handshake_ms")
	if len(r.Having(func(t *record.Target) bool { return takesTime(t.Phases) })) == 0 {
		handshake = handshake.OnlyInCSV()
	}
	t := &table.Table{
		Title:  "Startup phases (medians)",
		Detail: len(r.Having(section.IsTimed)) > 2*section.ManyServers,
		Columns: []table.Column{
			table.Label("target"),
			table.Figure("spawn to first reply", "first_reply_ms"),
			handshake,
			table.Figure("tools/list", "listing_ms"),
			table.Figure("shutdown", "shutdown_ms"),
			table.Figure("CPU time", "cpu_ms"),
		},
	}
	for _, target := range r.Having(func(t *record.Target) bool { return t.Phases != nil }) {
		p := target.Phases
		t.Add(table.Text(target.Name), section.Median(p.FirstReply), section.Median(p.Handshake), section.Median(p.Listing),
			section.Median(p.Shutdown), section.Median(target.CPU))
		if p.Shutdown != nil {
			t.Note("Shutdown is the time from closing stdin until the server exits. It is not included in startup time.")
		}
	}
	return t
}

// split divides each target's median startup time into launcher, runtime, and imports and setup.
// The launcher's time is only counted if it is statistically significant.
func split(r *section.Run) *table.Table {
	stack := &chart.Stack{
		Title: "Startup time by launcher, runtime, and imports and setup", Unit: "ms",
		Series: []string{"launcher", "runtime", "imports and setup"},
	}
	t := &table.Table{Title: stack.Title, Chart: stack, Columns: []table.Column{
		table.Label("target"),
		table.Figure("launcher", "launcher_ms", "launcher_low_ms", "launcher_high_ms"),
		table.Figure("runtime", "runtime_ms", "runtime_low_ms", "runtime_high_ms"),
		table.Figure("imports and setup", "imports_ms", "imports_low_ms", "imports_high_ms"),
	}}
	t.Note("Parentheses show 95% confidence intervals, which need at least 6 rounds. " +
		"Runtime is the time to run an empty program. Imports and setup is the remainder.")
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
	t.ChartTitle = splitClaim(stack)
	return t
}

// splitClaim returns the chart's title, which names the largest part of the slowest startup.
func splitClaim(stack *chart.Stack) string {
	if len(stack.Rows) == 0 {
		return ""
	}
	slowest := slices.MaxFunc(stack.Rows, func(a, b chart.StackRow) int { return cmp.Compare(a.Sum(), b.Sum()) })
	if slowest.Sum() == 0 {
		return ""
	}
	largest := slices.Index(slowest.Values, slices.Max(slowest.Values))
	activities := []string{"in the launcher", "starting the runtime", "on imports and setup"}
	return fmt.Sprintf("Startup of %s takes %s, and %s of that time is spent %s.", slowest.Label, show.MS(slowest.Sum()),
		show.Percent(slowest.Values[largest]/slowest.Sum()), activities[largest])
}

// launcherPart returns the milliseconds to attribute to the launcher, and the table cell that shows them.
func launcherPart(target *record.Target) (counted float64, shown table.Cell) {
	if target.Direct {
		return 0, table.Blank
	}
	added := section.InTime(target.VersusDirect.Startup)
	switch {
	case added.IncludesZero():
		return 0, table.Number(table.NotSignificant, 0, *added.Low, *added.High)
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

// cold returns a table of launches with an empty package cache, next to the warm launches of the same targets.
func cold(r *section.Run) *table.Table {
	dots := &chart.Dots{Title: "Cold start: first launch with an empty cache (depends on network speed)", Unit: "ms"}
	t := &table.Table{Title: dots.Title, Chart: dots, Columns: []table.Column{
		table.Label("target"),
		table.Figure("median", "median_ms"),
		table.Figure("min", "min_ms"),
		table.Figure("max", "max_ms"),
		table.Figure("launches", "runs"),
		table.Figure("warm median", "warm_median_ms"),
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
	t.ChartTitle = section.SpanOfDots("Cold start time", &named)
	return t
}

func dotRow(target *record.Target, label string, t *record.Timing) chart.DotRow {
	return chart.DotRow{Label: label, Server: section.ServerOf(target), Samples: t.SamplesMS, Median: t.MedianMS, Interval: t.IntervalMS}
}
