package comparison

import (
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/section"
)

// advice has the next step for a regression in each measurement.
var advice = map[string]string{
	"startup":   "Run mcpfine why on head to see what it loads at startup and how to speed that up.",
	"tools":     "Run mcpfine tokens on head to see which tokens you can remove.",
	"footprint": "Run mcpfine footprint on head, and remove the files and dependencies that users do not need from the package.",
	"session":   "Run mcpfine session with the same --call to see the time and tokens of each call.",
	"load":      "Run mcpfine load with the same --call to see the latency and the errors.",
	"kept":      "Run mcpfine soak with the same --call to see what retains the memory, then limit its size or clear it.",
}

// NextSteps returns advice on what to do about the results of a comparison.
func NextSteps(r *section.Run) (steps []string) {
	var flags []string
	add := func(list *[]string, text string) {
		if text != "" && !slices.Contains(*list, text) {
			*list = append(*list, text)
		}
	}
	for _, c := range r.Comparisons() {
		if i := slices.IndexFunc(c.Refused, func(r record.Refusal) bool { return !r.Allowed }); i >= 0 {
			add(&steps, "Fix the tool definitions that would be rejected. If your users are not affected, add "+
				allowFlag(c.Refused[i].Name())+".")
		}
		if left := record.Unaccepted(slices.Concat(c.Breaking, c.PossiblyBreaking)); len(left) > 0 {
			add(&steps, "Restore compatibility with existing clients, or announce the breaking change and accept it by name, "+
				"for example with "+allowFlag(left[0].Name())+".")
		}
		for _, change := range c.Changes {
			if change.Verdict == record.Regression && !change.Advisory {
				m := r.Metrics.Named(change.Metric)
				add(&steps, advice[m.Measurement])
				add(&flags, "--"+string(m.Limit))
			}
		}
	}
	if len(flags) > 0 {
		steps = append(steps, "If the regression is intended, raise "+strings.Join(flags, ", ")+" for this change.")
	}
	return steps
}

// allowFlag returns the flag that accepts a breaking change. A name that needs quotes is left for the reader to fill in, because it
// comes from the server, and a format's own escaping could break the quotes.
func allowFlag(name string) string {
	if !plainName().MatchString(name) {
		return "--allow-breaking NAME"
	}
	return "--allow-breaking " + show.ShellWord(name)
}

var plainName = lazy.Regexp(`^[\p{L}\p{N}_ .:/\[\]{}*-]+$`)
