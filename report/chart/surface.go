package chart

import (
	"cmp"
	"image/color"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/show"
)

// surface collects a figure's marks from top to bottom. Its height is only known once everything has been drawn.
type surface struct {
	theme
	typesetter
	figure Figure
	// left and right are the inner edges of the margins, and y is where the next element goes.
	width, left, right, y float64
	size, small           float64
	marks                 []any
}

type (
	rectangle struct {
		x, y, width, height float64
		paint               color.NRGBA
		// tip is the tooltip in an SVG.
		tip string
	}
	circle struct {
		x, y, radius float64
		paint        color.NRGBA
	}
	segment struct {
		x1, y1, x2, y2, width float64
		paint                 color.NRGBA
	}
	// textRun is a line of text that starts at x, with its baseline at y.
	textRun struct {
		x, y, size float64
		text       string
		paint      color.NRGBA
	}
)

const minFontSize = 7

func newSurface(figure Figure, style Style, format string) *surface {
	s := &surface{theme: themes[cmp.Or(style.Theme, Themes[0])], typesetter: typesetter{format != "svg"}, figure: figure}
	s.width = cmp.Or(style.Width, DefaultWidth)
	s.size = min(10, max(7.5, s.width/30))
	s.small = max(minFontSize, 0.85*s.size)
	s.left = min(12, s.width/60)
	s.right, s.y = s.width-s.left, s.left
	return s
}

// isNarrow reports whether the chart is too narrow for labels beside the marks.
func (s *surface) isNarrow() bool { return s.width < 400 }

// name returns a label as it is displayed.
func (s *surface) name(label string) string {
	if s.figure.Rename != nil {
		label = s.figure.Rename(label)
	}
	return show.Inert(label)
}

func (s *surface) box(x, y, width, height float64, paint color.NRGBA) {
	s.boxWithTip(x, y, width, height, paint, "")
}

func (s *surface) boxWithTip(x, y, width, height float64, paint color.NRGBA, tip string) {
	if width > 0 && height > 0 {
		s.marks = append(s.marks, rectangle{x, y, width, height, paint, tip})
	}
}

func (s *surface) dot(x, y, radius float64, paint color.NRGBA) {
	s.marks = append(s.marks, circle{x, y, radius, paint})
}

func (s *surface) line(x1, y1, x2, y2, width float64, paint color.NRGBA) {
	s.marks = append(s.marks, segment{x1, y1, x2, y2, width, paint})
}

// Text alignments: the fraction of the text's width that lies to the left of its position.
const (
	alignLeft   = 0
	alignCenter = 0.5
	alignRight  = 1
)

// write draws a line of text, centered vertically on y, and keeps it within the margins.
func (s *surface) write(text string, x, y, align, size float64, paint color.NRGBA) {
	width := s.measure(text, size)
	if text != "" {
		s.marks = append(s.marks, textRun{max(s.left, min(x-align*width, s.right-width)), y + 0.35*size, size, text, paint})
	}
}

// paragraph draws text, wrapped to the width of the chart.
func (s *surface) paragraph(text string, size float64, paint color.NRGBA) {
	room, line := s.right-s.left, ""
	end := func() {
		s.write(s.shorten(line, size, room), s.left, s.y+0.65*size, alignLeft, size, paint)
		s.y, line = s.y+1.3*size, ""
	}
	for word := range strings.FieldsSeq(show.Inert(text)) {
		if line != "" && s.measure(line+" "+word, size) > room {
			end()
		}
		line = strings.TrimPrefix(line+" "+word, " ")
	}
	if line != "" {
		end()
	}
}

// firstThatFits returns the first text that is no wider than room, or "" if none fits.
func (s *surface) firstThatFits(size, room float64, texts ...string) string {
	if i := slices.IndexFunc(texts, func(text string) bool { return s.measure(text, size) <= room }); i >= 0 {
		return texts[i]
	}
	return ""
}

// legend draws a key to the colors. It draws nothing for a single color, since there is nothing to tell apart.
func (s *surface) legend(names []string, paints []color.NRGBA) {
	if len(names) < 2 {
		return
	}
	x, height := s.left, 1.5*s.small
	for i, name := range names {
		name = s.shorten(s.name(name), s.small, (s.right-s.left)*0.8)
		width := 1.3*s.small + s.measure(name, s.small)
		if x+width > s.right && x > s.left {
			x, s.y = s.left, s.y+height
		}
		s.box(x, s.y+(height-s.small)/2, s.small, s.small, paints[i])
		s.write(name, x+1.3*s.small, s.y+height/2, alignLeft, s.small, s.foreground)
		x += width + s.small
	}
	s.y += height + s.size/2
}
