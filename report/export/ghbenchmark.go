package export

import (
	"io"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/metric"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/section"
)

// GitHubBenchmark writes the customSmallerIsBetter JSON of github-action-benchmark. It omits throughput, where higher is better.
func GitHubBenchmark(r *section.Run, w io.Writer) error {
	type result struct {
		Name  string  `json:"name"`
		Unit  string  `json:"unit"`
		Value float64 `json:"value"`
		Range string  `json:"range,omitempty"`
	}
	units := map[metric.Unit]string{metric.Count: "count", metric.Milliseconds: "ms", metric.Bytes: "bytes", metric.Percent: "%"}
	results := []result{}
	for _, t := range r.Having(func(t *record.Target) bool { return t.Side != record.Base }) {
		for _, m := range r.Metrics.Of(t) {
			value := m.Value(t)
			if value == nil || m.HigherIsBetter {
				continue
			}
			entry := result{Name: show.Inert(pairName(r, t) + ": " + m.PlainLabel()), Unit: units[m.Unit], Value: *value}
			if m.Limit == metric.TokenGrowth || strings.HasSuffix(m.Name, "tokens") {
				entry.Unit = "tokens"
			}
			if m.Name == record.MetricStartup && t.Startup.IntervalMS != nil {
				entry.Range = section.Interval(t.Startup).Text
			}
			results = append(results, entry)
		}
	}
	return json.MarshalEncode(jsontext.NewEncoder(w, jsontext.WithIndent(" ")), results)
}
