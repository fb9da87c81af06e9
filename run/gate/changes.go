package gate

import (
	"fmt"

	"github.com/mcpfine/mcpfine/bench/measurements"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/finding"
	"github.com/mcpfine/mcpfine/internal/show"
)

func ofComparison(run *record.Run, c record.Comparison) (findings []finding.Finding) {
	about := ""
	if len(run.Gate.Comparisons) > 1 {
		about = c.Name + ": "
	}
	whole := finding.Finding{Subject: c.Name, Name: "compared"}
	switch {
	case c.Problem != "":
		whole.Outcome, whole.Detail = record.Unmeasured, c.Problem
		whole.Reason = about + c.Problem + "."
		return append(ofRelease(c, about), whole)
	case c.Base == "":
		whole.Outcome, whole.Detail = record.Skip, "it is new"
		whole.Reason = c.Name + " is new, and has nothing to be compared with."
		return []finding.Finding{whole}
	}
	findings = ofRelease(c, about)
	for _, change := range c.Changes {
		f := finding.Finding{Subject: c.Name, Name: change.Metric, Outcome: record.Pass, Detail: describeChange(change)}
		switch {
		case change.Advisory:
			f.Outcome = record.Skip
		case change.Verdict == record.Regression:
			f.Outcome = record.Fail
			if cause := Cause(change, c, run.Target(c.BaseID), run.Target(c.HeadID)); cause != "" {
				f.Detail += ": " + cause
			}
			f.Reason = about + f.Detail + "."
		case change.Verdict == record.Inconclusive:
			f.Outcome, f.OfOneFigure = record.Unmeasured, true
			f.Reason = fmt.Sprintf("%s%s was not judged, since the %s that both sides have cannot show any change; %s.",
				about, measurements.Metrics.Named(change.Metric).Label, show.Plural(change.Rounds, "round"), moreRounds(change))
		case change.Verdict == record.InDoubt:
			f.Outcome, f.OfOneFigure = record.Unmeasured, true
			f.Reason = about + describeDoubt(change) + "."
		}
		findings = append(findings, f)
	}
	return append(findings, ofUnjudged(c, about)...)
}

func moreRounds(c record.Change) string {
	if measurements.Named(measurements.Metrics.Named(c.Metric).Measurement).ByDuration {
		return "raise --duration"
	}
	return "raise --runs"
}

func describeDoubt(c record.Change) string {
	m := measurements.Metrics.Named(c.Metric)
	if m.Samples == nil {
		return fmt.Sprintf("%s is in doubt: head's figure is far over the limit %s; make the server answer alike each time, or "+
			"raise --%s", m.Label, m.WorstIs, m.Limit)
	}
	return fmt.Sprintf("%s, which %s neither confirm nor rule out; %s", describeChange(c), show.Plural(c.Rounds, "round"), moreRounds(c))
}

// ofUnjudged gives one finding to all the figures that share a reason.
func ofUnjudged(c record.Comparison, about string) (findings []finding.Finding) {
	var reasons []string
	labels, decides := map[string][]string{}, map[string]bool{}
	for _, u := range c.Unjudged {
		if labels[u.Reason] == nil {
			reasons = append(reasons, u.Reason)
		}
		labels[u.Reason] = append(labels[u.Reason], measurements.Metrics.Named(u.Metric).Label)
		decides[u.Reason] = decides[u.Reason] || !u.Advisory
	}
	for _, reason := range reasons {
		detail := fmt.Sprintf("not compared (%s): %s", firstNames(labels[reason]), reason)
		f := finding.Finding{Subject: c.Name, Name: "compared", Outcome: record.Skip, Detail: detail, Reason: about + detail + "."}
		if decides[reason] {
			f.Outcome, f.OfOneFigure = record.Unmeasured, true
		}
		findings = append(findings, f)
	}
	return findings
}

func describeChange(c record.Change) string {
	m := measurements.Metrics.Named(c.Metric)
	text := fmt.Sprintf("%s went from %s to %s", m.Label, m.Unit.Format(c.Base), m.Unit.Format(c.Head))
	if c.Percent == nil || c.LimitPercent == nil {
		return text
	}
	size := show.Change(*c.PercentOfFigures())
	if typical := show.Change(*c.Percent); typical != size {
		size += ", or " + typical + " in a typical round"
	}
	return text + fmt.Sprintf(" (%s; the limit is %g%%)", size, *c.LimitPercent)
}
