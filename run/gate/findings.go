package gate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/measurements"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/finding"
	"github.com/mcpfine/mcpfine/internal/show"
)

// Findings returns everything that a run's verdict is based on.
func Findings(run *record.Run) (findings []finding.Finding) {
	for _, target := range run.Targets {
		findings = append(findings, ofTarget(target))
		for _, m := range measurements.All {
			if m.Findings != nil {
				findings = append(findings, m.Findings(target)...)
			}
		}
		findings = append(findings, ofAnswers(target)...)
	}
	findings = append(findings, ofWholeRun(run)...)
	if run.Gate != nil {
		for _, comparison := range run.Gate.Comparisons {
			findings = append(findings, ofComparison(run, comparison)...)
		}
		for _, budget := range run.Gate.Budgets {
			findings = append(findings, ofBudget(budget))
		}
	}
	if slices.ContainsFunc(findings, finding.Finding.IsAdverse) {
		return findings
	}
	if reason := whyVacuous(run); reason != "" {
		findings = append(findings, finding.Finding{
			Subject: "run", Name: "judged", Outcome: record.Unmeasured, Detail: reason, Reason: reason,
			Headline: "there was nothing to check",
		})
	}
	return findings
}

func ofTarget(target *record.Target) finding.Finding {
	f := finding.Finding{Subject: target.Name, TargetID: target.ID, Name: "measured", Outcome: record.Pass}
	switch {
	case target.Error != nil:
		f.Outcome, f.Detail = record.Unmeasured, target.Error.Error()
		if target.Side == "" { // a comparison reports the failure itself
			f.Reason = target.Name + " failed at " + target.Error.Step + "."
		}
	case len(target.Actions) > 0 && target.Actions[0].ID == record.ActionNoTools:
		f.Outcome, f.Detail, f.Headline = record.Unmeasured, "the server lists no tools", "a server lists no tools"
		f.Reason = target.Name + " lists no tools. Check whether it needs configuration."
	case target.Skipped != "":
		f.Outcome, f.Detail = record.Skip, target.Skipped
	}
	return f
}

func ofAnswers(target *record.Target) (findings []finding.Finding) {
	for _, wrong := range target.WrongAnswers {
		f := finding.About(target, "answers", record.Fail, wrong)
		f.Headline = "a call returned the wrong result"
		if target.Side == record.Base {
			f.Outcome = record.Skip
		}
		findings = append(findings, f)
	}
	return findings
}

// ofWholeRun returns the findings that are about the run itself and not about a target.
func ofWholeRun(run *record.Run) (findings []finding.Finding) {
	add := func(outcome, sentence string) {
		findings = append(findings, finding.Finding{Subject: "run", Name: "whole", Outcome: outcome, Detail: sentence, Reason: sentence})
	}
	if run.Interrupted {
		add(record.Interrupted, "The run was interrupted. These are the results so far.")
	}
	if run.History != nil && measuredPoints(run.History) < 2 {
		add(record.Unmeasured, "A history needs at least two commits, versions or runs, and fewer could be measured.")
	}
	if registry := run.Registry; registry != nil && !registry.Complete {
		add(record.Unmeasured, "The registry crawl is incomplete: "+registry.Problem+".")
	}
	if missing := missingShards(run); missing != "" {
		outcome := record.Unmeasured
		if run.Shard != nil { // a single shard is not expected to contain the others
			outcome = record.Skip
		}
		add(outcome, "These results are incomplete. Missing: shard "+missing+".")
	}
	return findings
}

func measuredPoints(h *record.History) (count int) {
	for _, p := range h.Points {
		if p.Target != "" {
			count++
		}
	}
	return count
}

func missingShards(run *record.Run) string {
	var missing []string
	for _, shard := range run.MissingShards() {
		missing = append(missing, fmt.Sprintf("%d of %d", shard.Index, shard.Of))
	}
	return show.Clip(strings.Join(missing, ", "), 100)
}
