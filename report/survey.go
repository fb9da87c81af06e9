package report

import (
	"fmt"
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/stat"
)

func hasRemedies(t *record.Target) bool { return isExplained(t) && len(t.Why.Remedies) > 0 }

// costs sets many servers side by side, with one figure of each kind.
func (r *Report) costs() *table {
	measured := r.having(func(t *record.Target) bool {
		return isSpawned(t) && hasTools(t) && t.Memory != nil && t.Footprint != nil
	})
	if len(measured) <= manyServers || r.surveysSDKs() || len(r.comparisons()) > 0 || r.run.History != nil {
		return nil
	}
	t := &table{title: "What each server costs", detail: true, columns: []column{
		label("target"),
		figure("start-up", "median_ms"),
		intervalColumn,
		figure("memory", "memory_bytes"),
		figure("install", "bytes"),
		figure("tools", "tools"),
		figure("tokens", "tokens"),
	}}
	var starts, memories, installs, tokens []float64
	for _, each := range measured {
		t.add(text(each.Name), ms(each.Startup.MedianMS), interval(each.Startup), size(each.Memory.MedianBytes),
			size(each.Footprint.Bytes), count(each.Tools.Count), count(each.Tools.Tokens))
		starts, memories = append(starts, each.Startup.MedianMS), append(memories, float64(each.Memory.MedianBytes))
		installs, tokens = append(installs, float64(each.Footprint.Bytes)), append(tokens, float64(each.Tools.Tokens))
	}
	noteSharedPages(t, measured)
	t.note(fmt.Sprintf("Over these %d, the medians are %s to start, %s of memory, %s installed, and %s.", len(measured),
		show.MS(stat.Median(starts)), show.Bytes(int64(stat.Median(memories))), show.Bytes(int64(stat.Median(installs))),
		show.Plural(int(stat.Median(tokens)), "token")))
	return t
}

// longestBesideRuntime leaves out what no author can change, unless there is nothing else.
func longestBesideRuntime(why *record.Why) record.StartPart {
	parts := slices.DeleteFunc(slices.Clone(why.Parts), func(p record.StartPart) bool { return p.Kind == record.PartRuntime })
	if len(parts) == 0 {
		parts = why.Parts
	}
	return slices.MaxFunc(parts, byTime)
}

// bestRemedies is the tables of parts and of remedies, in one line a server.
func (r *Report) bestRemedies() *table {
	explained := r.having(isExplained)
	if len(explained) <= manyServers || !slices.ContainsFunc(explained, hasRemedies) {
		return nil
	}
	explained = slices.DeleteFunc(slices.Clone(explained), func(t *record.Target) bool { return len(t.Why.Parts) == 0 })
	t := &table{title: "The longest part of each start beside its runtime, and the best proven remedy", columns: []column{
		label("target"),
		label("longest part"),
		figure("of the start", "part_percent"),
		label("remedy"),
		figure("saves", "saves_ms"),
		figure("95% interval", "low_ms", "high_ms"),
		figure("share", "percent"),
	}}
	var shares []float64
	for _, target := range explained {
		longest := longestBesideRuntime(target.Why)
		cells := []cell{text(target.Name), text(longest.Name), shareOf(longest.MS, target.Startup.MedianMS)}
		best := bestProven(target)
		if best == nil {
			t.add(append(cells, text("none proven"), blank, blank, blank)...)
			continue
		}
		t.add(append(cells, text(best.ID), ms(*best.SavesMS), saving(*best).cells()[1], shareOf(*best.SavesMS, best.Before.MedianMS))...)
		shares = append(shares, *best.SavesMS/best.Before.MedianMS)
	}
	if len(shares) > 0 {
		t.note(fmt.Sprintf("A remedy was proven for %d of %d, and saves a median of %s of their start. A share is of the start "+
			"in that remedy's own rounds. The best of several is apt to read a little high.",
			len(shares), len(explained), show.Percent(stat.Median(shares))))
	}
	return t
}
