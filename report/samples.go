package report

import (
	"cmp"
	"fmt"
	"math"
	"strconv"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/metric"
	"github.com/mcpfine/mcpfine/internal/stat"
)

// samples is every raw sample, one a row, as pandas and R like them.
func (r *Report) samples() *table {
	t := &table{title: "Every sample", onRequest: true, columns: []column{
		label("target"), figure("round", "round"), label("metric"), figure("value", "value"),
	}}
	add := func(target, metric string, values []float64, rounds []int) {
		for i, value := range values {
			round := i
			if len(rounds) == len(values) {
				round = rounds[i]
			}
			if !math.IsNaN(value) {
				t.add(text(target), number(strconv.Itoa(round), float64(round)), text(metric), plainFigure(value))
			}
		}
	}
	addTiming := func(target, metric string, timing *record.Timing) {
		if timing != nil {
			add(target, metric, timing.SamplesMS, timing.Rounds)
		}
	}
	for _, target := range r.run.Targets {
		name, phases, session := target.Name, cmp.Or(target.Phases, &record.Phases{}), cmp.Or(target.Session, &record.Session{})
		addTiming(name, record.MetricStartup, target.Startup)
		addTiming(name, "first_reply_ms", phases.FirstReply)
		addTiming(name, "handshake_ms", phases.Handshake)
		addTiming(name, "listing_ms", phases.Listing)
		addTiming(name, "shutdown_ms", phases.Shutdown)
		addTiming(name, "cpu_ms", target.CPU)
		if m := target.Memory; m != nil {
			add(name, record.MetricMemory, stat.Floats(m.SamplesBytes), m.Rounds)
		}
		addTiming(name, record.MetricCold, target.Cold)
		addTiming(name, record.MetricSessionTime, session.Latency)
		for i, step := range session.Steps {
			addTiming(name, fmt.Sprintf("step_%d_ms", i+1), step.Latency)
		}
		for _, m := range metric.All {
			if m.Measurement == "load" {
				add(name, m.Name, m.Samples(target), nil)
			}
		}
	}
	for _, runtime := range r.run.Runtimes {
		addTiming(runtime.Name, "empty_program_ms", runtime.Empty)
	}
	return t
}
