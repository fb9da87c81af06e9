package toollist

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/finding"
	"github.com/mcpfine/mcpfine/internal/refusal"
)

func findings(target *record.Target) (found []finding.Finding) {
	for _, r := range cmp.Or(target.Tools, &record.Tools{}).Rendered {
		if r.Error != "" {
			f := finding.About(target, r.Model, record.Unmeasured, r.Error)
			f.Reason = fmt.Sprintf("%s was not counted for %s: %s.", target.Name, r.Model, strings.TrimSuffix(r.Error, "."))
			found = append(found, f)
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
		return finding.About(target, "refusals", record.Unmeasured, "its whole list of tools was not seen, so refusals are unchecked")
	case len(target.Refusals.Faults) > 0:
		f := finding.About(target, "refusals", record.Fail, refusal.Describe(target.Refusals.Faults))
		f.Headline = "a tool would be refused"
		return f
	}
	return finding.About(target, "refusals", record.Pass, "")
}

func flaw(t *record.Target) string {
	switch {
	case t.Tools != nil && t.Tools.Incomplete:
		return "is only part of its list, since it ends with a nextCursor; save every page"
	case t.Tools != nil && t.Tools.Varies != nil && t.Tools.Varies.Empty > 0:
		return fmt.Sprintf("listed no tools in %d of its launches", t.Tools.Varies.Empty)
	}
	return ""
}
