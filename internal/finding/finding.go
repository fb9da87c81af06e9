// Package finding defines the individual results that a verdict is based on.
package finding

import (
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
)

// Finding is the result of one check or comparison. The verdict is the worst of a run's findings. JUnit output has a test case for each.
type Finding struct {
	// Subject is what was evaluated, and Name is the aspect. TargetID is set if the subject is a single target.
	Subject, Name, TargetID string
	// Outcome is a verdict's outcome, or record.Skip for a finding that is shown but does not affect the verdict.
	Outcome string
	Detail  string
	// Reason is the finding's sentence in the verdict, if any. Headline follows "Failed: ", "Inconclusive: " or "Not measured: " if
	// this finding decides the verdict. Headlines are not masked, so they must not quote a command or a server's output.
	Reason, Headline string
	// OfOneFigure marks a single metric that could not be compared while the rest are valid, so a failure elsewhere still counts.
	OfOneFigure bool
	// IsDecisive marks a failure that explains why other things could not be measured, so that it counts despite those.
	IsDecisive bool
}

// About returns a finding about one target. Its reason is the target's name followed by the detail.
func About(target *record.Target, name, outcome, detail string) Finding {
	f := Finding{Subject: target.Name, TargetID: target.ID, Name: name, Outcome: outcome, Detail: detail}
	if detail != "" {
		f.Reason = target.Name + ": " + strings.TrimSuffix(detail, ".") + "."
	}
	return f
}

// IsAdverse reports whether a finding prevents its run from passing.
func (f Finding) IsAdverse() bool { return f.Outcome != record.Pass && f.Outcome != record.Skip }
