package section

import (
	"fmt"
	"math"
	"slices"

	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/chart"
)

// Span returns a chart title that gives the lowest and the highest value. That claim holds however close the values are.
func Span(subject string, labels, texts []string, values []float64) string {
	if len(values) == 0 {
		return ""
	}
	least, most := slices.Index(values, slices.Min(values)), slices.Index(values, slices.Max(values))
	switch {
	case len(values) == 1:
		return fmt.Sprintf("%s of %s is %s.", subject, labels[0], texts[0])
	case texts[least] == texts[most]:
		return fmt.Sprintf("%s is %s for each.", subject, texts[0])
	}
	return fmt.Sprintf("%s ranges from %s for %s to %s for %s.", subject, texts[least], labels[least], texts[most], labels[most])
}

func SpanOfDots(subject string, dots *chart.Dots) string {
	var labels, texts []string
	var values []float64
	for _, row := range dots.Rows {
		if !row.Faint {
			labels, texts, values = append(labels, row.Label), append(texts, show.MS(row.Median)), append(values, row.Median)
		}
	}
	return Span(subject, labels, texts, values)
}

func SpanOfBars(subject, unit string, stack *chart.Stack) string {
	var labels, texts []string
	var values []float64
	for _, row := range stack.Rows {
		labels, texts, values = append(labels, row.Label), append(texts, row.Total+unit), append(values, row.Sum())
	}
	return Span(subject, labels, texts, values)
}

// LargestDifference returns a chart title about the largest difference that is statistically significant.
func LargestDifference(intervals *chart.Intervals) string {
	var largest *chart.IntervalRow
	for _, row := range intervals.Rows {
		if row.Significant && (largest == nil || math.Abs(row.Value) > math.Abs(largest.Value)) {
			largest = &row
		}
	}
	if largest == nil {
		return "None of the differences is significant."
	}
	return fmt.Sprintf("The largest significant difference is %s, for %s.", largest.Text, largest.Label)
}
