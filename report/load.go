package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/chart"
)

func isLoadTested(t *record.Target) bool { return t.Load != nil }

func optionalMS(value *float64) cell {
	return of(value, func(value *float64) cell { return ms(*value) })
}

func plainFigure(value float64) cell { return number(show.Figure(value), value) }

func (r *Report) latency() *table {
	spread := &chart.Histograms{Title: "How the latency of a request is spread"}
	t := &table{title: "Latency and throughput", columns: []column{
		label("target"),
		figure("a second", "per_second"),
		figure("p50", "p50_ms"),
		figure("p90", "p90_ms").ifThereIsRoom(),
		figure("p99", "p99_ms"),
		figure("max", "max_ms").ifThereIsRoom(),
		figure("first", "first_ms"),
		figure("errors", "errors"),
	}}
	targets := r.having(isLoadTested)
	for _, target := range targets {
		load := target.Load
		times := slices.Repeat([]cell{notMeasured}, 4)
		if l := load.Latency; l != nil {
			times = []cell{ms(l.P50MS), ms(l.P90MS), ms(l.P99MS), ms(l.MaxMS)}
			spread.Rows = append(spread.Rows, chart.HistogramRow{
				Label: target.Name, Server: serverOf(target), Times: l.BucketsMS, Counts: l.Counts, P50: l.P50MS, P99: l.P99MS,
			})
			t.chart = spread
			t.claim = fmt.Sprintf("Half the requests to %s take up to %s, and 99 in 100 up to %s.", target.Name, show.MS(l.P50MS),
				show.MS(l.P99MS))
			if load.Requests-load.Errors < 100 {
				t.note("Of fewer than 100 requests, the p99 is the slowest.")
			}
		}
		row := []cell{text(target.Name), plainFigure(load.PerSecond)}
		row = append(row, times...)
		row = append(row, optionalMS(load.FirstMS), count(load.Errors))
		t.add(row...)
		pace := "each sent when one is answered"
		if load.Rate > 0 {
			pace = fmt.Sprintf("at %g a second, timed from when each was due", load.Rate)
		}
		asked := strings.Join(load.Asked, ", ")
		timed := "Only successes"
		if load.TimeoutsTimed {
			timed = "Successes and time-outs"
		}
		t.note(fmt.Sprintf("Requests: %s, up to %d in flight, %s. %s are timed.", asked, load.Concurrency, pace, timed))
	}
	if timed := slices.DeleteFunc(targets, func(t *record.Target) bool { return t.Load.Latency == nil }); len(timed) > 1 {
		byP50 := func(a, b *record.Target) int { return cmp.Compare(a.Load.P50MS, b.Load.P50MS) }
		fast, slow := slices.MinFunc(timed, byP50), slices.MaxFunc(timed, byP50)
		if fast.Load.P50MS < 0.2 {
			t.note("Around 0.1 ms, much of a request is the system waking the two processes, so small differences do not rank servers.")
		}
		t.recaps = []string{fmt.Sprintf("A warm request takes from %s (%s) to %s (%s) at the median.",
			show.MS(fast.Load.P50MS), fast.Name, show.MS(slow.Load.P50MS), slow.Name)}
		t.claim = t.recaps[0]
	}
	return t
}

func (r *Report) loadCost() *table {
	t := &table{title: "What the requests cost", columns: []column{
		label("target"),
		figure("requests", "requests"),
		figure("tokens a result", "tokens_per_result"),
		figure("CPU a request", "cpu_ms_per_request"),
		figure("memory growth", "memory_growth_bytes"),
		label("errors by kind"),
	}}
	for _, target := range r.having(isLoadTested) {
		load := target.Load
		tokens := of(load.TokensPerResult, func(tokens *float64) cell { return plainFigure(*tokens) })
		cpu := of(load.ServerCPUMS, func(cpu *float64) cell { return ms(*cpu / float64(max(1, load.Requests))) })
		growth := of(load.MemoryGrowthBytes, func(bytes *int64) cell { return number(show.Signed(show.Bytes(*bytes)), float64(*bytes)) })
		t.add(text(target.Name), count(load.Requests), tokens, cpu, growth, text(tallyText(load.ErrorsByKind, 10)))
	}
	return t
}
