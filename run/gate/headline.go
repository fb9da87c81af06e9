package gate

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/measurements"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/finding"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/warning"
)

// headline returns the verdict's first line: the outcome, followed by its main reason. It returns "" for a run that measured
// everything and had nothing to pass or fail. Headlines are not masked, so they never contain a target's name or output.
func headline(run *record.Run, findings []finding.Finding, outcome string) string {
	breaking := countBreaking(run.Gate)
	var text string
	switch outcome {
	case record.Pass:
		if breaking != "" { // never show breaking changes under the word "Passed"
			return "Needs review: " + breaking + " (no threshold exceeded)"
		}
		return passHeadline(run)
	case record.Fail:
		reason := failureReason(run, findings)
		if reason == "" {
			return "Failed: " + cmp.Or(breaking, "see the details below")
		}
		text = "Failed: " + reason
	case record.Interrupted:
		text = "Interrupted: the run stopped before it reached a verdict"
	default:
		text = unmeasuredHeadline(run, findings)
	}
	if breaking != "" {
		text += "; also " + breaking
	}
	return text
}

// countBreaking returns a phrase such as "2 breaking changes" for the changes that were not accepted, or "" if there are none.
func countBreaking(g *record.Gate) string {
	if g == nil {
		return ""
	}
	var certain, possible int
	for _, c := range g.Comparisons {
		certain += len(record.Unaccepted(c.Breaking))
		possible += len(record.Unaccepted(c.PossiblyBreaking))
	}
	switch {
	case certain > 0:
		return show.Plural(certain, "breaking change")
	case possible > 0:
		return show.Plural(possible, "possibly breaking change")
	}
	return ""
}

// failureReason returns the main reason for a failure, or "" if the run failed only because of breaking changes.
func failureReason(run *record.Run, findings []finding.Finding) string {
	var reason string
	failed := map[string]bool{}
	for _, f := range findings {
		if f.IsDecisive {
			return f.Headline
		}
		if f.Outcome == record.Fail && f.Headline != "" {
			reason, failed[f.TargetID] = cmp.Or(reason, f.Headline), true
		}
	}
	if len(failed) > 1 && !failed[""] {
		return fmt.Sprintf("%d targets. The first: %s", len(failed), reason)
	}
	if reason != "" {
		return reason
	}
	if run.Gate == nil {
		return ""
	}
	var exceeded []string
	for _, c := range run.Gate.Comparisons {
		for _, change := range c.Changes {
			if change.Verdict == record.Regression && !change.Advisory {
				exceeded = append(exceeded, summarizeRegression(change))
			}
		}
	}
	for _, b := range run.Gate.Budgets {
		if b.Verdict == record.Fail {
			exceeded = append(exceeded, describeOverBudget(b))
		}
	}
	switch len(exceeded) {
	case 0:
		return ""
	case 1:
		return exceeded[0]
	case 2:
		return exceeded[0] + ", and " + exceeded[1]
	}
	return exceeded[0] + ", and " + show.Plural(len(exceeded)-1, "more failure")
}

// summarizeRegression returns a phrase such as "startup is 38% slower (threshold 5%)". The percentage is the one that the verdict
// is based on. If that percentage does not explain the verdict, as with growth from zero, the phrase has the two values instead.
func summarizeRegression(c record.Change) string {
	m := measurements.Metrics.Named(c.Metric)
	if c.Percent == nil || c.LimitPercent == nil || math.Abs(*c.Percent) <= *c.LimitPercent {
		return fmt.Sprintf("%s went from %s to %s", m.Label, m.Unit.Format(c.Base), m.Unit.Format(c.Head))
	}
	size := show.Percent(math.Abs(*c.Percent) / 100)
	switch {
	case c.Metric == record.MetricStartup:
		return fmt.Sprintf("startup is %s slower (threshold %g%%)", size, *c.LimitPercent)
	case *c.Percent < 0:
		return fmt.Sprintf("%s dropped by %s (threshold %g%%)", m.Label, size, *c.LimitPercent)
	}
	return fmt.Sprintf("%s increased by %s (threshold %g%%)", m.Label, size, *c.LimitPercent)
}

