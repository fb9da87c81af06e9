package report

import (
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/comparison"
	"github.com/mcpfine/mcpfine/report/format"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/tokens/advice"
)

// step is the suggestion at the end of a text report: a sentence, and optionally a command to run.
type step struct{ advice, command string }

func (s step) text(terminal format.Terminal) string {
	text := terminal.Bold(terminal.Paragraph("Next: "+s.advice)) + "\n"
	if s.command != "" {
		text += "    " + show.Inert(s.command) + "\n"
	}
	return text
}

// runOn returns a step that runs a command on a target. A very long target is written as TARGET, for the reader to fill in.
func runOn(t *record.Target, advice, command string) step {
	const longest = 240
	line := t.Under(command)
	if len(line) > longest {
		line = new(record.Target).Under(command)
	}
	if strings.Contains(line, "***") {
		advice = strings.TrimSuffix(advice, ":") + " (with your own values in place of ***):"
	}
	return step{advice, line}
}

// towardsCI suggests the next step on the way to a check on every pull request.
func towardsCI(t *record.Target) step {
	switch t.FoundIn {
	case "":
		return step{"to catch regressions in every pull request, run this in the server's repository:", "mcpfine init --ci github"}
	case "mcpfine.yaml":
		return runOn(t, "to see whether your changes made the server worse, run:", "compare")
	}
	return runOn(t, "to catch regressions in every pull request, run:", "init --ci github")
}

// nextStep chooses the suggestion from the verdict if there is a problem, and otherwise from what was measured.
func (r *Report) nextStep() step {
	run, measured := r.Shown, r.Having((*record.Target).Measurable)
	switch {
	case run.Interrupted:
		return step{advice: "run the command again, and let it finish."}
	case run.Registry != nil:
		return step{"to see what one of these servers costs, run:", "mcpfine review npm:NAME"}
	case len(r.Comparisons()) > 0:
		return r.afterAComparison()
	case run.History != nil:
		return step{"to see everything that changed between two of these, run:", "mcpfine compare BEFORE AFTER"}
	case run.Verdict.Outcome == record.Unmeasured && len(measured) > 0 && measured[0].Smoke != nil && measured[0].Smoke.Tested() == 0:
		return step{advice: "smoke only tests tools that call an HTTP API. If one of yours does, give it valid arguments with --call."}
	case run.Verdict.Outcome == record.Unmeasured:
		return step{advice: "fix the problem above and try again."}
	case len(r.Having(func(t *record.Target) bool { return t.Skipped == record.OnlyInstalled })) > 0:
		return step{advice: "run the command again without --install-only. It will not need the network."}
	case len(measured) == 0:
		return step{advice: "nothing was measured. Fix the problem above and try again."}
	case r.ComparesSDKs():
		return step{"to see what your own server costs, run:", "mcpfine review 'node server.js'"}
	case run.View == record.ViewReview && r.table("actions") != nil && !isOverBudget(run):
		if found := measured[0].FoundIn; found != "" && found != "mcpfine.yaml" {
			return runOn(measured[0], "make the first fix above. To catch regressions in every pull request, run:", "init --ci github")
		}
		return step{advice: "make the first fix above, then run mcpfine review again."}
	case run.Verdict.Outcome == record.Fail:
		return step{advice: "fix the failures above and try again."}
	}
	return r.afterMeasuring(measured)
}

func isOverBudget(run *record.Run) bool {
	return run.Gate != nil && slices.ContainsFunc(run.Gate.Budgets, func(b record.BudgetCheck) bool { return b.Verdict == record.Fail })
}

func (r *Report) afterAComparison() step {
	if steps := comparison.NextSteps(r.Run); len(steps) > 0 {
		return step{advice: strings.ToLower(steps[0][:1]) + strings.Join(steps, " ")[1:]}
	}
	if r.Shown.Verdict.Outcome == record.Pass && r.Shown.Targets[0].FoundIn == "mcpfine.yaml" {
		return step{advice: "nothing needs fixing."}
	}
	if r.Shown.Verdict.Outcome == record.Pass {
		return step{advice: "run this comparison on every pull request. mcpfine init --ci github (or gitlab) writes the workflow."}
	}
	return step{advice: "fix the problems listed at the top, and compare again."}
}

func (r *Report) afterMeasuring(measured []*record.Target) step {
	t := measured[0]
	switch {
	case t.Tap != nil:
		return step{"to turn the recorded calls into a benchmark, run:", "mcpfine report --as-suite LOG"}
	case r.Shown.View == record.ViewReview || t.Soak != nil || t.Smoke != nil || t.Session != nil:
		return towardsCI(t)
	case t.Why != nil:
		return afterWhy(t)
	case len(t.Hosts) > 0:
		return runOn(t, "to see where these tokens go and which can be removed, run:", "tokens")
	case section.IsSpawned(t):
		slowest := slices.MaxFunc(r.Having(section.IsSpawned), section.ByMedian)
		return runOn(slowest, "to see where the startup time goes and how to reduce it, run:", "why")
	case t.Load != nil:
		return step{advice: "to test for memory leaks, run mcpfine soak with the same target and any --call flags."}
	case t.Checks != nil:
		return runOn(t, "to check a real call too, replace TOOL with one of the server's tools, and run:", "check --call 'TOOL={}'")
	case t.Tools != nil:
		bySize := func(a, b section.Server) int { return a.Tools.ModelTokens - b.Tools.ModelTokens }
		return afterTokens(slices.MaxFunc(r.ToolLists(), bySize).Target)
	case section.IsFile(t):
		return step{"to see which of these packages the server loads, give its command:", "mcpfine footprint 'node server.js'"}
	}
	return runOn(t, "to see how much each package adds to startup time, run:", "why")
}

func afterWhy(t *record.Target) step {
	changesTheCommand := func(remedy record.Remedy) bool { return remedy.Outcome == record.RemedySaves && remedy.Files == nil }
	switch {
	case t.Patch != nil && t.Patch.Remedy != "":
		return step{advice: "apply the patch with git apply, and run your tests. To save the patch, use --patch FILE."}
	case slices.ContainsFunc(t.Why.Remedies, changesTheCommand):
		return step{advice: "change how the server is started, as the best optimization above describes."}
	}
	return towardsCI(t)
}

func afterTokens(t *record.Target) step {
	canBePatched := t.Protocol != nil && !t.IsConnection() && t.Tools.SDK != advice.GoSDK
	removable := t.Tools.RemovableModelTokens
	switch {
	case t.Patch != nil && t.Patch.SavesModelTokens > 0:
		return step{advice: "apply the patch with git apply, and run your tests."}
	case t.Tools.Plan != nil:
		return step{advice: "make the changes, and run mcpfine hosts to check that tool search still finds each tool."}
	case removable != nil && advice.IsWorthAPatch(*removable, t.Tools.ModelTokens) && *removable > 0 &&
		t.Patch == nil && canBePatched:
		return runOn(t, "to get a patch that makes the safe savings, run:", "tokens --patch tokens.diff")
	}
	return runOn(t, "to see what real hosts send to the model, run this (it installs five hosts, 1.5 GB, in mcpfine's cache):", "hosts")
}
