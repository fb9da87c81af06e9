package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/measurements"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/finding"
	"github.com/mcpfine/mcpfine/internal/show"
)

// Findings lists all that a run's verdict rests on.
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
	judged := cmp.Or(run.Gate, &record.Gate{})
	for _, comparison := range judged.Comparisons {
		findings = append(findings, ofComparison(run, comparison)...)
	}
	for _, budget := range judged.Budgets {
		findings = append(findings, ofBudget(budget))
	}
	if slices.ContainsFunc(findings, finding.Finding.IsAdverse) {
		return findings
	}
	if nothing := nothingJudged(run); nothing != "" {
		findings = append(findings,
			finding.Finding{Subject: "run", Name: "judged", Outcome: record.Unmeasured, Detail: nothing, Reason: nothing})
	}
	return findings
}

func ofTarget(target *record.Target) finding.Finding {
	f := finding.Finding{Subject: target.Name, TargetID: target.ID, Name: "measured", Outcome: record.Pass}
	switch {
	case target.Error != nil:
		f.Outcome, f.Detail = record.Unmeasured, target.Error.Error()
		if target.Side == "" { // a comparison says it in its own words
			f.Reason = target.Name + " failed at " + target.Error.Step + "."
		}
	case len(target.Actions) > 0 && target.Actions[0].ID == record.ActionNoTools:
		f.Outcome, f.Detail = record.Unmeasured, "it lists no tools"
		f.Reason = target.Name + " lists no tools. Does it need configuration?"
	case target.Skipped != "":
		f.Outcome, f.Detail = record.Skip, target.Skipped
	}
	return f
}

func ofAnswers(target *record.Target) (findings []finding.Finding) {
	for _, wrong := range target.WrongAnswers {
		f := finding.About(target, "answers", record.Fail, wrong)
		f.Headline = "a call gave the wrong answer"
		if target.Side == record.Base {
			f.Outcome = record.Skip
		}
		findings = append(findings, f)
	}
	return findings
}

func ofWholeRun(run *record.Run) (findings []finding.Finding) {
	add := func(outcome, sentence string) {
		findings = append(findings, finding.Finding{Subject: "run", Name: "whole", Outcome: outcome, Detail: sentence, Reason: sentence})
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
