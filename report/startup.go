package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/chart"
)

func isTimed(t *record.Target) bool { return t.Startup != nil }

func byMedian(a, b *record.Target) int { return cmp.Compare(a.Startup.MedianMS, b.Startup.MedianMS) }

func sampleCounts(timed []*record.Target) (fewest, most int) {
	var counts []int
	for _, t := range timed {
		counts = append(counts, len(t.Startup.SamplesMS))
	}
	return slices.Min(counts), slices.Max(counts)
}

// runCount is the number of samples, or its range.
func runCount(timed []*record.Target) string {
	fewest, most := sampleCounts(timed)
	if fewest == most {
		return show.Count(most)
	}
	return show.Count(fewest) + " to " + show.Count(most)
}

// Of fewer samples than this, the 95th percentile is the greatest, and is called so.
const leastForP95 = 20

func tailName(samples int) string {
	if samples < leastForP95 {
		return "max"
	}
	return "p95"
}

var intervalColumn = figure("95% interval", "interval_low_ms", "interval_high_ms")

func interval(t *record.Timing) cell {
	if len(t.IntervalMS) != 2 {
		return blank
	}
	return number(show.Figure(t.IntervalMS[0])+" to "+show.Figure(t.IntervalMS[1]), t.IntervalMS...)
}

func toolTokens(t *record.Target) cell {
	return of(t.Tools, func(tools *record.Tools) cell { return count(tools.Tokens) })
}

func isSpawned(t *record.Target) bool { return isTimed(t) && !t.IsConnection() }

func (r *Report) startup() *table {
	return r.timings(r.having(isSpawned), "Start-up", "Start-up, spawn to tools/list")
}

func (r *Report) connections() *table {
	connected := r.having(func(t *record.Target) bool { return isTimed(t) && t.IsConnection() })
	return r.timings(connected, "The time to connect", "A new connection to tools/list")
}

func (r *Report) timings(timed []*record.Target, subject, title string) *table {
	if len(timed) == 0 {
		return nil
	}
	fewest, most := sampleCounts(timed)
	t := &table{
		title: fmt.Sprintf("%s (median of %s)", title, runCount(timed)),
		columns: []column{
			label("target"),
			figure("median", "median_ms"),
			intervalColumn,
			figure("min", "min_ms").ifThereIsRoom(),
			figure(tailName(fewest), "p95_ms").ifThereIsRoom(),
			figure("failed", "failed"),
			figure("memory", "memory_bytes"),
			figure("tokens", "tokens"),
		},
	}
	dots := &chart.Dots{Title: title, Unit: "ms"}
	for _, target := range timed {
		s := target.Startup
		t.add(cell{text: r.withNetwork(target), plain: target.Name}, ms(s.MedianMS), interval(s), plainFigure(s.MinMS),
			plainFigure(s.P95MS), countIfAny(s.Failed), residentMemory(target), toolTokens(target))
		dots.Rows = append(dots.Rows, dotRow(target, r.withNetwork(target), s))
		if s.IntervalMS == nil {
			t.notes = []string{"A 95% interval needs at least 6 runs."}
		}
	}
	noteSharedPages(t, timed)
	t.chart, t.claim = dots, spanOfDots(subject, dots)
	if fewest < leastForP95 && most >= leastForP95 {
		t.note("With 20 runs or more, the column max is the 95th percentile.")
	}
	return t
}

func (r *Report) runtimes() *table {
	t := &table{title: "An empty program, spawn to exit", columns: []column{
		label("runtime"),
		figure("median", "median_ms"),
		intervalColumn,
	}}
	for _, runtime := range r.run.Runtimes {
		if runtime.Empty == nil {
			t.add(text(runtime.Name), notMeasured)
			continue
		}
		t.add(text(runtime.Name), ms(runtime.Empty.MedianMS), interval(runtime.Empty))
	}
	return t
}
