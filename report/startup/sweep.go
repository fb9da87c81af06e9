package startup

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/chart"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

// sweptBy returns the parameter for the x axis: the numeric parameter with the most distinct values, or "" if there is none.
func sweptBy(variants []*record.Target) (parameter string) {
	values, isText := map[string]map[float64]bool{}, map[string]bool{}
	for _, t := range variants {
		for name, text := range t.Parameters {
			value, err := strconv.ParseFloat(text, 64)
			isText[name] = isText[name] || err != nil || math.IsNaN(value) || math.IsInf(value, 0)
			if values[name] == nil {
				values[name] = map[float64]bool{}
			}
			values[name][value] = true
		}
	}
	most := 1
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !isText[name] && len(values[name]) > most {
			parameter, most = name, len(values[name])
		}
	}
	return parameter
}

// sweep returns a table and a line chart of startup time against a parameter given with -L.
func sweep(r *section.Run) *table.Table {
	variants := r.Having(func(t *record.Target) bool { return section.IsTimed(t) && len(t.Parameters) > 0 })
	parameter := sweptBy(variants)
	if parameter == "" {
		return nil
	}
	lines := &chart.Lines{Title: "Startup time by " + parameter, Parameter: parameter, Unit: "ms"}
	t := &table.Table{Title: lines.Title, Chart: lines, Detail: true, Columns: []table.Column{
		table.Label("series"), table.Figure(parameter, "value"), table.Figure("median", "median_ms"), section.IntervalColumn,
	}}
	for _, target := range variants {
		value, err := strconv.ParseFloat(target.Parameters[parameter], 64)
		if err != nil {
			continue // this target does not use the parameter
		}
		series := section.SettingOf(target, parameter)
		if series == "" || slices.ContainsFunc(variants, func(other *record.Target) bool { return other.VariantOf != target.VariantOf }) {
			series = strings.TrimSpace(target.VariantOf + " " + series)
		}
		name := table.Text(series)
		if series == "" {
			name = table.Cell{Text: "startup", Plain: "start-up"} // scripts may rely on the CSV value
		}
		t.Add(name, table.Number(target.Parameters[parameter], value), table.MS(target.Startup.MedianMS),
			section.Interval(target.Startup))
		lines.Add(name.Text, chart.Point{X: value, Y: target.Startup.MedianMS, Interval: target.Startup.IntervalMS})
	}
	var labels, texts []string
	var medians []float64
	for _, point := range lines.Points() {
		labels, texts, medians = append(labels, fmt.Sprint(parameter, "=", point.X)), append(texts, show.MS(point.Y)),
			append(medians, point.Y)
	}
	t.ChartTitle = section.Span("Startup time", labels, texts, medians)
	return t
}
