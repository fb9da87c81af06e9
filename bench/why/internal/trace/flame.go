package trace

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
)

// minFrameShare is the share of the total below which a frame is merged into its parent, because it would be too narrow to draw.
const minFrameShare = 0.001

// maxFrameDepth limits the depth of a flame graph, and with it the nesting that readers of the record must handle.
const maxFrameDepth = 60

// FlameGraph is a flame graph that is being built, or one of its nodes.
type FlameGraph struct {
	ms     float64
	within map[Part]*FlameGraph
}

// Add adds time to each frame of a stack, which starts at the root.
func (g *FlameGraph) Add(stack []Part, ms float64) {
	g.ms += ms
	for _, part := range stack[:min(len(stack), maxFrameDepth)] {
		if g.within == nil {
			g.within = map[Part]*FlameGraph{}
		}
		if g.within[part] == nil {
			g.within[part] = &FlameGraph{}
		}
		g = g.within[part]
		g.ms += ms
	}
}

// Frames returns the graph's root frames, longest first. Those are never pruned, so that they sum to the total.
func (g *FlameGraph) Frames() []record.Frame {
	frames := g.frames()
	for i := range frames {
		prune(&frames[i], minFrameShare*g.ms)
	}
	return frames
}

func (g *FlameGraph) frames() (frames []record.Frame) {
	for part, child := range g.within {
		frames = append(frames, record.Frame{Name: part.Name, Kind: part.Kind, MS: child.ms, Within: child.frames()})
	}
	slices.SortFunc(frames, func(a, b record.Frame) int { return cmp.Or(cmp.Compare(b.MS, a.MS), strings.Compare(a.Name, b.Name)) })
	return frames
}

func prune(frame *record.Frame, minMS float64) {
	frame.Within = slices.DeleteFunc(frame.Within, func(inner record.Frame) bool { return inner.MS < minMS })
	for i := range frame.Within {
		prune(&frame.Within[i], minMS)
	}
}
