package chart

import (
	"path"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
)

// Flame shows a flame graph of each target's startup, or of each call. The boxes below a box are what it imports or calls.
type Flame struct {
	Title  string
	Panels []FlamePanel
	// Kinds lists the kinds of frame, in the order of their colors. The default is the kinds of startup.
	Kinds []string
}

// FlamePanel is one target.
type FlamePanel struct {
	Label  string
	Frames []record.Frame
}

// Subject returns the chart's title.
func (f *Flame) Subject() string { return f.Title }

// MS returns the target's total startup time.
func (p FlamePanel) MS() (ms float64) {
	for _, frame := range p.Frames {
		ms += frame.MS
	}
	return ms
}

// LongestMS returns the longest startup time, which sets the scale of all panels.
func (f *Flame) LongestMS() float64 {
	longest := 1e-9
	for _, panel := range f.Panels {
		longest = max(longest, panel.MS())
	}
	return longest
}

// flameRows limits the depth of a flame graph. Deeper boxes are too narrow to read, and are still in the exported profile.
const flameRows = 12

// depth returns the number of rows that contain a frame of at least leastMS.
func depth(frames []record.Frame, leastMS float64) (rows int) {
	for _, frame := range frames {
		if frame.MS >= leastMS {
			rows = max(rows, 1+depth(frame.Within, leastMS))
		}
	}
	return rows
}

func (f *Flame) draw(s *surface) {
	kinds, names := record.PartKinds(), KindNames()
	if f.Kinds != nil {
		kinds, names = nil, nil
		for _, kind := range f.Kinds {
			if slices.ContainsFunc(f.Panels, func(p FlamePanel) bool { return hasKind(p.Frames, kind) }) {
				kinds, names = append(kinds, kind), append(names, KindName(kind))
			}
		}
	}
	paints := s.colors(names)
	s.legend(names, paints)
	height := 1.7 * s.small
	a := axis{max: f.LongestMS(), from: s.left, to: s.right}
	for _, panel := range f.Panels {
		s.paragraph(s.name(panel.Label)+": "+show.MS(panel.MS()), s.size, s.foreground)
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
				s.write(s.firstThatFits(s.small, width-4, labelsOf(frame)...), x+2, y+height/2, alignLeft, s.small, textColorOn(paint))
				boxes(frame.Within, left-frame.MS, row+1)
			}
		}
		boxes(panel.Frames, 0, 0)
		s.y += float64(rows)*height + s.small/2
	}
	s.writeTicks(a, a.ticks())
	s.paragraph("Time in ms. The boxes below a box are what it imports or calls.", s.small, s.muted)
}

func hasKind(frames []record.Frame, kind string) bool {
	return slices.ContainsFunc(frames, func(frame record.Frame) bool { return frame.Kind == kind || hasKind(frame.Within, kind) })
}

// labelsOf returns the possible labels for a frame, in order of preference.
func labelsOf(frame record.Frame) []string {
	name, time := show.Inert(frame.Name), ", "+show.MS(frame.MS)
	unscoped := name
	if strings.HasPrefix(name, "@") {
		_, unscoped, _ = strings.Cut(name, "/")
	}
	short, _, _ := strings.Cut(unscoped, "/")
	short, _, _ = strings.Cut(short, " ")
	if frame.Kind == record.PartOwn && !strings.HasSuffix(name, ")") { // a file, and not a function with its location
		short = path.Base(name)
	}
	return []string{name + time, unscoped + time, unscoped, short + time, short}
}

// KindName returns the name of a kind of startup part in a legend or a heading.
func KindName(kind string) string {
	switch kind {
	case record.PartPackage:
		return "dependencies"
	case record.PartOwn:
		return "own code"
	case record.PartChild:
		return "child process"
	case record.PartSDK, record.PartGC, record.PartCPU:
		return strings.ToUpper(kind)
	}
	return kind
}

// KindNames returns the names of all kinds, in the order of record.PartKinds.
func KindNames() (names []string) {
	for _, kind := range record.PartKinds() {
		names = append(names, KindName(kind))
	}
	return names
}
