package gate

import (
	"fmt"
	"slices"

	"github.com/mcpfine/mcpfine/bench/measurements"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
)

// mostCauses bounds a sentence. The report's tables have the rest.
const mostCauses = 3

// Cause names what is behind a change, in either direction. It is empty if nothing is known.
func Cause(change record.Change, c record.Comparison, base, head *record.Target) string {
	if base == nil || head == nil {
		return ""
	}
	var found []string
	grew := change.Verdict == record.Regression
	switch blame := measurements.Metrics.Named(change.Metric).Blame; {
	case blame != nil:
		return blame(base, head)
	case change.Metric == record.MetricStartup && grew:
		found = parts(head.Causes, "%s is newly loaded, and takes %s", "%s takes %s longer")
	case change.Metric == record.MetricStartup:
		found = parts(base.Causes, "%s is no longer loaded, and took %s", "%s takes %s less")
	case change.Metric == record.MetricMemory:
		for _, cause := range head.Causes {
			if cause.New {
				found = append(found, cause.Name+" is newly loaded")
			}
		}
	case change.Metric == record.MetricTokens:
		found = tools(c.Tools)
	}
	if len(found) == 0 && change.Metric == record.MetricStartup && head.Why != nil {
		return "no one part of the start accounts for it"
	}
	return show.FirstFew(found, mostCauses)
}

// parts words what only the larger side has in one way, and the rest in another.
func parts(causes []record.Cause, alone, both string) (found []string) {
	for _, c := range causes {
		text := fmt.Sprintf(both, c.Name, show.MS(c.DifferenceMS))
		if c.New {
			text = fmt.Sprintf(alone, c.Name, show.MS(c.DifferenceMS))
		}
		if c.Via != "" {
			text += " (" + c.Via + ")"
		}
		found = append(found, text)
	}
	return found
}

func tools(changes []record.ToolChange) (found []string) {
	size := func(c record.ToolChange) int { return max(c.Tokens, -c.Tokens) }
	for _, c := range slices.SortedStableFunc(slices.Values(changes), func(a, b record.ToolChange) int { return size(b) - size(a) }) {
		if c.Tokens != 0 {
			found = append(found, fmt.Sprintf("%s was %s (%s)", show.Clip(c.Name, 60), c.Change, show.Signed(show.Count(c.Tokens))))
		}
	}
	return found
}
