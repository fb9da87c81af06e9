package gate

import (
	"fmt"
	"slices"

	"github.com/mcpfine/mcpfine/bench/measurements"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
)

// maxCauses is the number of causes that one sentence names. The report's tables list the rest.
const maxCauses = 3

// Cause describes what caused a regression or an improvement. It returns "" if nothing is known.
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
		found = describeParts(head.Causes, "%s is newly loaded and takes %s", "%s takes %s longer")
	case change.Metric == record.MetricStartup:
		found = describeParts(base.Causes, "%s is no longer loaded (it took %s)", "%s takes %s less")
	case change.Metric == record.MetricMemory:
		for _, cause := range head.Causes {
			if cause.New {
				found = append(found, cause.Name+" is newly loaded")
			}
		}
	case change.Metric == record.MetricTokens:
		found = describeTools(c.Tools)
	}
	if len(found) == 0 && change.Metric == record.MetricStartup && head.Why != nil {
		return "no single part of startup accounts for the change"
	}
	return show.FirstFew(found, maxCauses)
}

// describeParts describes each part of startup that differs. It uses newFormat for a part that only the slower side loads, and
// sharedFormat for a part that both sides load.
func describeParts(causes []record.Cause, newFormat, sharedFormat string) (found []string) {
	for _, c := range causes {
		text := fmt.Sprintf(sharedFormat, c.Name, show.MS(c.DifferenceMS))
		if c.New {
			text = fmt.Sprintf(newFormat, c.Name, show.MS(c.DifferenceMS))
		}
		if c.Via != "" {
			text += " (" + c.Via + ")"
		}
		found = append(found, text)
	}
	return found
}

// describeTools describes each tool whose token count changed, largest change first.
func describeTools(changes []record.ToolChange) (found []string) {
	size := func(c record.ToolChange) int { return max(c.Tokens, -c.Tokens) }
	for _, c := range slices.SortedStableFunc(slices.Values(changes), func(a, b record.ToolChange) int { return size(b) - size(a) }) {
		if c.Tokens != 0 {
			found = append(found, fmt.Sprintf("%s was %s (%s)", show.Clip(c.Name, 60), c.Change, show.Signed(show.Count(c.Tokens))))
		}
	}
	return found
}
