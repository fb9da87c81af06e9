package chart

import (
	"cmp"
	"image/color"
	"maps"
	"math"
	"slices"
)

// Lines plots a value against a parameter, with the confidence interval of each point.
type Lines struct {
	Title, Parameter, Unit string
	// Ticks, if set, labels the values of the parameter.
	Ticks map[float64]string

	names  []string
	series [][]Point
}

// Point is one target.
type Point struct {
	X, Y     float64
	Interval []float64
	// Mark, if set, is a label drawn above the point.
	Mark string
}

// Add appends a point to the named line, creating the line if necessary.
func (l *Lines) Add(name string, point Point) {
	if !slices.Contains(l.names, name) {
		l.names, l.series = append(l.names, name), append(l.series, nil)
	}
	i := slices.Index(l.names, name)
	l.series[i] = append(l.series[i], point)
}

// Points returns the points of all lines.
func (l *Lines) Points() []Point { return slices.Concat(l.series...) }

// Subject returns the chart's title.
func (l *Lines) Subject() string { return l.Title }

func (l *Lines) axes() (across, up axis) {
	across, up = axis{min: math.Inf(1), max: math.Inf(-1)}, axis{max: 0.001}
	for _, point := range l.Points() {
		across.min, across.max = min(across.min, point.X), max(across.max, point.X)
		up.max = max(up.max, 1.2*slices.Max(append([]float64{point.Y}, point.Interval...)))
	}
	if l.Ticks == nil && across.min > 0 && across.max/across.min > 100 {
		return axis{min: across.min / 1.2, max: across.max * 1.2, logarithmic: true}, up
	}
	room := max(0.05*(across.max-across.min), 1e-9*math.Abs(across.max), 1e-12)
	across.min, across.max = across.min-room, across.max+room
	return across, up
}

func (l *Lines) draw(s *surface) {
	var paints []color.NRGBA
	for i, name := range l.names {
		paints = append(paints, s.markColor(i))
		if server := slices.Index(s.figure.Servers, name); server >= 0 {
			paints[i] = s.markColor(server)
		}
	}
	s.legend(l.names, paints)
	across, up := l.axes()
	across.from, across.to = s.left+s.measure(formatValue(math.Round(up.max))+"0", s.small)+s.size, s.right
	up.from, up.to = s.y+min(200, 0.5*s.width), s.y
	for _, t := range up.ticks() {
		s.box(across.from, up.at(t.value)-0.25, across.to-across.from, 0.5, s.grid)
		s.write(t.label, across.from-s.size/2, up.at(t.value), alignRight, s.small, s.muted)
	}
	hasBars := slices.ContainsFunc(l.Points(), func(p Point) bool { return len(p.Interval) == 2 })
	for i, points := range l.series {
		offset := 0.0
		if hasBars { // offset each line so that the error bars do not overlap
			offset = 3 * (float64(i) - float64(len(l.series)-1)/2)
		}
		drawLine(s, points, axis{across.min, across.max, across.logarithmic, across.from + offset, across.to + offset}, up, paints[i])
	}
	s.y = up.from
	ticks := across.ticks()
	if l.Ticks != nil {
		ticks = nil
		for _, value := range slices.Sorted(maps.Keys(l.Ticks)) {
			ticks = append(ticks, tick{value, s.name(l.Ticks[value])})
		}
	}
	s.writeTicks(across, ticks)
	caption := "Values in " + l.Unit + ", by " + l.Parameter + "."
	if hasBars {
		caption += " Each dot is a median, and each bar is its 95% confidence interval."
	}
	s.paragraph(caption, s.small, s.muted)
}

func drawLine(s *surface, points []Point, across, up axis, paint color.NRGBA) {
	points = slices.SortedStableFunc(slices.Values(points), func(a, b Point) int { return cmp.Compare(a.X, b.X) })
	lastMark := math.Inf(-1)
	for n, point := range points {
		x, y := across.at(point.X), up.at(point.Y)
		if n > 0 {
			s.line(across.at(points[n-1].X), up.at(points[n-1].Y), x, y, 1.3, paint)
		}
		if len(point.Interval) == 2 {
			s.line(x, up.at(point.Interval[0]), x, up.at(point.Interval[1]), 1.3, paint)
		}
		s.dot(x, y, s.size/4, paint)
		if point.Mark == "" {
			continue
		}
		s.line(x, up.to+1.3*s.small, x, up.from, 0.6, s.muted)
		mark := s.name(point.Mark)
		if width := s.measure(mark, s.small); min(x-width/2, s.right-width) > lastMark {
			s.write(mark, x, up.to+s.small/2, alignCenter, s.small, s.foreground)
			lastMark = x + width/2
		}
	}
}
