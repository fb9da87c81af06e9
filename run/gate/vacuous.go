package gate

import (
	"slices"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
)

// whyVacuous explains why a gate could not have failed, whatever the server did. It returns "" for a gate that could have failed.
// A vacuous gate never passes, except in one shard of several, which may contain only new targets or none of the filtered tools.
// The whole run is evaluated when the shards are merged.
func whyVacuous(run *record.Run) string {
	hasBudgets := slices.ContainsFunc(run.Targets, func(t *record.Target) bool { return len(t.Budgets) > 0 })
	switch {
	case run.Gate != nil && isFilteredAway(run.Targets) && (run.Shard == nil || run.Shard.Of == 1):
		return "No tokens were counted, because the filter excludes every tool. Check --only and --exclude."
	case run.Shard != nil && run.Shard.Of > 1:
		return ""
	case run.Gate == nil && hasBudgets:
		return "No budget was checked, because every target with a budget was skipped."
	case run.Gate == nil:
		return ""
	case len(run.Gate.Comparisons) > 0:
		return nothingCompared(run)
	case len(run.Gate.Budgets) == 0 && !slices.ContainsFunc(run.Targets, wasChecked):
		return "Every check was skipped. Use --table all-checks to list them; run.json has the reason for each."
	}
	return ""
}

func nothingCompared(run *record.Run) string {
	g := run.Gate
	switch {
	case !slices.ContainsFunc(g.Comparisons, func(c record.Comparison) bool { return c.Base != "" }):
		return "Nothing was compared, because base has none of these targets."
	case len(g.Budgets) == 0 && !slices.ContainsFunc(g.Comparisons, couldHaveFailed) && !slices.ContainsFunc(run.Targets, wasChecked):
		return "Nothing could have failed, because every metric that both sides have is advisory. Measure tokens too, or add --gate-saved."
	}
	return ""
}

func couldHaveFailed(c record.Comparison) bool {
	return slices.ContainsFunc(c.Changes, func(change record.Change) bool { return change.LimitPercent != nil && !change.Advisory })
}

func wasChecked(t *record.Target) bool {
	return isSoaked(t) || t.Smoke != nil || t.FailOnRefusal && t.Measurable() ||
		slices.ContainsFunc(t.Checks, func(c record.Check) bool { return c.Outcome != record.Skip })
}

// isFilteredAway reports whether --only and --exclude removed every tool.
func isFilteredAway(targets []*record.Target) bool {
	var counted, leftOut int
	for _, t := range targets {
		if t.Tools != nil {
			counted, leftOut = counted+t.Tools.Count, leftOut+t.Tools.LeftOut
		}
	}
	return counted == 0 && leftOut > 0
}

func isSoaked(t *record.Target) bool {
	return t.Soak != nil && t.Side != record.Base && slices.Contains(t.Asked, bench.MeasureSoak)
}

func hadSmokeTest(t *record.Target) bool { return t.Smoke != nil && t.Side != record.Base }
