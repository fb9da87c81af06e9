// Package load builds the report tables for a load test.
package load

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/chart"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

// Sections lists the tables of a load test.
var Sections = []section.Section{
	{ID: "load", Make: latency, Topic: section.Load, Rank: 21},
	{ID: "load-by-tool", Make: byTool, Topic: section.Load},
	{ID: "load-cost", Make: loadCost, Topic: section.Load},
}

func isLoadTested(t *record.Target) bool { return t.Load != nil }

func latency(r *section.Run) *table.Table {
	spread := &chart.Histograms{Title: "Distribution of request latency"}
	t := &table.Table{Title: "Latency and throughput", Columns: []table.Column{
		table.Label("target"),
		table.Figure("requests/s", "per_second"),
		table.Figure("p50", "p50_ms"),
		table.Figure("p90", "p90_ms").IfThereIsRoom(),
		table.Figure("p99", "p99_ms"),
		table.Figure("max", "max_ms").IfThereIsRoom(),
		table.Figure("first request", "first_ms"),
		table.Figure("errors", "errors"),
	}}
	targets := r.Having(isLoadTested)
	var timed []*record.Target
	for _, target := range targets {
		load := target.Load
		if l := load.Latency; l != nil {
			timed = append(timed, target)
			spread.Rows = append(spread.Rows, histograms(target, len(targets) > 1)...)
			t.Chart = spread
			t.ChartTitle = fmt.Sprintf("%s has a median latency of %s and a p99 of %s.", target.Name, show.MS(l.P50MS), show.MS(l.P99MS))
			if load.Requests-load.Errors < 100 {
				t.Note("With fewer than 100 requests, p99 is the slowest request.")
			}
		}
		row := []table.Cell{table.Text(target.Name), section.PlainFigure(load.PerSecond)}
		row = append(row, percentiles(load.Latency)...)
		row = append(row, section.OptionalMS(load.FirstMS), table.Count(load.Errors))
		t.Add(row...)
		t.Note(describeMethod(load))
	}
	// In other views, the load test is only one of several measurements.
	isMainResult := r.Shown.View == record.ViewTables
	if len(timed) > 1 {
		byP50 := func(a, b *record.Target) int { return cmp.Compare(a.Load.P50MS, b.Load.P50MS) }
		fast, slow := slices.MinFunc(timed, byP50), slices.MaxFunc(timed, byP50)
		if fast.Load.P50MS < 0.2 {
			t.Note("At latencies around 0.1 ms, much of the time is spent by the OS waking the two processes, " +
				"so small differences between servers are not meaningful.")
		}
		t.ChartTitle = fmt.Sprintf("Median latency ranges from %s (%s) to %s (%s).",
			show.MS(fast.Load.P50MS), fast.Name, show.MS(slow.Load.P50MS), slow.Name)
		if isMainResult {
			t.Headlines = []string{t.ChartTitle}
		} else {
			t.Recaps = []string{t.ChartTitle}
		}
	} else if len(timed) == 1 {
		t.ChartTitle = cmp.Or(medianOfEachTool(timed[0].Load), t.ChartTitle)
		if isMainResult && timed[0].Load.PerSecond > 0 {
			t.Headlines = []string{headline(timed[0])}
		}
	}
	return t
}

// headline summarizes the throughput, latency and errors of a target that has latencies.
func headline(target *record.Target) string {
	load := target.Load
	sentence := fmt.Sprintf("%s handled %s requests/s, with a median latency of %s and a p99 of %s.", target.Name,
		show.Figure(load.PerSecond), show.MS(load.P50MS), show.MS(load.P99MS))
	if load.Errors > 0 {
		sentence += fmt.Sprintf(" %s of %s failed.", show.Count(load.Errors), show.Plural(load.Requests, "request"))
	}
	return sentence
}

// describeMethod returns a note on which requests were sent, at what pace, and which of them were timed.
func describeMethod(load *record.Load) string {
	requests := strings.Join(load.Asked, ", ")
	note := fmt.Sprintf("Sent %s as fast as the server responded, with concurrency %d.", requests, load.Concurrency)
	if load.Rate > 0 {
		note = fmt.Sprintf("Sent %s at %g requests/s, with concurrency %d. Latency is measured from each request's scheduled time.",
			requests, load.Rate, load.Concurrency)
	}
	if load.TimeoutsTimed {
		return note + " Latencies include successful requests and timeouts."
	}
	return note + " Latencies include only successful requests."
}

func percentiles(l *record.Latency) []table.Cell {
	if l == nil {
		return slices.Repeat([]table.Cell{table.NotMeasured}, 4)
	}
	return []table.Cell{table.MS(l.P50MS), table.MS(l.P90MS), table.MS(l.P99MS), table.MS(l.MaxMS)}
}

