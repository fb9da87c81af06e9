package why

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/why/internal/trace"
)

// A frame below this share of the start is left within its parent. No drawing could show it.
const leastFrame = 0.001

// The record's readers need not follow a chain of imports further than this.
const deepestFrame = 60

type branch struct {
	ms     float64
	within map[trace.Part]*branch
}

func flame(survey *trace.Survey, uses map[trace.Use]float64) []record.Frame {
	root := &branch{}
	for _, use := range inOrder(uses) {
		root.ms += uses[use]
		at, frames := root, survey.Frames(use)
		for _, part := range frames[:min(len(frames), deepestFrame)] {
			if at.within == nil {
				at.within = map[trace.Part]*branch{}
			}
			at.within[part] = cmp.Or(at.within[part], &branch{})
			at = at.within[part]
			at.ms += uses[use]
		}
	}
	frames := root.frames()
	for i := range frames { // every one at the root stays, so that those sum to the start
		prune(&frames[i], leastFrame*root.ms)
	}
	slices.SortStableFunc(frames, func(a, b record.Frame) int { return rank(a.Kind) - rank(b.Kind) })
	return frames
}

func rank(kind string) int { return slices.Index(record.PartKinds(), kind) }

func (b *branch) frames() (frames []record.Frame) {
	for part, child := range b.within {
		frames = append(frames, record.Frame{Name: part.Name, Kind: part.Kind, MS: child.ms, Within: child.frames()})
	}
	slices.SortFunc(frames, func(a, b record.Frame) int { return cmp.Or(cmp.Compare(b.MS, a.MS), strings.Compare(a.Name, b.Name)) })
	return frames
}

func prune(frame *record.Frame, leastMS float64) {
	frame.Within = slices.DeleteFunc(frame.Within, func(inner record.Frame) bool { return inner.MS < leastMS })
	for i := range frame.Within {
		prune(&frame.Within[i], leastMS)
	}
}
