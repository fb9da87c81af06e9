package gate

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/mcpfine/mcpfine/bench/measurements"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/finding"
	"github.com/mcpfine/mcpfine/internal/metric"
	"github.com/mcpfine/mcpfine/internal/show"
)

// checkBudgets checks each target against its budgets. Budgets do not apply to the base of a comparison.
func checkBudgets(targets []*record.Target) (checks []record.BudgetCheck) {
	for _, target := range withoutSkipped(targets) {
		for _, m := range measurements.Metrics.Of(target) {
			limit, given := target.Budgets[cmp.Or(m.UnderBudgetOf, m.Name)]
			isPartNotMeasured := m.UnderBudgetOf != "" && m.Value(target) == nil // the budget's main metric reports this
			if given && target.Side != record.Base && !isPartNotMeasured {
				checks = append(checks, checkBudget(target, m, limit))
			}
		}
	}
	return checks
}

// checkBudget checks one metric against its budget. A value that is missing or incomplete never passes.
func checkBudget(target *record.Target, m metric.Metric, limit float64) record.BudgetCheck {
	check := record.BudgetCheck{Target: target.Name, TargetID: target.ID, Metric: m.Name, Limit: limit, Value: m.Value(target)}
	if check.Value != nil && m.Worst != nil && m.Worst(target) > *check.Value {
		check.Value, check.Basis = new(m.Worst(target)), m.WorstLabel
	}
	switch {
	case check.Value == nil:
		check.Verdict = record.NotMeasured
	case *check.Value > limit:
		check.Verdict = record.Fail
	case m.Partial != nil && m.Partial(target):
		check.Verdict = record.NotMeasured
	default:
		check.Verdict = record.Pass
	}
	if check.Verdict == record.Fail && m.Over != nil {
		check.Tools = m.Over(target, limit)
	}
	if check.Verdict == record.Fail && m.Blame != nil {
		check.Cause = m.Blame(nil, target)
	}
	return check
}

func ofBudget(b record.BudgetCheck) finding.Finding {
	f := finding.Finding{Subject: b.Target, Name: "budget " + b.Metric, Outcome: b.Verdict, Detail: describeBudget(b)}
	if b.Verdict == record.NotMeasured {
		f.Outcome = record.Unmeasured
	}
	if b.Verdict != record.Pass {
		f.Reason = b.Target + ": " + f.Detail + "."
	}
	return f
}

func describeBudget(b record.BudgetCheck) string {
	m := measurements.Metrics.Named(b.Metric)
	limit := m.Unit.Format(b.Limit)
	if b.Value == nil {
		return fmt.Sprintf("%s could not be measured, so the budget of %s was not checked", m.Label, limit)
	}
	value := strings.TrimSpace(m.Unit.Format(*b.Value) + " " + b.Basis)
	text := fmt.Sprintf("%s measured %s against a budget of %s", m.Label, value, limit)
	if b.Verdict == record.NotMeasured {
		text += ", but the true value may be higher: it excludes failed launches or calls, unsaved pages or unsent requests"
	}
	if len(b.Tools) > 0 {
		text += " (" + show.FirstNames(b.Tools, 4) + ")"
	}
	if b.Cause != "" {
		text += "; " + b.Cause
	}
	return text
}
