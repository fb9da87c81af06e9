package section

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/chart"
)

// Span says where some labelled values begin and end, which is true however close they are.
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
	return fmt.Sprintf("%s runs from %s for %s to %s for %s.", subject, texts[least], labels[least], texts[most], labels[most])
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

// LargestPart speaks of the longest bar, and of its longest segment.
func LargestPart(stack *chart.Stack) string {
	if len(stack.Rows) == 0 {
		return ""
	}
	row := slices.MaxFunc(stack.Rows, func(a, b chart.StackRow) int { return cmp.Compare(a.Sum(), b.Sum()) })
	if row.Sum() == 0 {
		return ""
	}
	most := slices.Index(row.Values, slices.Max(row.Values))
	return fmt.Sprintf(`The largest part of %s is "%s", with %s of its %s %s.`, row.Label, stack.Series[most],
		show.Percent(row.Values[most]/row.Sum()), show.Figure(row.Sum()), stack.Unit)
}

// LargestDifference speaks only of one that is clear.
func LargestDifference(intervals *chart.Intervals) string {
	clear := slices.DeleteFunc(slices.Clone(intervals.Rows), func(row chart.IntervalRow) bool { return !row.Clear })
	if len(clear) == 0 {
		return "No difference is clear."
	}
	row := slices.MaxFunc(clear, func(a, b chart.IntervalRow) int { return cmp.Compare(math.Abs(a.Value), math.Abs(b.Value)) })
	return fmt.Sprintf("The largest clear difference is that of %s: %s.", row.Label, row.Text)
}
