package page

import (
	"fmt"
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/chart"
)

// Flame is a set of flame graphs built from HTML elements rather than an image, so that they support tooltips and zooming.
type Flame struct {
	Title string
	// Kinds lists the kinds of frame that occur in the graphs, for the legend.
	Kinds []Kind
	// Graphs has the root box of each target. All graphs use the same scale.
	Graphs []Box
	// Notes are shown above the graphs.
	Notes []string
	// HasOptimizations is true if the page has a table of optimizations to link to.
	HasOptimizations bool
	// WhyCommand, if set, is the command that would try optimizations, for a run that did not try any.
	WhyCommand string
}

// Box is one frame of a flame graph. Percent is its width relative to its parent.
type Box struct {
	Name, Kind, Time, Tip, Percent string
	Within                         []Box
}

func containsKind(boxes []Box, kind string) bool {
	return slices.ContainsFunc(boxes, func(box Box) bool { return box.Kind == kind || containsKind(box.Within, kind) })
}

func newFlame(flame *chart.Flame, figure chart.Figure) *Flame {
	f := &Flame{Title: figure.Title, Notes: figure.Notes}
	for _, panel := range flame.Panels {
		root := record.Frame{Name: figure.Rename(panel.Label), MS: panel.MS(), Within: panel.Frames}
		f.Graphs = append(f.Graphs, newBox(root, flame.LongestMS(), root.MS, 0))
	}
	for _, kind := range record.PartKinds() {
		if containsKind(f.Graphs, kind) {
			f.Kinds = append(f.Kinds, Kind{Class: kind, Name: chart.KindName(kind)})
		}
	}
	return f
}

// newBox converts a frame and its children, omitting those that are too deep or too small to see.
func newBox(frame record.Frame, parentMS, totalMS float64, depth int) Box {
	const maxDepth, minShare = 14, 0.002
	box := Box{Name: frame.Name, Time: show.MS(frame.MS), Percent: fmt.Sprintf("%.2f", 100*frame.MS/max(parentMS, 1e-9))}
	if slices.Contains(record.PartKinds(), frame.Kind) {
		box.Kind = frame.Kind
	}
	box.Tip = fmt.Sprintf("%s: %s, %s of the total", frame.Name, box.Time, show.Percent(frame.MS/max(totalMS, 1e-9)))
	for _, child := range frame.Within {
		if depth < maxDepth && child.MS >= minShare*totalMS {
			box.Within = append(box.Within, newBox(child, frame.MS, totalMS, depth+1))
		}
	}
	return box
}

// Kind is an entry in the legend of the flame graphs.
type Kind struct{ Class, Name string }
