// Package finding holds what a verdict is made of.
package finding

import (
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
)

// Finding is one thing that was judged. The verdict is the worst of a run's findings, and JUnit has a case for each.
type Finding struct {
	// Subject is what was judged, and Name in what respect. TargetID is set where the subject is one target.
	Subject, Name, TargetID string
	// Outcome is one of a verdict's, or record.Skip for what is shown and decides nothing.
	Outcome string
	Detail  string
	// Reason is the finding's sentence in the verdict, if it has one. Headline heads a verdict that it fails.
	Reason, Headline string
	// OfOneFigure marks a figure that went unjudged while the rest is sound, so that a failure elsewhere still stands.
	OfOneFigure bool
}

// About is a finding whose subject is one target. Its reason is its detail.
func About(target *record.Target, name, outcome, detail string) Finding {
	f := Finding{Subject: target.Name, TargetID: target.ID, Name: name, Outcome: outcome, Detail: detail}
	if detail != "" {
		f.Reason = target.Name + ": " + strings.TrimSuffix(detail, ".") + "."
	}
	return f
}

// IsAdverse is true of a finding that keeps its run from passing.
func (f Finding) IsAdverse() bool { return f.Outcome != record.Pass && f.Outcome != record.Skip }
