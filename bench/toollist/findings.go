package toollist

import (
	"fmt"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/finding"
	"github.com/mcpfine/mcpfine/internal/refusal"
	"github.com/mcpfine/mcpfine/internal/show"
)

func findings(target *record.Target) (found []finding.Finding) {
	if target.Tools != nil {
		for _, r := range target.Tools.Rendered {
			if r.Error != "" {
				f := finding.About(target, r.Model, record.Unmeasured, r.Error)
				f.Reason = fmt.Sprintf("Could not count the tokens of %s for %s: %s.",
					target.Name, r.Model, strings.TrimSuffix(r.Error, "."))
				found = append(found, f)
			}
		}
	}
	if target.FailOnRefusal && target.Measurable() {
		found = append(found, ofRefusals(target))
	}
	return found
}

func ofRefusals(target *record.Target) finding.Finding {
	switch {
	case target.Refusals == nil || target.Tools != nil && target.Tools.Incomplete && len(target.Refusals.Faults) == 0:
		return finding.About(target, "refusals", record.Unmeasured,
			"the full tool list was not available, so it was not checked for tools that providers reject")
	case len(target.Refusals.Faults) > 0:
		f := finding.About(target, "refusals", record.Fail, refusal.Describe(target.Refusals.Faults))
		f.Headline = rejectionHeadline(target.Refusals.Faults)
		return f
	}
	return finding.About(target, "refusals", record.Pass, "")
}

func rejectionHeadline(faults []record.Refusal) string {
	tools := map[string]bool{}
	for _, f := range faults {
		if f.Tool != "" {
			tools[f.Tool] = true
		}
	}
	if len(tools) == 0 {
		return "the server lists more tools than a provider accepts"
	}
	return "a provider or client would reject " + show.Plural(len(tools), "tool")
}

// flaw returns the reason that a target's tool list cannot be compared, or "". The text follows the target's name in a sentence.
func flaw(t *record.Target) string {
	switch {
	case t.Tools != nil && t.Tools.Incomplete:
		return "contains only part of the tool list (it ends with a nextCursor); save every page"
	case t.Tools != nil && t.Tools.Varies != nil && t.Tools.Varies.Empty > 0:
		return fmt.Sprintf("listed no tools in %d of its launches", t.Tools.Varies.Empty)
	}
	return ""
}
