package load

import (
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/metric"
	"github.com/mcpfine/mcpfine/internal/stat"
)

// families hold each of several tools to what the whole load is held to, since a slow tool hides a quick one among pooled requests.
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

// withOnly is a target whose whole load is one tool's part. It has no load if the tool is not one of several.
func withOnly(tool string, t *record.Target) *record.Target {
	for _, part := range t.Load.SeveralTools() {
		if part.Tool == tool {
			return &record.Target{Load: &record.Load{Requests: part.Requests, Errors: part.Errors, Latency: part.Latency,
				Slices: part.Slices}}
		}
	}
	return &record.Target{}
}
