package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/comparison"
	"github.com/mcpfine/mcpfine/report/format"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/tokens/advice"
)

// step is what to do next: a sentence, and perhaps the command to which that leads.
type step struct{ advice, command string }

func (s step) text(terminal format.Terminal) string {
	text := terminal.Bold(format.Paragraph("Next: "+s.advice)) + "\n"
	if s.command != "" {
		text += "    " + show.Inert(s.command) + "\n"
	}
	return text
}

// on makes a step of a command on a target. One that would not fit a line leaves the target to the reader.
func on(t *record.Target, advice, command string) step {
	const longest = 96
	if line := t.Under(command); len(line) <= longest {
		return step{advice, line}
	}
	return step{advice, new(record.Target).Under(command)}
}

const (
	inCI     = "have CI fail the change that makes it worse:"
	baseRef  = "compare --base-ref main"
	someCall = "--call 'TOOL={}'"
)

// nextStep follows from the verdict, and then from the first thing that the run has.
func (r *Report) nextStep() step {
	run, measured := r.Shown, r.Having((*record.Target).Measurable)
	switch {
	case run.Interrupted:
		return step{advice: "run it again, and let it finish."}
	case run.Registry != nil:
		return step{"see what one of these servers costs:", "mcpfine review npm:NAME"}
	case len(r.Comparisons()) > 0:
		return r.afterAComparison()
	case run.History != nil:
		return step{"see all that changed at a step:", "mcpfine compare BEFORE AFTER"}
	case run.Verdict.Outcome == record.Unmeasured:
		return step{advice: "mend what kept it from being measured, and run this again."}
	case len(r.Having(func(t *record.Target) bool { return t.Skipped == record.OnlyInstalled })) > 0:
		return step{advice: "run this again without --install-only, which then needs no network."}
	case len(measured) == 0:
		return step{advice: "see above why nothing was measured, and run this again."}
	case r.SurveysSDKs():
		return step{"see what your own server costs:", "mcpfine review 'node server.js'"}
	case run.View == record.ViewReview && r.table("actions") != nil:
		return step{advice: "do the first of these, and review it again."}
	case run.Verdict.Outcome == record.Fail:
		return step{advice: "mend what has failed, and run this again."}
	}
	return r.afterMeasuring(measured)
}

func (r *Report) afterAComparison() step {
	if steps := comparison.NextSteps(r.Run); len(steps) > 0 {
		return step{advice: strings.ToLower(steps[0][:1]) + strings.Join(steps, " ")[1:]}
	}
	if r.Shown.Verdict.Outcome == record.Pass {
		return step{advice: "run this in CI on every pull request; the manual's page on CI has recipes."}
	}
	return step{advice: "do what the lines at the top say, and compare again."}
}

func (r *Report) afterMeasuring(measured []*record.Target) step {
	t := measured[0]
	switch {
	case t.Tap != nil:
		return step{"turn these sessions into a benchmark:", "mcpfine report --as-suite LOG"}
	case r.Shown.View == record.ViewReview || t.Soak != nil || t.Session != nil:
		return on(t, inCI, baseRef)
	case t.Why != nil:
		return afterWhy(t)
	case len(t.Hosts) > 0:
		return on(t, "see where these tokens go, and which can be removed:", "tokens")
	case section.IsSpawned(t):
		slowest := slices.MaxFunc(r.Having(section.IsSpawned), section.ByMedian)
		return on(slowest, "see where the time goes, and what would save it:", "why")
	case t.Load != nil:
		return on(t, "see whether it stays like this over a long life:", "soak "+someCall)
	case t.Checks != nil:
		return on(t, "have a real call checked too:", "check "+someCall)
	case t.Tools != nil:
		return afterTokens(slices.MaxFunc(r.Catalogues(), func(a, b section.Server) int { return a.Tools.Tokens - b.Tools.Tokens }).Target)
	case section.IsFile(t):
		return step{"see which of these the server loads, by giving its command:", "mcpfine footprint 'node server.js'"}
	}
	return on(t, "see what each package adds to the start:", "why")
}

func afterWhy(t *record.Target) step {
	isABetterStart := func(remedy record.Remedy) bool { return remedy.Outcome == record.RemedySaves && remedy.Files == nil }
	switch {
	case t.Patch != nil && t.Patch.Remedy != "":
		return step{advice: "apply the edit that --patch FILE writes with git apply, and run your own tests."}
	case slices.ContainsFunc(t.Why.Remedies, isABetterStart):
		return step{advice: "start it as the best remedy says."}
	}
	return on(t, inCI, baseRef)
}

func afterTokens(t *record.Target) step {
	mayTakeAPatch := t.Protocol != nil && !t.IsConnection() && t.Tools.SDK != advice.GoSDK
	switch {
	case t.Patch != nil && t.Patch.SavesModelTokens > 0:
		return step{advice: "apply the patch with git apply, and run your own tests."}
	case *cmp.Or(t.Tools.RemovableModelTokens, new(0)) > 0 && t.Patch == nil && mayTakeAPatch:
		return on(t, "write the edit that makes the safe savings:", "tokens --patch lean.diff")
	}
	return on(t, "see what real hosts give the model of it:", "hosts")
}
