package gate

import (
	"slices"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
)

// nothingJudged says why a gate could not have failed, whatever the server did. That is never a pass, except for one
// shard of several, which may have only new targets or none of the filtered tools. Merging the shards judges the whole.
func nothingJudged(run *record.Run) string {
	hasBudgets := slices.ContainsFunc(run.Targets, func(t *record.Target) bool { return len(t.Budgets) > 0 })
	switch {
	case run.Gate != nil && isFilteredAway(run.Targets) && (run.Shard == nil || run.Shard.Of == 1):
		return "Nothing was weighed: the filter leaves no tool; check --only and --exclude."
	case run.Shard != nil && run.Shard.Of > 1:
		return ""
	case run.Gate == nil && hasBudgets:
		return "No budget was checked: every target that has one was skipped."
	case run.Gate == nil:
		return ""
	case len(run.Gate.Comparisons) > 0:
		return nothingCompared(run)
	case len(run.Gate.Budgets) == 0 && !slices.ContainsFunc(run.Targets, wasChecked):
		return "Nothing was checked: every check was skipped; --table all-checks lists them, and run.json has each reason."
	}
	return ""
}

func nothingCompared(run *record.Run) string {
	g := run.Gate
	switch {
	case !slices.ContainsFunc(g.Comparisons, func(c record.Comparison) bool { return c.Base != "" }):
		return "Nothing was compared: the base has none of these targets."
	case len(g.Budgets) == 0 && !slices.ContainsFunc(g.Comparisons, couldHaveFailed) && !slices.ContainsFunc(run.Targets, wasChecked):
		return "Nothing could have failed: every figure that the sides share is advisory; measure tokens too, or give --gate-saved."
	}
	return ""
}

func couldHaveFailed(c record.Comparison) bool {
	return slices.ContainsFunc(c.Changes, func(change record.Change) bool { return change.LimitPercent != nil && !change.Advisory })
}

func wasChecked(t *record.Target) bool {
	return isSoaked(t) || t.FailOnRefusal && t.Measurable() ||
		slices.ContainsFunc(t.Checks, func(c record.Check) bool { return c.Outcome != record.Skip })
}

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
