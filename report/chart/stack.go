package chart

import (
	"cmp"
	"image/color"
	"math"
	"slices"

	"github.com/mcpfine/mcpfine/internal/show"
)

// Stack is a stacked bar chart, with one bar per row and one segment per series.
type Stack struct {
	Title, Unit string
	Series      []string
	Rows        []StackRow
}

// StackRow is one target, with a value for each series. Total is written beside the bar.
// If the chart has only one series, the bar is drawn in the color of its Server.
type StackRow struct {
	Label, Total, Server string
	Values               []float64
}

// Sum returns the length of the bar.
func (r StackRow) Sum() (sum float64) {
	for _, value := range r.Values {
		sum += max(0, value)
	}
	return sum
}

// Subject returns the chart's title.
func (c *Stack) Subject() string { return c.Title }

func (c *Stack) draw(s *surface) {
	var labels, values []string
	var a axis
	for _, row := range c.Rows {
		labels, values, a.max = append(labels, row.Label), append(values, row.Total), max(a.max, row.Sum())
	}
	a.max = cmp.Or(a.max, 1)
	paints := s.colors(c.Series)
	c.legend(s, paints)
	s.rows(labels, values, a, "Values in "+c.Unit+".", func(i int, b band) {
		const gap = 0.6
		left, height := 0.0, 0.8*b.height
		for series, value := range c.Rows[i].Values {
			from, to := b.at(left), b.at(left+max(0, value))
			left += max(0, value)
			if len(c.Series) < 2 {
				s.box(from, b.middle-height/2, to-from, height, s.serverColor(c.Rows[i].Server))
				continue
			}
			s.box(from, b.middle-height/2, max(to-from-gap, (to-from)/2), height, paints[series])
			label := s.firstThatFits(s.small, to-from-3, formatValue(value))
			s.write(label, (from+to)/2, b.middle, alignCenter, s.small, textColorOn(paints[series]))
		}
	})
}

// legend draws the legend, omitting series that are zero in every row.
func (c *Stack) legend(s *surface, paints []color.NRGBA) {
	var names []string
	var used []color.NRGBA
	for i, name := range c.Series {
		if slices.ContainsFunc(c.Rows, func(row StackRow) bool { return i < len(row.Values) && row.Values[i] > 0 }) {
			names, used = append(names, name), append(used, paints[i])
		}
	}
	s.legend(names, used)
}

// formatValue formats a number, without decimals if it is an integer.
func formatValue(value float64) string {
	if value == math.Round(value) {
		return show.Count(int64(value))
	}
	return show.Figure(value)
}
