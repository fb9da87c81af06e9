// Package load has the sections on a load.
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

// Sections are those of a load.
var Sections = []section.Section{
	{ID: "load", Make: latency, Topic: section.Load, Rank: 21},
	{ID: "load-by-tool", Make: byTool, Topic: section.Load},
	{ID: "load-cost", Make: loadCost, Topic: section.Load},
}

func isLoadTested(t *record.Target) bool { return t.Load != nil }

func latency(r *section.Run) *table.Table {
	spread := &chart.Histograms{Title: "How the latency of a request is spread"}
	t := &table.Table{Title: "Latency and throughput", Columns: []table.Column{
		table.Label("target"),
		table.Figure("a second", "per_second"),
		table.Figure("p50", "p50_ms"),
		table.Figure("p90", "p90_ms").IfThereIsRoom(),
		table.Figure("p99", "p99_ms"),
		table.Figure("max", "max_ms").IfThereIsRoom(),
		table.Figure("first", "first_ms"),
		table.Figure("errors", "errors"),
	}}
	targets := r.Having(isLoadTested)
	for _, target := range targets {
		load := target.Load
		if l := load.Latency; l != nil {
			spread.Rows = append(spread.Rows, histograms(target, len(targets) > 1)...)
			t.Chart = spread
			t.Claim = fmt.Sprintf("Half the requests to %s take up to %s, and 99 in 100 up to %s.", target.Name, show.MS(l.P50MS),
				show.MS(l.P99MS))
			if load.Requests-load.Errors < 100 {
				t.Note("Of fewer than 100 requests, the p99 is the slowest.")
			}
		}
		row := []table.Cell{table.Text(target.Name), section.PlainFigure(load.PerSecond)}
		row = append(row, percentiles(load.Latency)...)
		row = append(row, section.OptionalMS(load.FirstMS), table.Count(load.Errors))
		t.Add(row...)
		pace := "each sent when one is answered"
		if load.Rate > 0 {
			pace = fmt.Sprintf("at %g a second, timed from when each was due", load.Rate)
		}
		asked := strings.Join(load.Asked, ", ")
		timed := "Only successes"
		if load.TimeoutsTimed {
			timed = "Successes and time-outs"
		}
		t.Note(fmt.Sprintf("Requests: %s, up to %d in flight, %s. %s are timed.", asked, load.Concurrency, pace, timed))
	}
	if timed := slices.DeleteFunc(targets, func(t *record.Target) bool { return t.Load.Latency == nil }); len(timed) > 1 {
		byP50 := func(a, b *record.Target) int { return cmp.Compare(a.Load.P50MS, b.Load.P50MS) }
		fast, slow := slices.MinFunc(timed, byP50), slices.MaxFunc(timed, byP50)
		if fast.Load.P50MS < 0.2 {
			t.Note("Around 0.1 ms, much of a request is the system waking the two processes, so small differences do not rank servers.")
		}
		t.Recaps = []string{fmt.Sprintf("A warm request takes from %s (%s) to %s (%s) at the median.",
			show.MS(fast.Load.P50MS), fast.Name, show.MS(slow.Load.P50MS), slow.Name)}
		t.Claim = t.Recaps[0]
	} else if len(timed) == 1 {
		t.Claim = cmp.Or(medianOfEachTool(timed[0].Load), t.Claim)
	}
	return t
}

func percentiles(l *record.Latency) []table.Cell {
	if l == nil {
		return slices.Repeat([]table.Cell{table.NotMeasured}, 4)
	}
	return []table.Cell{table.MS(l.P50MS), table.MS(l.P90MS), table.MS(l.P99MS), table.MS(l.MaxMS)}
}

func timedTools(load *record.Load) []record.ToolLoad {
	return slices.DeleteFunc(slices.Clone(load.SeveralTools()), func(tool record.ToolLoad) bool { return tool.Latency == nil })
}

// histograms has a row for each of several tools, or else one for the target.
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
	return fmt.Sprintf("At the median, a call takes from %s (%s) to %s (%s).", show.MS(fast.P50MS), fast.Tool, show.MS(slow.P50MS),
		slow.Tool)
}

func byTool(r *section.Run) *table.Table {
	t := &table.Table{Title: "Latency of each tool", Columns: []table.Column{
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
				t.Note("A quick tool that is slow here waits behind the others; load it alone to see its own time.")
			}
		}
	}
	return t
}

func loadCost(r *section.Run) *table.Table {
	t := &table.Table{Title: "What the requests cost", Columns: []table.Column{
		table.Label("target"),
		table.Figure("requests", "requests"),
		table.Figure("tokens a result", "tokens_per_result"),
		table.Figure("CPU a request", "cpu_ms_per_request"),
		table.Figure("memory growth", "memory_growth_bytes"),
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
	uses := fmt.Sprintf("%s uses %s of a core while nothing is asked", target.Name, show.Percent(*idle/100))
	if target.Load.ServerCPUMS == nil {
		return uses + ", which hides what so few requests cost; raise --rate or --concurrency."
	}
	return uses + ", and that is not counted."
}
