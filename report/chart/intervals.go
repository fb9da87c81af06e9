package chart

import "slices"

// Intervals shows each row's difference and its confidence interval, with a line at zero.
type Intervals struct {
	Title, Unit string
	Rows        []IntervalRow
}

// IntervalRow is one difference, with Text written beside it. It is drawn thin and gray unless it is Clear (significant).
type IntervalRow struct {
	Label, Text, Server string
	// Kind, if set, determines the color instead of Server, and is listed in the legend.
	Kind        string
	Value       float64
	Interval    []float64
	Significant bool
}

// Subject returns the chart's title.
func (d *Intervals) Subject() string { return d.Title }

func (d *Intervals) draw(s *surface) {
	var labels, values, kinds []string
	var a axis
	for _, row := range d.Rows {
		labels, values = append(labels, row.Label), append(values, row.Text)
		if row.Kind != "" && !slices.Contains(kinds, row.Kind) {
			kinds = append(kinds, row.Kind)
		}
		for _, value := range append([]float64{row.Value}, row.Interval...) {
			a.min, a.max = min(a.min, value), max(a.max, value)
		}
	}
	paints := s.colors(kinds)
	s.legend(kinds, paints)
	room := max(0.04*(a.max-a.min), 0.001)
	a.min, a.max = a.min-room, a.max+room
	s.rows(labels, values, a, "Values in "+d.Unit+". Each line is a 95% confidence interval. A thin line means no significant difference.",
		func(i int, b band) {
			row, paint, thickness, radius := d.Rows[i], s.muted, 0.7, 0.17*s.size
			if row.Significant {
				paint, thickness, radius = s.serverColor(row.Server), 2.4, 0.33*s.size
			}
			if row.Kind != "" {
				paint = paints[slices.Index(kinds, row.Kind)]
			}
			s.box(b.at(0)-0.35, b.middle-b.height/2, 0.7, b.height, s.foreground)
			if len(row.Interval) == 2 {
				s.line(b.at(row.Interval[0]), b.middle, b.at(row.Interval[1]), b.middle, thickness, paint)
			}
			s.dot(b.at(row.Value), b.middle, radius, paint)
		})
}
