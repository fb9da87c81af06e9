package chart

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Lines shows how a figure goes with a parameter, with the interval of each point.
type Lines struct {
	Title, Parameter, Unit string
	// Ticks, if set, name the values of the parameter.
	Ticks map[float64]string

	names  []string
	series [][]Point
}

// Point is one target.
type Point struct {
	X, Y     float64
	Interval []float64
	// Mark, if set, is written by the point.
	Mark string
}

// Add puts a point on the line of that name.
func (l *Lines) Add(name string, point Point) {
	if !slices.Contains(l.names, name) {
		l.names, l.series = append(l.names, name), append(l.series, nil)
	}
	i := slices.Index(l.names, name)
	l.series[i] = append(l.series[i], point)
}

func (l *Lines) frame() frame {
	f := frame{
		title:  l.Title + ", in " + l.Unit,
		axis:   l.Parameter + "; a dot is the median, a bar its 95% interval",
		legend: l.names,
		min:    math.Inf(1),
		max:    math.Inf(-1),
		top:    0.001,
	}
	for _, point := range slices.Concat(l.series...) {
		f.min, f.max = min(f.min, point.X), max(f.max, point.X)
		f.top = max(f.top, 1.06*slices.Max(append([]float64{point.Y}, point.Interval...)))
	}
	if f.min > 0 && f.max/f.min > 100 {
		f.logarithmic = true
		f.min, f.max = f.min/1.2, f.max*1.2
		return f
	}
	room := max(0.03*(f.max-f.min), 1e-9*math.Abs(f.max), 1e-12)
	f.min, f.max = f.min-room, f.max+room
	return f
}

// Plot draws the marks.
func (l *Lines) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	for i, points := range l.series {
		stroke := draw.LineStyle{Color: palette[i%len(palette)], Width: 1.3}
		aside := 3 * (vg.Length(i) - vg.Length(len(l.series)-1)/2) // so that one line's bars do not hide another's
		var line []vg.Point
		for _, point := range slices.SortedStableFunc(slices.Values(points), func(a, b Point) int { return cmp.Compare(a.X, b.X) }) {
			at := vg.Point{X: x(point.X) + aside, Y: y(point.Y)}
			line = append(line, at)
			dot(c, stroke.Color, 2.5, at)
			if len(point.Interval) == 2 {
				c.StrokeLine2(stroke, at.X, y(point.Interval[0]), at.X, y(point.Interval[1]))
			}
		}
		c.StrokeLines(stroke, line)
	}
}
