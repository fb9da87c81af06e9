package comparison

import (
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/report/section"
)

// remedies say where to look, by the measurement that has regressed.
var remedies = map[string]string{
	"startup":   "Run mcpfine why on head, to see what its start loads and what would make that less.",
	"tools":     "Run mcpfine tokens on head, to see which of its tokens can go.",
	"footprint": "Run mcpfine footprint on head, and leave out of the package what its users do not need.",
	"session":   "Run mcpfine session with the same --call, to see each call's time and where its tokens go.",
	"load":      "Run mcpfine load with the same --call, to see the latency and the errors.",
	"kept":      "Run mcpfine soak with the same --call, and bound or clear what holds the memory.",
}

// NextSteps say what to do about a comparison.
func NextSteps(r *section.Run) (steps []string) {
	var flags []string
	add := func(list *[]string, text string) {
		if text != "" && !slices.Contains(*list, text) {
			*list = append(*list, text)
		}
	}
	for _, c := range r.Comparisons() {
		if len(c.Breaking) > 0 {
			add(&steps, "Keep the old names and arguments working, or release this as a breaking change and say so in the changelog.")
		}
		for _, change := range c.Changes {
			if change.Verdict == record.Regression && !change.Advisory {
				m := r.Metrics.Named(change.Metric)
				add(&steps, remedies[m.Measurement])
				add(&flags, "--"+string(m.Limit))
			}
		}
	}
	if len(flags) > 0 {
		steps = append(steps, "If the cost is intended, raise "+strings.Join(flags, " and ")+" for this change.")
	}
	return steps
}