// describeOverBudget returns a phrase such as "118 MB exceeds the budget of 80 MB for memory".
func describeOverBudget(b record.BudgetCheck) string {
	m := measurements.Metrics.Named(b.Metric)
	if b.Value == nil {
		return m.Label + " is over budget"
	}
	return fmt.Sprintf("%s exceeds the budget of %s for %s", m.Unit.Format(*b.Value), m.Unit.Format(b.Limit), m.Label)
}

// summarizeBudget returns a phrase such as "memory (118 MB, budget 80 MB)".
func summarizeBudget(b record.BudgetCheck) string {
	m := measurements.Metrics.Named(b.Metric)
	if b.Value == nil {
		return m.Label
	}
	return fmt.Sprintf("%s (%s, budget %s)", m.Label, m.Unit.Format(*b.Value), m.Unit.Format(b.Limit))
}

// unmeasuredHeadline returns the headline for a run that neither passed nor failed. It starts with "Inconclusive" if the server was
// measured but the data does not settle the question.
func unmeasuredHeadline(run *record.Run, findings []finding.Finding) string {
	if failed := describeFailedTargets(run.Targets); failed != "" {
		return "Not measured: " + failed
	}
	var inconclusive string
	for _, f := range findings {
		switch {
		case f.Outcome != record.Unmeasured || f.Headline == "":
		case !f.OfOneFigure:
			return "Not measured: " + f.Headline
		case inconclusive == "":
			inconclusive = f.Headline
		}
	}
	if run.Gate != nil {
		for _, b := range run.Gate.Budgets {
			if b.Verdict == record.NotMeasured {
				return "Not measured: could not check the budget for " + measurements.Metrics.Named(b.Metric).Label
			}
		}
	}
	switch {
	case slices.ContainsFunc(run.Targets, mayLeak):
		return "Inconclusive: memory grew, which could be a leak or a cache"
	case inconclusive != "":
		return "Inconclusive: " + inconclusive
	}
	return "Not measured: the run is incomplete"
}

func mayLeak(t *record.Target) bool {
	return isSoaked(t) && slices.ContainsFunc(t.Soak.Inconclusive, func(f record.SoakFinding) bool { return !f.Allowed && !f.Old })
}

// describeFailedTargets returns a phrase such as "2 of 5 targets failed", or "" if no target failed.
func describeFailedTargets(targets []*record.Target) string {
	var failed []*record.Target
	for _, t := range targets {
		if t.Error != nil {
			failed = append(failed, t)
		}
	}
	if len(failed) == 0 {
		return ""
	}
	side := cmp.Or(failed[0].Side, failed[0].Labels[record.LabelSide])
	isSide := side == record.Base || side == record.Head
	if len(targets) == 1 || len(targets) == 2 && len(failed) == 1 && isSide {
		if !isSide {
			side = "the server"
		}
		step := failed[0].Error.Step
		if !strings.HasPrefix(step, "the ") { // a step such as "the call of echo" is already a complete phrase
			step = "the " + step + " step"
		}
		return side + " failed at " + step
	}
	return fmt.Sprintf("%d of %d targets failed", len(failed), len(targets))
}

func passHeadline(run *record.Run) string {
	switch gate := run.Gate; {
	case gate == nil:
		return ""
	case len(gate.Comparisons) > 0:
		return summarizeComparisons(gate.Comparisons)
	case len(gate.Budgets) == 1:
		return "Passed: within budget for " + summarizeBudget(gate.Budgets[0])
	case len(gate.Budgets) > 1:
		return fmt.Sprintf("Passed: within all %d budgets", len(gate.Budgets))
	case slices.ContainsFunc(run.Targets, func(t *record.Target) bool { return t.FailOnRefusal && t.Checks == nil }):
		if slices.ContainsFunc(run.Targets, func(t *record.Target) bool { return t.Tools != nil && t.Tools.LeftOut > 0 }) {
			return "Passed: none of the selected tools would be rejected. The tools that you filtered out were not checked."
		}
		return "Passed: no tool would be rejected"
	case slices.ContainsFunc(run.Targets, isSoaked):
		return "Passed: " + summarizeSoaks(run.Targets)
	case slices.ContainsFunc(run.Targets, hadSmokeTest):
		return "Passed: " + summarizeSmokeTests(run.Targets)
	case slices.ContainsFunc(run.Targets, func(t *record.Target) bool { return t.Startup != nil }):
		return "" // a benchmark needs no headline for checks that did not fail it
	case slices.ContainsFunc(run.Targets, func(t *record.Target) bool { return t.HasWarning(warning.NeedsToken) }):
		return "Passed: authorization checks only. The other checks need a token."
	}
	return "Passed: " + summarizeChecks(run.Targets)
}

