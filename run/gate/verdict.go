package gate

import (
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/finding"
)

// Evaluate completes a run that was just measured. It checks the budgets, stores them with the comparisons, and sets the verdict.
func Evaluate(run *record.Run, comparisons []record.Comparison) {
	budgets := checkBudgets(run.Targets)
	checked := slices.ContainsFunc(run.Targets, func(t *record.Target) bool {
		return len(t.Checks) > 0 || t.FailOnRefusal || isSoaked(t) || hadSmokeTest(t)
	})
	if checked || len(budgets) > 0 || len(comparisons) > 0 {
		run.Gate = &record.Gate{Comparisons: comparisons, Budgets: budgets}
	}
	Decide(run)
}

// outcomeOf returns Pass only if no finding is adverse. A target that could not be measured takes priority over a failure, because
// the failure may be only a side effect. A single metric that could not be compared does not take priority.
func outcomeOf(findings []finding.Finding) string {
	some := func(test func(finding.Finding) bool) bool { return slices.ContainsFunc(findings, test) }
	switch {
	case some(func(f finding.Finding) bool { return f.Outcome == record.Interrupted }):
		return record.Interrupted
	case some(func(f finding.Finding) bool { return f.IsDecisive }):
		return record.Fail
	case some(func(f finding.Finding) bool { return f.Outcome == record.Unmeasured && !f.OfOneFigure }):
		return record.Unmeasured
	case some(func(f finding.Finding) bool { return f.Outcome == record.Fail }):
		return record.Fail
	case !some(finding.Finding.IsAdverse):
		return record.Pass
	}
	return record.Unmeasured
}

// Decide sets a run's verdict from the contents of its record. No other code decides the outcome of a run.
func Decide(run *record.Run) {
	findings := Findings(run)
	verdict := &record.Verdict{Outcome: outcomeOf(findings), Reasons: []string{}}
	for _, f := range findings {
		if f.Reason != "" {
			verdict.Reasons = append(verdict.Reasons, f.Reason)
		}
	}
	verdict.Headline = headline(run, findings, verdict.Outcome)
	run.Verdict = verdict
	if run.Gate == nil {
		return
	}
	run.Gate.Verdict = record.NotMeasured
	if verdict.Outcome == record.Pass || verdict.Outcome == record.Fail {
		run.Gate.Verdict = verdict.Outcome
	}
}
