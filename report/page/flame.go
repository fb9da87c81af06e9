package page

import (
	"fmt"
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/chart"
)

// Flame is a flame graph made of the page's own elements, so that it can be pointed at and zoomed.
type Flame struct {
	Title string
	Kinds []string
	// Starts has a box for each target, and all share one scale.
	Starts []Box
	// HasRemedies is true if the page has their table.
	HasRemedies bool
}

// Box is a frame, and Percent its share of the one that it is within.
type Box struct {
	Name, Kind, Time, Tip, Percent string
	Within                         []Box
}

func newFlame(flame *chart.Flame, figure chart.Figure) *Flame {
	f := &Flame{Title: figure.Title, Kinds: record.PartKinds()}
	for _, panel := range flame.Panels {
		whole := record.Frame{Name: figure.Rename(panel.Label), MS: panel.MS(), Within: panel.Frames}
		f.Starts = append(f.Starts, boxOf(whole, flame.LongestMS(), whole.MS, 0))
	}
	return f
}

func boxOf(frame record.Frame, aroundMS, startMS float64, depth int) Box {
	const deepest, smallestShare = 14, 0.002
	box := Box{Name: frame.Name, Time: show.MS(frame.MS), Percent: fmt.Sprintf("%.2f", 100*frame.MS/max(aroundMS, 1e-9))}
	if slices.Contains(record.PartKinds(), frame.Kind) {
		box.Kind = frame.Kind
	}
	box.Tip = fmt.Sprintf("%s: %s, %s of the start", frame.Name, box.Time, show.Percent(frame.MS/max(startMS, 1e-9)))
	for _, within := range frame.Within {
		if depth < deepest && within.MS >= smallestShare*startMS {
			box.Within = append(box.Within, boxOf(within, frame.MS, startMS, depth+1))
		}
	}
	return box
}
