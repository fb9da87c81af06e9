package gate

import (
	"fmt"
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/finding"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/warning"
)

// Judge completes a run that was just measured: its gate holds the comparisons and the budgets, and it gets its verdict.
func Judge(run *record.Run, comparisons []record.Comparison) {
	budgets := checkBudgets(run.Targets)
	checked := slices.ContainsFunc(run.Targets, func(t *record.Target) bool { return len(t.Checks) > 0 || t.FailOnRefusal || isSoaked(t) })
	if checked || len(budgets) > 0 || len(comparisons) > 0 {
		run.Gate = &record.Gate{Comparisons: comparisons, Budgets: budgets}
	}
	Decide(run)
}

// outcomeOf passes only findings of which none is adverse. A target that was not measured outranks a failure, which
// may be only its effect. One figure that was not judged does not.
func outcomeOf(findings []finding.Finding) string {
	some := func(test func(finding.Finding) bool) bool { return slices.ContainsFunc(findings, test) }
	switch {
	case some(func(f finding.Finding) bool { return f.Outcome == record.Interrupted }):
		return record.Interrupted
	case some(func(f finding.Finding) bool { return f.Outcome == record.Unmeasured && !f.OfOneFigure }):
		return record.Unmeasured
	case some(func(f finding.Finding) bool { return f.Outcome == record.Fail }):
		return record.Fail
	case !some(finding.Finding.IsAdverse):
		return record.Pass
	}
	return record.Unmeasured
}

// Decide gives a run its verdict, from what the record holds. Nothing else decides how a run ended.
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
	verdict.Headline = withBreaking(verdict, run.Gate)
	run.Gate.Verdict = record.NotMeasured
	if verdict.Outcome == record.Pass || verdict.Outcome == record.Fail {
		run.Gate.Verdict = verdict.Outcome
	}
}

func headline(run *record.Run, findings []finding.Finding, outcome string) string {
	switch outcome {
	case record.Interrupted:
		return "Interrupted: there is no verdict"
	case record.Unmeasured:
		return unmeasuredHeadline(run)
	case record.Fail:
		for _, f := range findings {
			if f.Outcome == record.Fail && f.Headline != "" {
				return "Fail: " + f.Headline
			}
		}
		return "Fail: a limit is exceeded"
	}
	return passHeadline(run)
}

func unmeasuredHeadline(run *record.Run) string {
	if run.Gate != nil {
		return "Not measured: the gate has no verdict"
	}
	failed := slices.DeleteFunc(slices.Clone(run.Targets), func(t *record.Target) bool { return t.Error == nil })
	if len(failed) == 0 {
		return "Not measured: the run is incomplete"
	}
	return fmt.Sprintf("Not measured: %d of %s failed", len(failed), show.Plural(len(run.Targets), "target"))
}

func passHeadline(run *record.Run) string {
	switch gate := run.Gate; {
	case gate == nil:
		return ""
	case len(gate.Comparisons) > 0:
		return "Pass: no regression found"
	case len(gate.Budgets) > 0:
		return "Pass: every budget is met"
	case slices.ContainsFunc(run.Targets, func(t *record.Target) bool { return t.FailOnRefusal }):
		return "Pass: no tool would be refused"
	case slices.ContainsFunc(run.Targets, isSoaked):
		return "Pass: the soak found nothing that counts"
	case slices.ContainsFunc(run.Targets, func(t *record.Target) bool { return t.Startup != nil }):
		return "" // in a benchmark, checks that block nothing are no headline
	case slices.ContainsFunc(run.Targets, func(t *record.Target) bool { return t.HasWarning(warning.NeedsToken) }):
		return "Pass on authorization alone: the other checks need a token"
	}
	return "Pass: no check that counts has failed"
}
