package load

import (
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/metric"
	"github.com/mcpfine/mcpfine/internal/stat"
)

// families applies the load metrics to each tool separately, because a slow tool hides changes in a fast one when they are pooled.
var families = []metric.Family{ofEachTool(record.MetricP50), ofEachTool(record.MetricP99), ofEachTool(record.MetricErrorRate)}

func ofEachTool(name string) metric.Family {
	whole := metric.Set{All: metrics}.Named(name)
	return metric.Family{
		Prefix: name + record.MetricOfTool,
		Named:  func(tool string) metric.Metric { return ofTool(whole, tool) },
		In: func(t *record.Target) (tools []string) {
			for _, part := range t.Load.SeveralTools() {
				tools = append(tools, part.Tool)
			}
			return tools
		},
	}
}

func ofTool(whole metric.Metric, tool string) metric.Metric {
	m := whole
	m.Name, m.Label = whole.Name+record.MetricOfTool+tool, whole.Label+" of "+tool
	m.Value = func(t *record.Target) *float64 { return whole.Value(withOnly(tool, t)) }
	m.Samples = func(t *record.Target) stat.Series { return whole.Samples(withOnly(tool, t)) }
	m.Compared = func(base, head *record.Target) bool {
		return withOnly(tool, base).Load != nil && withOnly(tool, head).Load != nil
	}
	m.Budget, m.UnderBudgetOf, m.Worst, m.Partial = "", whole.Name, nil, hadUnsentRequests
	return m
}

// withOnly returns a target whose load results are those of one tool. Its Load is nil unless the tool is one of several in t.
func withOnly(tool string, t *record.Target) *record.Target {
	for _, part := range t.Load.SeveralTools() {
		if part.Tool == tool {
			return &record.Target{Load: &record.Load{Requests: part.Requests, Errors: part.Errors, Latency: part.Latency,
				Slices: part.Slices}}
		}
	}
	return &record.Target{}
}
