package chart

import "math"

// axis places values along some stretch of the sheet.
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

// writeTicks labels a horizontal axis, but for the labels that would touch the one before.
func (s *sheet) writeTicks(a axis, ticks []tick) {
	end := math.Inf(-1)
	for _, t := range ticks {
		width := s.measure(t.label, s.small)
		if start := min(a.at(t.value)-width/2, s.right-width); start > end+s.small/2 {
			s.write(t.label, a.at(t.value), s.y+s.small, centred, s.small, s.faint)
			end = max(start, s.left) + width
		}
	}
	s.y += 1.8 * s.small
}

// band is the room for one row's marks.
type band struct {
	axis
	middle, height float64
}

// rows lays out a chart of one row a thing. Each has its label and value beside its marks, or on a narrow sheet above them.
func (s *sheet) rows(labels, values []string, a axis, caption string, marks func(row int, b band)) {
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
			s.write(s.shorten(s.name(label), s.size, room), s.left, top-0.55*s.size, fromLeft, s.size, s.ink)
			s.write(value, s.right, top-0.55*s.size, fromRight, s.size, s.ink)
		} else {
			s.write(s.shorten(s.name(label), s.size, labelWidth), s.left+labelWidth, top+height/2, fromRight, s.size, s.ink)
			s.write(values[i], s.right, top+height/2, fromRight, s.size, s.ink)
		}
		marks(i, band{a, top + height/2, height})
		s.y = top + height
	}
	s.writeTicks(a, a.ticks())
	s.paragraph(caption, s.small, s.faint)
}
