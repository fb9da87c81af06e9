package report

import (
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/chart"
)

func median(t *record.Timing) cell {
	return of(t, func(t *record.Timing) cell { return ms(t.MedianMS) })
}

func (r *Report) phases() *table {
	t := &table{
		title: "Phases of a start (medians)",
		notes: []string{
			"The handshake is only the client's turn after the first reply; the server's work on it falls in the listing.",
			"Shutdown, from closing stdin to the exit, is no part of start-up.",
		},
		detail: len(r.having(isTimed)) > 2*manyServers,
		columns: []column{
			label("target"),
			figure("to first reply", "first_reply_ms"),
			figure("handshake", "handshake_ms"),
			figure("listing", "listing_ms"),
			figure("shutdown", "shutdown_ms"),
			figure("CPU", "cpu_ms"),
		},
	}
	for _, target := range r.having(func(t *record.Target) bool { return t.Phases != nil }) {
		p := target.Phases
		t.add(text(target.Name), median(p.FirstReply), median(p.Handshake), median(p.Listing), median(p.Shutdown), median(target.CPU))
	}
	return t
}

// split cuts each start into three parts that sum to the row's median. A launcher's cost counts only if it is clear.
func (r *Report) split() *table {
	stack := &chart.Stack{
		Title: "Start-up as launcher, runtime and the rest", Unit: "ms", Series: []string{"launcher", "runtime", "imports and set-up"},
	}
	t := &table{title: stack.Title, chart: stack, columns: []column{
		label("target"),
		figure("launcher", "launcher_ms", "launcher_low_ms", "launcher_high_ms"),
		figure("runtime", "runtime_ms", "runtime_low_ms", "runtime_high_ms"),
		figure("imports and set-up", "imports_ms", "imports_low_ms", "imports_high_ms"),
	}}
	t.note("In brackets are 95% intervals. The runtime's part is its empty program, and the last part is what remains.")
	for _, target := range r.having(isSpawned) {
		empty := r.whole.EmptyProgram(target)
		beyondRuntime := inTime(target.BeyondRuntime)
		if r.direct(target) == nil || beyondRuntime == nil || empty == nil {
			continue
		}
		launcherMS, launcher := launcherPart(target)
		total := target.Startup.MedianMS
		parts := []float64{launcherMS, empty.MedianMS, total - launcherMS - empty.MedianMS}
		if parts[2] < 0 {
			continue
		}
		imports := withInterval(parts[2], nil)
		if beyondRuntime.hasInterval() {
			imports = withInterval(parts[2], []float64{min(parts[2], *beyondRuntime.low-launcherMS),
				max(parts[2], *beyondRuntime.high-launcherMS)})
		}
		t.add(text(target.Name), launcher, withInterval(parts[1], empty.IntervalMS), imports)
		stack.Rows = append(stack.Rows, chart.StackRow{Label: target.Name, Values: parts,
			Total: withInterval(total, target.Startup.IntervalMS).text})
	}
	t.claim = largestPart(stack)
	return t
}

// launcherPart gives the milliseconds to count, and their cell.
func launcherPart(target *record.Target) (counted float64, shown cell) {
	if target.Direct {
		return 0, blank
	}
	added := inTime(target.VersusDirect.Startup)
	switch {
	case added.holdsZero():
		return 0, number(noClearDifference, 0, *added.low, *added.high)
	case added.value <= 0:
		return 0, text("none")
	case added.hasInterval():
		return added.value, withInterval(added.value, []float64{*added.low, *added.high})
	}
	return added.value, ms(added.value)
}

func withInterval(milliseconds float64, interval []float64) cell {
	if len(interval) != 2 {
		return ms(milliseconds)
	}
	bounds := show.Span(show.Figure(interval[0]), show.Figure(interval[1]))
	return number(show.MS(milliseconds)+" ("+bounds+")", milliseconds, interval[0], interval[1])
}

func (r *Report) cold() *table {
	dots := &chart.Dots{Title: "First launch with an empty cache; it depends on the network", Unit: "ms"}
	t := &table{title: dots.Title, chart: dots, columns: []column{
		label("target"),
		figure("median", "median_ms"),
		figure("min", "min_ms"),
		figure("max", "max_ms"),
		figure("runs", "runs"),
		figure("warm", "warm_median_ms"),
	}}
	var named chart.Dots
	for _, target := range r.having(func(t *record.Target) bool { return t.Cold != nil && len(t.Cold.SamplesMS) > 0 }) {
		c := target.Cold
		t.add(text(target.Name), ms(c.MedianMS), ms(c.MinMS), ms(slices.Max(c.SamplesMS)), count(len(c.SamplesMS)), median(target.Startup))
		dots.Rows = append(dots.Rows, dotRow(target, target.Name+", cold", c))
		named.Rows = append(named.Rows, dotRow(target, target.Name, c))
		if isTimed(target) {
			warm := dotRow(target, target.Name+", warm", target.Startup)
			warm.Faint = true
			dots.Rows = append(dots.Rows, warm)
		}
	}
	t.claim = spanOfDots("A cold start", &named)
	return t
}

func dotRow(target *record.Target, label string, t *record.Timing) chart.DotRow {
	return chart.DotRow{Label: label, Server: serverOf(target), Samples: t.SamplesMS, Median: t.MedianMS, Interval: t.IntervalMS}
}