func timedTools(load *record.Load) (timed []record.ToolLoad) {
	for _, tool := range load.SeveralTools() {
		if tool.Latency != nil {
			timed = append(timed, tool)
		}
	}
	return timed
}

// histograms returns one row per tool if several tools were called, and otherwise one row for the target.
func histograms(target *record.Target, amongOthers bool) (rows []chart.HistogramRow) {
	add := func(label string, l *record.Latency) {
		rows = append(rows, chart.HistogramRow{
			Label: label, Server: section.ServerOf(target), Times: l.BucketsMS, Counts: l.Counts, P50: l.P50MS, P99: l.P99MS,
		})
	}
	for _, tool := range timedTools(target.Load) {
		if amongOthers {
			tool.Tool = target.Name + ": " + tool.Tool
		}
		add(tool.Tool, tool.Latency)
	}
	if rows == nil {
		add(target.Name, target.Load.Latency)
	}
	return rows
}

func medianOfEachTool(load *record.Load) string {
	tools := timedTools(load)
	if len(tools) < 2 {
		return ""
	}
	byP50 := func(a, b record.ToolLoad) int { return cmp.Compare(a.P50MS, b.P50MS) }
	fast, slow := slices.MinFunc(tools, byP50), slices.MaxFunc(tools, byP50)
	return fmt.Sprintf("Median latency ranges from %s (%s) to %s (%s).", show.MS(fast.P50MS), fast.Tool, show.MS(slow.P50MS),
		slow.Tool)
}

func byTool(r *section.Run) *table.Table {
	t := &table.Table{Title: "Latency by tool", Columns: []table.Column{
		table.Label("target").AsHeadings(),
		table.Label("tool"),
		table.Figure("calls", "requests"),
		table.Figure("p50", "p50_ms"),
		table.Figure("p90", "p90_ms").IfThereIsRoom(),
		table.Figure("p99", "p99_ms"),
		table.Figure("max", "max_ms").IfThereIsRoom(),
		table.Figure("errors", "errors"),
		table.Label("errors by kind"),
	}}
	for _, target := range r.Having(isLoadTested) {
		for _, tool := range target.Load.SeveralTools() {
			row := []table.Cell{table.Text(target.Name), table.ClippedName(tool.Tool), table.Count(tool.Requests)}
			row = append(row, percentiles(tool.Latency)...)
			t.Add(append(row, table.Count(tool.Errors), table.Text(section.TallyText(tool.ErrorsByKind, 10)))...)
			if target.Load.Concurrency > 1 {
				t.Note("A fast tool can look slow here if it waits behind other calls. To measure one tool, load test it on its own.")
			}
		}
	}
	return t
}

func loadCost(r *section.Run) *table.Table {
	t := &table.Table{Title: "Resource use", Columns: []table.Column{
		table.Label("target"),
		table.Figure("requests", "requests"),
		table.Figure("tokens/result", "tokens_per_result"),
		table.Figure("CPU/request", "cpu_ms_per_request"),
		table.Figure("total memory growth", "memory_growth_bytes"),
		table.Label("errors by kind"),
	}}
	for _, target := range r.Having(isLoadTested) {
		load := target.Load
		tokens := table.Of(load.TokensPerResult, func(tokens *float64) table.Cell { return section.PlainFigure(*tokens) })
		cpu := table.Of(load.ServerCPUMS, func(cpu *float64) table.Cell { return table.MS(*cpu / float64(max(1, load.Requests))) })
		growth := table.Of(load.MemoryGrowthBytes,
			func(bytes *int64) table.Cell { return table.Number(show.Signed(show.Bytes(*bytes)), float64(*bytes)) })
		t.Add(table.Text(target.Name), table.Count(load.Requests), tokens, cpu, growth,
			table.Text(section.TallyText(load.ErrorsByKind, 10)))
		if load.MemoryGrowthBytes != nil && *load.MemoryGrowthBytes > 0 {
			t.Note("Memory growth includes garbage that has not been collected yet. Use mcpfine soak to test for a leak.")
		}
		if note := idleNote(target); note != "" {
			t.Note(note)
		}
	}
	return t
}

func idleNote(target *record.Target) string {
	const noticeablePercent = 1
	idle := target.Load.IdleCPUPercent
	if idle == nil || *idle < noticeablePercent && target.Load.ServerCPUMS != nil {
		return ""
	}
	uses := fmt.Sprintf("%s uses %s of a CPU core while idle.", target.Name, show.Percent(*idle/100))
	if target.Load.ServerCPUMS == nil {
		return uses + " This hides the CPU time of so few requests. Raise --rate or --concurrency to measure it."
	}
	return uses + " This is not included in the CPU time per request."
}
