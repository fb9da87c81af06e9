package report

import (
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/chart"
)

func residentMemory(t *record.Target) cell {
	return of(t.Memory, func(m *record.Memory) cell { return size(m.MedianBytes) })
}

func (r *Report) memory() *table {
	stack := &chart.Stack{Title: "Resident memory of the process tree", Unit: "MB", Series: []string{"server", "launcher"}}
	t := &table{title: stack.Title + " (medians)", chart: stack, detail: true, columns: []column{
		label("target"), figure("memory", "median_bytes"), figure("server", "server_bytes"), figure("launcher", "launcher_bytes"),
	}}
	for _, target := range r.having(func(t *record.Target) bool { return t.Memory != nil }) {
		m := target.Memory
		own := m.MedianBytes - m.LauncherBytes
		t.add(text(target.Name), size(m.MedianBytes), size(own), size(m.LauncherBytes))
		stack.Rows = append(stack.Rows, chart.StackRow{
			Label:  target.Name,
			Values: []float64{float64(own) / 1e6, float64(m.LauncherBytes) / 1e6},
			Total:  show.Bytes(m.MedianBytes),
		})
	}
	t.chartNote = noteSharedPages(t, r.run.Targets)
	t.claim = spanOfBars("Memory", "", stack)
	return t
}

func isCounted(way string) func(*record.Target) bool {
	return func(t *record.Target) bool { return t.Memory != nil && t.Memory.Counted == way }
}

// noteSharedPages warns of a sum over several processes, and returns its note. A record that does not say how many
// there were may have had several.
func noteSharedPages(t *table, shown []*record.Target) (note string) {
	isBound := func(target *record.Target) bool {
		return isCounted(record.CountedSum)(target) && target.Memory.Processes != 1
	}
	if slices.ContainsFunc(shown, isBound) {
		note = "Memory is an upper bound for a tree of several processes, since a page that they share counts for each."
		t.note(note)
	}
	return note
}

func (r *Report) howMemoryIsCounted() string {
	text := r.ifAny(isCounted(record.CountedOnce), "Memory is what the process tree has resident once the tools are listed, "+
		"and a page that its processes share counts once. ") +
		r.ifAny(isCounted(record.CountedSum), "Memory is the sum of the resident sets of the process tree, once the tools are listed. ") +
		r.ifAny(isCounted(record.CountedByEngine), "A container's memory is what its engine reports, which counts shared and cached "+
			"pages differently. ")
	if text == "" {
		return ""
	}
	return text + "1 MB is 1,000,000 bytes."
}
