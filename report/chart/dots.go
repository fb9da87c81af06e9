package chart

import (
	"math"

	"github.com/mcpfine/mcpfine/internal/show"
)

// Dots shows every sample of every row, with the median as a bar.
type Dots struct {
	Title, Unit string
	Rows        []DotRow
}

// DotRow is one target, in the colour of its Server. A Faint one is there to be compared with.
type DotRow struct {
	Label, Server string
	Samples       []float64
	Median        float64
	Interval      []float64
	Faint         bool
}

// Subject says what is drawn.
func (d *Dots) Subject() string { return d.Title }

func (d *Dots) draw(s *sheet) {
	var labels, values []string
	low, high, caption := math.Inf(1), 0.001, ". A dot is one run, and the upright bar the median."
	for _, row := range d.Rows {
		value := show.Figure(row.Median) + " " + d.Unit
		if len(row.Interval) == 2 {
			value += " (" + show.Span(show.Figure(row.Interval[0]), show.Figure(row.Interval[1])) + ")"
			caption = ". A dot is one run; the cross is the median with its 95% interval."
		}
		labels, values = append(labels, row.Label), append(values, value)
		for _, sample := range append([]float64{row.Median}, row.Samples...) {
			low, high = min(low, sample), max(high, sample)
		}
	}
	a := axis{max: high * 1.04}
	if low > 0 && high/low > 30 { // on a linear axis, 5 ms beside 5 s would be one blot at zero
		a, caption = axis{min: low / 1.2, max: high * 1.2, logarithmic: true}, ", on a log scale"+caption
	}
	s.rows(labels, values, a, "In "+d.Unit+caption, func(i int, b band) {
		row := d.Rows[i]
		paint := s.colourOfServer(row.Server)
		paint.A = 0xB0
		if row.Faint {
			paint.A = 0x50
		}
		for n, sample := range row.Samples {
			_, spread := math.Modf(float64(n)*math.Phi + 0.5) // even, and the same at every drawing
			s.dot(b.at(sample), b.middle+0.55*b.height*(spread-0.5), s.size/5, paint)
		}
		s.box(b.at(row.Median)-0.6, b.middle-0.4*b.height, 1.2, 0.8*b.height, s.ink)
		if len(row.Interval) == 2 {
			s.line(b.at(row.Interval[0]), b.middle, b.at(row.Interval[1]), b.middle, 1.2, s.ink)
		}
	})
}
