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

// DotRow is one target, drawn in the color of its Server. A Faint row is shown only for comparison.
type DotRow struct {
	Label, Server string
	Samples       []float64
	Median        float64
	Interval      []float64
	Faint         bool
}

// Subject returns the chart's title.
func (d *Dots) Subject() string { return d.Title }

func (d *Dots) draw(s *surface) {
	var labels, values []string
	low, high, caption := math.Inf(1), 0.001, ". Each dot is one run, and the vertical bar is the median."
	for _, row := range d.Rows {
		value := show.Figure(row.Median) + " " + d.Unit
		if len(row.Interval) == 2 {
			value += " (" + show.Span(show.Figure(row.Interval[0]), show.Figure(row.Interval[1])) + ")"
			caption = ". Each dot is one launch. The cross marks the median and its 95% confidence interval."
		}
		labels, values = append(labels, row.Label), append(values, value)
		for _, sample := range append([]float64{row.Median}, row.Samples...) {
			low, high = min(low, sample), max(high, sample)
		}
	}
	a := axis{max: high * 1.04}
	if low > 0 && high/low > 30 { // on a linear axis that reaches 5 s, samples around 5 ms would all overlap at zero
		a, caption = axis{min: low / 1.2, max: high * 1.2, logarithmic: true}, ", on a log scale"+caption
	}
	s.rows(labels, values, a, "Time in "+d.Unit+caption, func(i int, b band) {
		row := d.Rows[i]
		paint := s.serverColor(row.Server)
		paint.A = 0xB0
		if row.Faint {
			paint.A = 0x50
		}
		for n, sample := range row.Samples {
			_, spread := math.Modf(float64(n)*math.Phi + 0.5) // evenly spread, deterministic jitter
			s.dot(b.at(sample), b.middle+0.55*b.height*(spread-0.5), s.size/5, paint)
		}
		s.box(b.at(row.Median)-0.6, b.middle-0.4*b.height, 1.2, 0.8*b.height, s.foreground)
		if len(row.Interval) == 2 {
			s.line(b.at(row.Interval[0]), b.middle, b.at(row.Interval[1]), b.middle, 1.2, s.foreground)
		}
	})
}