// summarizeComparisons describes comparisons that passed. They can still have a regression that does not affect the verdict.
func summarizeComparisons(comparisons []record.Comparison) string {
	for _, c := range comparisons {
		for _, change := range c.Changes {
			if change.Verdict == record.Regression {
				return "Passed, but " + summarizeRegression(change) + ". That figure is only advisory."
			}
		}
	}
	return "Passed: no regressions found"
}

// summarizeSoaks describes soak tests that passed. It claims "no leaks" only if every target's calls were tested for a memory leak.
func summarizeSoaks(targets []*record.Target) string {
	isCallLeak := func(f record.SoakFinding) bool { return f.ID == "leak-call" }
	calls, allowed, testedForLeaks := 0, 0, true
	seconds := 0.0
	for _, t := range targets {
		if !isSoaked(t) {
			continue
		}
		allowed += len(t.Soak.Findings) + len(t.Soak.Inconclusive)
		testedForLeaks = testedForLeaks && slices.ContainsFunc(t.Soak.Clear, isCallLeak)
		for _, r := range t.Soak.Repetitions {
			if r.Of == record.OfCall {
				calls, seconds = calls+r.Count, seconds+r.Seconds
			}
		}
	}
	switch {
	case allowed > 0:
		return "no problems found, apart from " + show.Plural(allowed, "allowed finding")
	case testedForLeaks && calls > 0:
		return fmt.Sprintf("no leaks found in %s over %.0f s", show.Plural(calls, "call"), max(1, seconds))
	}
	return "no problems found in the soak tests that could run"
}

// summarizeSmokeTests describes smoke tests that passed, and says how many tools they could not test.
func summarizeSmokeTests(targets []*record.Target) string {
	var tools, tested, allowed int
	for _, t := range targets {
		if hadSmokeTest(t) {
			tools, tested, allowed = tools+len(t.Smoke.Tools), tested+t.Smoke.Tested(), allowed+len(t.Smoke.Findings)
		}
	}
	text := "no problems found in the " + show.Plural(tested, "tool") + " that reached the backend"
	if allowed > 0 {
		text += ", apart from " + show.Plural(allowed, "allowed finding")
	}
	if tested < tools {
		text += fmt.Sprintf(". The other %d could only be tested for crashes.", tools-tested)
	}
	return text
}

// summarizeChecks counts the required (MUST) and recommended (SHOULD) checks of a run that passed. A required check can have
// failed in such a run only if it is on the allow list.
func summarizeChecks(targets []*record.Target) string {
	var passed, allowed, recommendedFailed int
	for _, t := range targets {
		for _, c := range t.Checks {
			switch {
			case c.Level == record.Must && c.Outcome == record.Pass:
				passed++
			case c.Level == record.Must && c.Outcome == record.Fail:
				allowed++
			case c.Level == record.Should && c.Outcome == record.Fail:
				recommendedFailed++
			}
		}
	}
	var text string
	switch {
	case allowed > 0:
		text = fmt.Sprintf("%d of %s (%s)", passed, show.Plural(passed+allowed, "required check"), show.Plural(allowed, "allowed failure"))
	case passed == 0:
		text = "no required checks ran"
	case passed == 1:
		text = "1 required check"
	default:
		text = "all " + show.Plural(passed, "required check") + " that apply"
	}
	if len(targets) > 1 {
		text += fmt.Sprintf(", across %d targets", len(targets))
	}
	if recommendedFailed > 0 {
		text += ". " + show.Plural(recommendedFailed, "recommended check") + " failed."
	}
	return text
}
