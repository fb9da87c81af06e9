package gate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/measurements"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/stat"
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
	case change.Metric == record.MetricInstallSize && grew:
		found = packages(base.Footprint, head.Footprint, "%s is new, with %s", "%s grew by %s")
	case change.Metric == record.MetricInstallSize:
		found = packages(head.Footprint, base.Footprint, "%s is gone, with %s", "%s shrank by %s")
	case change.Metric == record.MetricTokens:
		found = tools(c.Tools)
	}
	if len(found) == 0 && change.Metric == record.MetricStartup && head.Why != nil {
		return "no one part of the start accounts for it"
	}
	if len(found) > mostCauses {
		found = append(found[:mostCauses], fmt.Sprintf("and %d more", len(found)-mostCauses))
	}
	return strings.Join(found, "; ")
}

// parts and packages word what only the larger side has in one way, and the rest in another.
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

func packages(smaller, larger *record.Footprint, alone, both string) (found []string) {
	if smaller == nil || larger == nil {
		return nil
	}
	shared, growth := map[string]bool{}, map[string]int64{}
	for _, p := range smaller.Installed {
		shared[p.Name] = true
		growth[p.Name] -= p.Bytes
	}
	for _, p := range larger.Installed {
		growth[p.Name] += p.Bytes
	}
	for _, name := range stat.LargestFirst(growth) {
		switch {
		case growth[name] <= 0:
		case shared[name]:
			found = append(found, fmt.Sprintf(both, name, show.Bytes(growth[name])))
		default:
			found = append(found, fmt.Sprintf(alone, name, show.Bytes(growth[name])))
		}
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
