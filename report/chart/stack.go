package chart

import (
	"cmp"
	"image/color"
	"math"
	"slices"

	"github.com/mcpfine/mcpfine/internal/show"
)

// Stack shows each row as one bar cut into the series.
type Stack struct {
	Title, Unit string
	Series      []string
	Rows        []StackRow
}

// StackRow is one target, with a value for each series. Total is written beside the bar. A bar of one part has its Server's colour.
type StackRow struct {
	Label, Total, Server string
	Values               []float64
}

// Sum is the length of the bar.
func (r StackRow) Sum() (sum float64) {
	for _, value := range r.Values {
		sum += max(0, value)
	}
	return sum
}

// Subject says what is drawn.
func (c *Stack) Subject() string { return c.Title }

func (c *Stack) draw(s *sheet) {
	var labels, values []string
	var a axis
	for _, row := range c.Rows {
		labels, values, a.max = append(labels, row.Label), append(values, row.Total), max(a.max, row.Sum())
	}
	a.max = cmp.Or(a.max, 1)
	paints := s.colours(c.Series)
	c.legend(s, paints)
	s.rows(labels, values, a, "In "+c.Unit+".", func(i int, b band) {
		const gap = 0.6
		left, height := 0.0, 0.8*b.height
		for series, value := range c.Rows[i].Values {
			from, to := b.at(left), b.at(left+max(0, value))
			left += max(0, value)
			if len(c.Series) < 2 {
				s.box(from, b.middle-height/2, to-from, height, s.colourOfServer(c.Rows[i].Server))
				continue
			}
			s.box(from, b.middle-height/2, max(to-from-gap, (to-from)/2), height, paints[series])
			s.write(s.firstThatFits(s.small, to-from-3, figure(value)), (from+to)/2, b.middle, centred, s.small, inkOn(paints[series]))
		}
	})
}

// legend leaves out the series that no row has.
func (c *Stack) legend(s *sheet, paints []color.NRGBA) {
	var names []string
	var used []color.NRGBA
	for i, name := range c.Series {
		if slices.ContainsFunc(c.Rows, func(row StackRow) bool { return i < len(row.Values) && row.Values[i] > 0 }) && len(c.Series) > 1 {
			names, used = append(names, name), append(used, paints[i])
		}
	}
	s.legend(names, used)
}

// figure gives a whole number no decimals.
func figure(value float64) string {
	if value == math.Round(value) {
		return show.Count(int64(value))
	}
	return show.Figure(value)
}
