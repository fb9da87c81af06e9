package chart

import "math"

// axis maps values between min and max to positions between from and to.
type axis struct {
	min, max    float64
	logarithmic bool
	from, to    float64
}

func (a axis) at(value float64) float64 {
	share := (value - a.min) / (a.max - a.min)
	if a.logarithmic {
		share = math.Log(value/a.min) / math.Log(a.max/a.min)
	}
	return a.from + share*(a.to-a.from)
}

func (a axis) ticks() []tick {
	if a.logarithmic {
		return logTicks(a.min, a.max)
	}
	return linearTicks(a.min, a.max)
}

// writeTicks labels a horizontal axis. It skips any label that would touch the previous label.
func (s *surface) writeTicks(a axis, ticks []tick) {
	end := math.Inf(-1)
	for _, t := range ticks {
		width := s.measure(t.label, s.small)
		if start := min(a.at(t.value)-width/2, s.right-width); start > end+s.small/2 {
			s.write(t.label, a.at(t.value), s.y+s.small, alignCenter, s.small, s.muted)
			end = max(start, s.left) + width
		}
	}
	s.y += 1.8 * s.small
}

// band is the area in which one row's marks are drawn.
type band struct {
	axis
	middle, height float64
}

// rows lays out a chart with one row per label. The label and value go beside the row's marks, or above them in a narrow chart.
func (s *surface) rows(labels, values []string, a axis, caption string, marks func(row int, b band)) {
	var labelWidth, valueWidth float64
	for i, label := range labels {
		labelWidth = max(labelWidth, s.measure(s.name(label), s.size))
		valueWidth = max(valueWidth, s.measure(values[i], s.size))
	}
	labelWidth = min(labelWidth, 0.34*s.width)
	a.from, a.to = s.left+labelWidth+s.size, s.right-valueWidth-s.size
	height, above := 2*s.size, 0.0
	if s.isNarrow() {
		a.from, a.to, height, above = s.left, s.right, 1.5*s.size, 1.4*s.size
	}
	for i, label := range labels {
		top := s.y + above
		for _, t := range a.ticks() {
			s.box(a.at(t.value)-0.25, top, 0.5, height, s.grid)
		}
		if s.isNarrow() {
			value := s.shorten(values[i], s.size, 0.7*s.width)
			room := s.right - s.left - s.measure(value, s.size) - s.size
			s.write(s.shorten(s.name(label), s.size, room), s.left, top-0.55*s.size, alignLeft, s.size, s.foreground)
			s.write(value, s.right, top-0.55*s.size, alignRight, s.size, s.foreground)
		} else {
			s.write(s.shorten(s.name(label), s.size, labelWidth), s.left+labelWidth, top+height/2, alignRight, s.size, s.foreground)
			s.write(values[i], s.right, top+height/2, alignRight, s.size, s.foreground)
		}
		marks(i, band{a, top + height/2, height})
		s.y = top + height
	}
	s.writeTicks(a, a.ticks())
	s.paragraph(caption, s.small, s.muted)
}
