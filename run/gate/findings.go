package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
)

// Finding is one thing that was judged. The verdict is the worst of a run's findings, and JUnit has a case for each.
type Finding struct {
	// Subject is what was judged, and Name in what respect. TargetID is set where the subject is one target.
	Subject, Name, TargetID string
	// Outcome is one of a verdict's, or record.Skip for what is shown and decides nothing.
	Outcome string
	Detail  string
	// reason is the finding's sentence in the verdict, if it has one.
	reason string
	// ofOneFigure marks a figure that went unjudged while the rest is sound, so that a failure elsewhere still stands.
	ofOneFigure bool
}

// Findings lists all that a run's verdict rests on.
func Findings(run *record.Run) (findings []Finding) {
	for _, target := range run.Targets {
		findings = append(findings, ofTarget(target))
		findings = append(findings, ofChecks(target)...)
		findings = append(findings, slices.Concat(ofLoad(target), ofAnswers(target), ofModels(target), ofRefusals(target))...)
	}
	findings = append(findings, ofWholeRun(run)...)
	judged := cmp.Or(run.Gate, &record.Gate{})
	for _, comparison := range judged.Comparisons {
		findings = append(findings, ofComparison(run, comparison)...)
	}
	for _, budget := range judged.Budgets {
		findings = append(findings, ofBudget(budget))
	}
	if slices.ContainsFunc(findings, isAdverse) {
		return findings
	}
	if nothing := nothingJudged(run); nothing != "" {
		findings = append(findings, Finding{Subject: "run", Name: "judged", Outcome: record.Unmeasured, Detail: nothing, reason: nothing})
	}
	return findings
}

func ofTarget(target *record.Target) Finding {
	f := Finding{Subject: target.Name, TargetID: target.ID, Name: "measured", Outcome: record.Pass}
	switch {
	case target.Error != nil:
		f.Outcome, f.Detail = record.Unmeasured, target.Error.Error()
		if target.Side == "" { // a comparison says it in its own words
			f.reason = target.Name + " failed at " + target.Error.Step + "."
		}
	case target.Skipped != "":
		f.Outcome, f.Detail = record.Skip, target.Skipped
	}
	return f
}

// blocks is false of a comparison's base, which is what is being mended.
func blocks(target *record.Target, check record.Check) bool {
	return check.Blocking && target.Side != record.Base
}

// A failure that does not block, such as a SHOULD, is a skip, so that it is seen and fails nothing.
func ofChecks(target *record.Target) (findings []Finding) {
	var blocking []string
	for _, c := range target.Checks {
		f := Finding{Subject: target.Name, TargetID: target.ID, Name: c.ID, Outcome: c.Outcome, Detail: c.Detail}
		if c.Outcome == record.Fail {
			level := c.Level
			if c.Allowed {
				level += ", allowed"
			}
			f.Outcome = record.Skip
			f.Detail = fmt.Sprintf("%s: %s %s. %s Request: %s Reply: %s", level, c.Rule, c.Detail, c.Fix, c.Request, c.Reply)
		}
		if blocks(target, c) {
			f.Outcome = record.Fail
			blocking = append(blocking, c.ID)
		}
		findings = append(findings, f)
	}
	if first := slices.IndexFunc(findings, func(f Finding) bool { return f.Outcome == record.Fail }); first >= 0 {
		findings[first].reason = fmt.Sprintf("%s fails %s: %s.", target.Name, show.Plural(len(blocking), "check"),
			strings.Join(blocking, ", "))
	}
	return findings
}

func ofAnswers(target *record.Target) (findings []Finding) {
	for _, wrong := range target.WrongAnswers {
		f := Finding{Subject: target.Name, TargetID: target.ID, Name: "answers", Outcome: record.Fail, Detail: wrong}
		f.reason = target.Name + ": " + wrong + "."
		if target.Side == record.Base {
			f.Outcome = record.Skip
		}
		findings = append(findings, f)
	}
	return findings
}

func stalled(t *record.Target) bool {
	return t.Load != nil && t.Load.Stall != nil && t.Load.Stall.TimedOut
}

// ofLoad fails a load whose figures describe only the little that worked. A budget for errors speaks for itself.
func ofLoad(target *record.Target) []Finding {
	load := target.Load
	if load == nil || target.Error != nil || target.Side == record.Base {
		return nil
	}
	f := Finding{Subject: target.Name, TargetID: target.ID, Name: "load", Outcome: record.Fail}
	_, hasErrorBudget := target.Budgets[record.MetricErrorRate]
	switch {
	case stalled(target):
		f.Detail = "the server stalled, and answered nothing for " + show.MS(load.Stall.MS)
	case len(load.NeverAnswered) > 0 && !hasErrorBudget:
		f.Detail = "every call of " + load.NeverAnswered[0] + " failed"
	case load.Errors > load.Requests/2 && !hasErrorBudget:
		f.Detail = fmt.Sprintf("most requests failed, %s of %s", show.Count(load.Errors), show.Count(load.Requests))
	default:
		return nil
	}
	f.reason = target.Name + ": " + f.Detail + "."
	return []Finding{f}
}

func ofWholeRun(run *record.Run) (findings []Finding) {
	add := func(outcome, sentence string) {
		findings = append(findings, Finding{Subject: "run", Name: "whole", Outcome: outcome, Detail: sentence, reason: sentence})
	}
	if run.Interrupted {
		add(record.Interrupted, "The run was interrupted; this is what had been measured by then.")
	}
	if h := run.History; h != nil && len(slices.DeleteFunc(slices.Clone(h.Points),
		func(p record.Point) bool { return p.Target == "" })) < 2 {
		add(record.Unmeasured, "Fewer than two points could be measured, so there is no history.")
	}
	if registry := run.Registry; registry != nil && !registry.Complete {
		add(record.Unmeasured, "The crawl is incomplete: "+registry.Problem+".")
	}
	if missing := missingShards(run); missing != "" {
		outcome := record.Unmeasured
		if run.Shard != nil { // one shard answers for itself alone
			outcome = record.Skip
		}
		add(outcome, "This is not the whole: it lacks shard "+missing+".")
	}
	return findings
}

func missingShards(run *record.Run) string {
	var missing []string
	for _, shard := range run.MissingShards() {
		missing = append(missing, fmt.Sprintf("%d of %d", shard.Index, shard.Of))
	}
	return show.Clip(strings.Join(missing, ", "), 100)
}

func firstNames(names []string) string {
	const most = 4
	text := show.Clip(strings.Join(names[:min(most, len(names))], ", "), 200)
	if len(names) > most {
		text += " and " + show.Count(len(names)-most) + " more"
	}
	return text
}
