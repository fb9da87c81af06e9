package comparison

import (
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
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
		if i := slices.IndexFunc(c.Refused, func(r record.Refusal) bool { return !r.Allowed }); i >= 0 {
			add(&steps, "Fix what would be refused. If it does not matter to your users, add "+allowFlag(c.Refused[i].Name())+".")
		}
		if left := record.Unaccepted(slices.Concat(c.Breaking, c.PossiblyBreaking)); len(left) > 0 {
			add(&steps, "Keep existing clients working, or announce the break in the changelog and accept it by name, as in "+
				allowFlag(left[0].Name())+".")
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

func allowFlag(name string) string { return "--allow-breaking " + show.ShellWord(name) }
