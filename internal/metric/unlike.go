package metric

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
)

// Each of these is a Metric's Unlike, and is asked only when both sides have the figure.

func unlikeStarts(base, head *record.Target) string {
	if base.Protocol != nil && head.Protocol != nil && base.IsConnection() != head.IsConnection() {
		return "one side is started and the other only connected to; give two of a kind, or --measure tools"
	}
	return ""
}

func unlikeMemory(base, head *record.Target) string {
	ways := map[string]string{
		record.CountedOnce:     "counts a shared page once",
		record.CountedSum:      "counts a shared page for each process",
		record.CountedByEngine: "is a container engine's figure",
	}
	before, after := base.Memory.Counted, head.Memory.Counted
	if before != after {
		return fmt.Sprintf("base %s, and head %s; measure both in the same way, with this release", ways[before], ways[after])
	}
	return ""
}

func unlikeCatalogues(base, head *record.Target) string {
	if tool := cmp.Or(filteredOutOf(base.Tools, head.Tools), filteredOutOf(head.Tools, base.Tools)); tool != "" {
		return fmt.Sprintf("a filter keeps %s out of one side alone; give both the same --only and --exclude", show.Clip(tool, 60))
	}
	if base.Protocol == nil || head.Protocol == nil {
		return ""
	}
	declared := func(t *record.Target) []string { return slices.Sorted(slices.Values(t.Protocol.ClientCapabilities)) }
	if !slices.Equal(declared(base), declared(head)) {
		return "the two sides were listed for unlike clients; give both the same --client-capabilities"
	}
	return ""
}

// filteredOutOf names a tool that the other side counts, and that this side's filter has left out or may have.
func filteredOutOf(this, other *record.Tools) string {
	counted, leftOut := map[string]bool{}, map[string]bool{}
	for _, item := range this.Items {
		counted[item.Name] = true
	}
	for _, name := range this.LeftOutNames {
		leftOut[name] = true
	}
	someAreUnnamed := this.LeftOut > len(this.LeftOutNames)
	for _, item := range other.Items {
		if leftOut[item.Name] || someAreUnnamed && !counted[item.Name] {
			return item.Name
		}
	}
	return ""
}

func unlikeSessions(base, head *record.Target) string {
	if !slices.EqualFunc(base.Session.Steps, head.Session.Steps, func(a, b record.Step) bool { return a.Tool == b.Tool }) {
		return "the two sides played other calls; give both the same"
	}
	if tool := cmp.Or(head.FailedCall(), base.FailedCall()); tool != "" {
		return fmt.Sprintf(`%s gave no result, so its call was not measured; mend the call, or expect {"isError": true}`, tool)
	}
	return ""
}

// unlikeConversations is for a total that holds the catalogue too.
func unlikeConversations(base, head *record.Target) string {
	if base.Tools == nil || head.Tools == nil {
		return unlikeSessions(base, head)
	}
	return cmp.Or(unlikeSessions(base, head), unlikeCatalogues(base, head))
}

func unlikeInstalls(base, head *record.Target) string {
	switch before, after := base.Footprint, head.Footprint; {
	case before.Image != after.Image:
		return "one side is an image, with a runtime and a system, and the other is not; give two of a kind"
	case before.ImageStore != after.ImageStore:
		return fmt.Sprintf("an image's size depends on its store, which is %s for base and %s for head; measure both on one engine",
			cmp.Or(before.ImageStore, "unknown"), cmp.Or(after.ImageStore, "unknown"))
	}
	return ""
}

func unlikeLoads(base, head *record.Target) string {
	before, after := base.Load, head.Load
	switch {
	case before.Concurrency != after.Concurrency || before.Rate != after.Rate:
		return "the two sides were loaded with another concurrency or rate; give both the same"
	case !slices.Equal(before.Asked, after.Asked):
		return "the two sides were loaded with other calls; give both the same"
	case len(before.NeverAnswered) > 0:
		return before.NeverAnswered[0] + " failed every time in base, so its call was not measured; mend the call"
	}
	return ""
}
