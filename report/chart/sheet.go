package chart

import (
	"cmp"
	"image/color"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/show"
)

// sheet gathers a figure's marks from the top down. Its height is known only at the end.
type sheet struct {
	theme
	lettering
	figure Figure
	// left and right are the margins' inner edges, and y is where the next thing goes.
	width, left, right, y float64
	size, small           float64
	marks                 []any
}

type (
	rectangle struct {
		x, y, width, height float64
		paint               color.NRGBA
		// tip is shown to a reader who points at it in an SVG.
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
	// words start at x, on a baseline at y.
	words struct {
		x, y, size float64
		text       string
		paint      color.NRGBA
	}
)

const leastType = 7

func newSheet(figure Figure, style Style, format string) *sheet {
	s := &sheet{theme: themes[cmp.Or(style.Theme, Themes[0])], lettering: lettering{format != "svg"}, figure: figure}
	s.width = cmp.Or(style.Width, DefaultWidth)
	s.size = min(10, max(7.5, s.width/30))
	s.small = max(leastType, 0.85*s.size)
	s.left = min(12, s.width/60)
	s.right, s.y = s.width-s.left, s.left
	return s
}

// isNarrow is true of a sheet that has no room for labels beside its marks.
func (s *sheet) isNarrow() bool { return s.width < 400 }

func (s *sheet) name(label string) string {
	if s.figure.Rename != nil {
		label = s.figure.Rename(label)
	}
	return show.Inert(label)
}

func (s *sheet) box(x, y, width, height float64, paint color.NRGBA) {
	s.boxWithTip(x, y, width, height, paint, "")
}

func (s *sheet) boxWithTip(x, y, width, height float64, paint color.NRGBA, tip string) {
	if width > 0 && height > 0 {
		s.marks = append(s.marks, rectangle{x, y, width, height, paint, tip})
	}
}

func (s *sheet) dot(x, y, radius float64, paint color.NRGBA) {
	s.marks = append(s.marks, circle{x, y, radius, paint})
}

func (s *sheet) line(x1, y1, x2, y2, width float64, paint color.NRGBA) {
	s.marks = append(s.marks, segment{x1, y1, x2, y2, width, paint})
}

// Where a text lies from its place, as a share of its width.
const (
	fromLeft  = 0
	centred   = 0.5
	fromRight = 1
)

// write puts a line with its middle at y, and keeps it within the margins.
func (s *sheet) write(text string, x, y, align, size float64, paint color.NRGBA) {
	width := s.measure(text, size)
	if text != "" {
		s.marks = append(s.marks, words{max(s.left, min(x-align*width, s.right-width)), y + 0.35*size, size, text, paint})
	}
}

// paragraph writes as many lines as a text needs.
func (s *sheet) paragraph(text string, size float64, paint color.NRGBA) {
	room, line := s.right-s.left, ""
	end := func() {
		s.write(s.shorten(line, size, room), s.left, s.y+0.65*size, fromLeft, size, paint)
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

// firstThatFits is empty if none does.
func (s *sheet) firstThatFits(size, room float64, texts ...string) string {
	if i := slices.IndexFunc(texts, func(text string) bool { return s.measure(text, size) <= room }); i >= 0 {
		return texts[i]
	}
	return ""
}

func (s *sheet) legend(names []string, paints []color.NRGBA) {
	if len(names) == 0 {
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
		s.write(name, x+1.3*s.small, s.y+height/2, fromLeft, s.small, s.ink)
		x += width + s.small
	}
	s.y += height + s.size/2
}
