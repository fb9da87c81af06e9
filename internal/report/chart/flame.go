package chart

import (
	"image/color"
	"path"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
)

// Flame shows each target's time as boxes, with what a box imports or calls below it.
type Flame struct {
	Title string
	// Kinds are coloured in this order.
	Kinds  []string
	Panels []FlamePanel
}

// FlamePanel is one target.
type FlamePanel struct {
	Label  string
	Frames []record.Frame
}

// Deeper boxes are too narrow to read, and the profile has them.
const flameRows = 14

func (f *Flame) total() (longest float64) {
	for _, panel := range f.Panels {
		sum := 0.0
		for _, frame := range panel.Frames {
			sum += frame.MS
		}
		longest = max(longest, sum)
	}
	return max(longest, 0.001)
}

// depth counts the rows that hold a box wide enough to matter.
func (f *Flame) depth(frames []record.Frame) (rows int) {
	for _, frame := range frames {
		if frame.MS >= f.total()/100 {
			rows = max(rows, 1+f.depth(frame.Within))
		}
	}
	return rows
}

func (f *Flame) rows(panel FlamePanel) int { return max(1, min(flameRows, f.depth(panel.Frames))) }

func (f *Flame) frame() frame {
	fr := frame{title: f.Title, axis: "ms; below a box is what it imports or calls", legend: f.Kinds, max: f.total()}
	for _, panel := range f.Panels {
		labels := make([]string, f.rows(panel))
		if len(f.Panels) > 1 {
			labels[0] = panel.Label
		}
		fr.labels = append(fr.labels, labels...)
	}
	return fr
}

// Plot draws the marks.
func (f *Flame) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	style := p.X.Tick.Label
	style.Font.Size, style.Color, style.XAlign, style.YAlign = 0.8*fontSize, color.Black, text.XLeft, text.YCenter
	var boxes func(frames []record.Frame, left float64, row, end int)
	boxes = func(frames []record.Frame, left float64, row, end int) {
		for _, frame := range frames {
			from, to := x(left), x(left+frame.MS)
			if row < end && to-from > 0.6 {
				paint := palette[max(0, slices.Index(f.Kinds, frame.Kind))%len(palette)]
				paint.A = 0x90
				fill(c, paint, box(from, to-0.5, y(rowAt(row)), rowHeight-1))
				write(c, style, from+2, y(rowAt(row)), fitting(frame, style, to-from-4))
				boxes(frame.Within, left, row+1, end)
			}
			left += frame.MS
		}
	}
	row := 0
	for _, panel := range f.Panels {
		boxes(panel.Frames, 0, row, row+f.rows(panel))
		row += f.rows(panel)
	}
}

// fitting is the fullest label that a box has room for.
func fitting(frame record.Frame, style text.Style, room vg.Length) string {
	name := show.Inert(frame.Name)
	unscoped := name
	if strings.HasPrefix(name, "@") {
		_, unscoped, _ = strings.Cut(name, "/")
	}
	first, _, _ := strings.Cut(unscoped, "/")
	time := ", " + show.MS(frame.MS)
	for _, label := range []string{name + time, unscoped + time, unscoped, first + "/…/" + path.Base(name), first} {
		if style.Width(label) <= room {
			return label
		}
	}
	return ""
}
