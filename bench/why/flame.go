package why

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/why/internal/trace"
)

// minFrameShare is the share of startup below which a frame is merged into its parent, because it would be too narrow to draw.
const minFrameShare = 0.001

// maxFrameDepth limits the depth of a flame graph, and with it the nesting that readers of the record must handle.
const maxFrameDepth = 60

// branch is a node of the flame graph while the graph is being built.
type branch struct {
	ms     float64
	within map[trace.Part]*branch
}

// flame builds the flame graph of a startup, nested by import chain.
func flame(traced *trace.Server, buckets map[trace.Bucket]float64) []record.Frame {
	root := &branch{}
	for _, bucket := range inOrder(buckets) {
		root.ms += buckets[bucket]
		at, frames := root, traced.Frames(bucket)
		for _, part := range frames[:min(len(frames), maxFrameDepth)] {
			if at.within == nil {
				at.within = map[trace.Part]*branch{}
			}
			if at.within[part] == nil {
				at.within[part] = &branch{}
			}
			at = at.within[part]
			at.ms += buckets[bucket]
		}
	}
	frames := root.frames()
	for i := range frames { // Root frames are never pruned, so that they sum to the startup time.
		prune(&frames[i], minFrameShare*root.ms)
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

func prune(frame *record.Frame, minMS float64) {
	frame.Within = slices.DeleteFunc(frame.Within, func(inner record.Frame) bool { return inner.MS < minMS })
	for i := range frame.Within {
		prune(&frame.Within[i], minMS)
	}
}
