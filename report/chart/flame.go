package chart

import (
	"path"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
)

// Flame shows each target's time as boxes, with what a box imports or calls below it.
type Flame struct {
	Title  string
	Panels []FlamePanel
}

// FlamePanel is one target.
type FlamePanel struct {
	Label  string
	Frames []record.Frame
}

// Subject says what is drawn.
func (f *Flame) Subject() string { return f.Title }

// MS is the whole start.
func (p FlamePanel) MS() (ms float64) {
	for _, frame := range p.Frames {
		ms += frame.MS
	}
	return ms
}

// LongestMS is the scale that the panels share.
func (f *Flame) LongestMS() float64 {
	longest := 1e-9
	for _, panel := range f.Panels {
		longest = max(longest, panel.MS())
	}
	return longest
}

// Deeper boxes are too narrow to read, and the profile has them.
const flameRows = 12

// depth counts the rows that hold a box of some width.
func depth(frames []record.Frame, leastMS float64) (rows int) {
	for _, frame := range frames {
		if frame.MS >= leastMS {
			rows = max(rows, 1+depth(frame.Within, leastMS))
		}
	}
	return rows
}

func (f *Flame) draw(s *sheet) {
	kinds := record.PartKinds()
	paints := s.colours(kinds)
	s.legend(kinds, paints)
	height := 1.7 * s.small
	a := axis{max: f.LongestMS(), from: s.left, to: s.right}
	for _, panel := range f.Panels {
		s.paragraph(s.name(panel.Label)+": "+show.MS(panel.MS()), s.size, s.ink)
		rows := max(1, min(flameRows, depth(panel.Frames, a.max/40)))
		var boxes func(frames []record.Frame, left float64, row int)
		boxes = func(frames []record.Frame, left float64, row int) {
			for _, frame := range frames {
				x, y, width := a.at(left), s.y+float64(row)*height, a.at(left+frame.MS)-a.at(left)
				left += frame.MS
				if row == rows || width < 1 {
					continue
				}
				paint := paints[max(0, slices.Index(kinds, frame.Kind))]
				s.boxWithTip(x, y, width-0.6, height-0.6, paint, labelsOf(frame)[0])
				s.write(s.firstThatFits(s.small, width-4, labelsOf(frame)...), x+2, y+height/2, fromLeft, s.small, inkOn(paint))
				boxes(frame.Within, left-frame.MS, row+1)
			}
		}
		boxes(panel.Frames, 0, 0)
		s.y += float64(rows)*height + s.small/2
	}
	s.writeTicks(a, a.ticks())
	s.paragraph("In ms. Below a box is what it imports or calls.", s.small, s.faint)
}

// labelsOf lists a frame's labels from the fullest.
func labelsOf(frame record.Frame) []string {
	name, time := show.Inert(frame.Name), ", "+show.MS(frame.MS)
	unscoped := name
	if strings.HasPrefix(name, "@") {
		_, unscoped, _ = strings.Cut(name, "/")
	}
	short, _, _ := strings.Cut(unscoped, "/")
	short, _, _ = strings.Cut(short, " ")
	if frame.Kind == record.PartOwn {
		short = path.Base(name)
	}
	return []string{name + time, unscoped + time, unscoped, short + time, short}
}
