package gate

import (
	"fmt"

	"github.com/mcpfine/mcpfine/bench/measurements"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/finding"
	"github.com/mcpfine/mcpfine/internal/show"
)

// ofComparison returns the findings for one pair of targets.
func ofComparison(run *record.Run, c record.Comparison) (findings []finding.Finding) {
	about := ""
	if len(run.Gate.Comparisons) > 1 {
		about = c.Name + ": "
	}
	whole := finding.Finding{Subject: c.Name, Name: "compared"}
	switch {
	case c.Problem != "":
		whole.Outcome, whole.Detail = record.Unmeasured, c.Problem
		whole.Reason, whole.Headline = about+c.Problem+".", "base and head could not be compared"
		return append(ofRelease(c, about), whole)
	case c.Base == "":
		whole.Outcome, whole.Detail = record.Skip, "the target is new"
		whole.Reason = c.Name + " is new in head, so there is nothing to compare it with."
		return []finding.Finding{whole}
	}
	findings = ofRelease(c, about)
	for _, change := range c.Changes {
		f := finding.Finding{Subject: c.Name, Name: change.Metric, Outcome: record.Pass, Detail: describeChange(change)}
		label := measurements.Metrics.Named(change.Metric).Label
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
			f.Headline = "too few rounds to compare " + label
			f.Reason = fmt.Sprintf("%s%s could not be compared: %s cannot show a significant change. %s.",
				about, label, show.Plural(change.Rounds, "round"), moreRounds(change))
		case change.Verdict == record.InDoubt:
			f.Outcome, f.OfOneFigure = record.Unmeasured, true
			f.Headline = label + " may have regressed"
			f.Reason = about + describeDoubt(change) + "."
		}
		findings = append(findings, f)
	}
	return append(findings, ofUnjudged(c, about)...)
}

// moreRounds returns advice on how to get more rounds for a metric.
func moreRounds(c record.Change) string {
	if measurements.Named(measurements.Metrics.Named(c.Metric).Measurement).ByDuration {
		return "Increase --duration"
	}
	return "Increase --runs"
}

// describeDoubt explains a change that is far over its threshold but is not confirmed.
func describeDoubt(c record.Change) string {
	m := measurements.Metrics.Named(c.Metric)
	if m.Samples == nil {
		return fmt.Sprintf("the change in %s is inconclusive: head is far over the threshold %s. Make the server respond the same way "+
			"every time, or raise --%s", m.Label, m.WorstLabel, m.Limit)
	}
	return fmt.Sprintf("%s, but %s can neither confirm nor rule out a regression. %s",
		describeChange(c), show.Plural(c.Rounds, "round"), moreRounds(c))
}

// ofUnjudged returns the findings for metrics that could not be compared. Metrics with the same reason share one finding.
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
		names := show.FirstNames(labels[reason], 4)
		detail := fmt.Sprintf("could not compare %s: %s", names, reason)
		f := finding.Finding{Subject: c.Name, Name: "compared", Outcome: record.Skip, Detail: detail, Reason: about + detail + "."}
		if decides[reason] {
			f.Outcome, f.OfOneFigure, f.Headline = record.Unmeasured, true, "could not compare "+names
		}
		findings = append(findings, f)
	}
	return findings
}

// describeChange states the two values and the change between them. If the change within paired rounds is different, it states
// that too, because the verdict is based on it.
func describeChange(c record.Change) string {
	m := measurements.Metrics.Named(c.Metric)
	text := fmt.Sprintf("%s went from %s to %s", m.Label, m.Unit.Format(c.Base), m.Unit.Format(c.Head))
	if c.Percent == nil || c.LimitPercent == nil {
		return text
	}
	size := show.Change(*c.PercentOfFigures())
	if typical := show.Change(*c.Percent); typical != size {
		size += ", paired " + typical
	}
	return text + fmt.Sprintf(" (%s; threshold %g%%)", size, *c.LimitPercent)
}
