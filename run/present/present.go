// Package present prepares a run for the report package, and manages the --out folder.
package present

import (
	"errors"
	"io"
	"slices"

	"github.com/mcpfine/mcpfine/bench/measurements"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/report"
	"github.com/mcpfine/mcpfine/run/gate"
	"github.com/mcpfine/mcpfine/tokens"
	"github.com/mcpfine/mcpfine/tokens/analyze"
)

// Report lays out a run without modifying it. Like report.New, it returns a usable report even with an error.
func Report(run *record.Run, options report.Options) (*report.Report, error) {
	whole := completed(run, options.Reference)
	unfold(whole, analyze.Unfolding{Tools: options.Tools, Depth: options.Depth, Width: options.Top})
	return report.New(report.Input{Given: run, Whole: whole, Findings: gate.Findings(whole), Metrics: measurements.Metrics}, options)
}

// Write writes the report to w, and saves the run in options.Dir. A caller that has already opened that folder passes it, and others
// pass nil. If the options name something that the run lacks, Write still writes the report, and returns the error.
func Write(w io.Writer, run *record.Run, options report.Options, folder *Folder) error {
	if err := options.Validate(); err != nil {
		return err
	}
	r, missing := Report(run, options)
	var unsaved error
	if folder == nil && options.Dir != "" {
		folder, unsaved = OpenFolder(options.Dir)
		if unsaved == nil {
			defer folder.Close()
		}
	}
	if folder != nil {
		unsaved = folder.save(run, r)
	}
	return errors.Join(missing, unsaved, r.Write(w))
}

// completed returns a copy of the run with the ids, differences and verdict that a hand-made record may lack.
// If reference is set, the differences are recomputed against that target.
func completed(run *record.Run, reference string) *record.Run {
	own := *run
	own.Targets = nil
	for _, t := range run.Targets {
		own.Targets = append(own.Targets, new(*t))
	}
	if run.Gate != nil {
		own.Gate = &record.Gate{Verdict: run.Gate.Verdict, Comparisons: slices.Clone(run.Gate.Comparisons),
			Budgets: slices.Clone(run.Gate.Budgets)}
	}
	own.Identify()
	if reference != "" || !slices.ContainsFunc(run.Targets, func(t *record.Target) bool { return t.Versus != nil }) {
		own.Pair(reference)
	}
	if run.Verdict == nil {
		gate.Decide(&own)
	}
	return &own
}

// unfold counts the tokens of the JSON paths that are to be shown but are not in the record, using the saved tool definitions.
func unfold(run *record.Run, more analyze.Unfolding) {
	if !more.AddsPaths() {
		return
	}
	counter, err := tokens.New(run.Encoding)
	for _, t := range run.Targets {
		if t.Tools != nil && err == nil { // with an unknown encoding from a later release, keep the recorded paths
			t.Tools = new(*t.Tools)
			t.Tools.Items = slices.Clone(t.Tools.Items)
			more.Apply(counter, t.Tools.Items)
		}
	}
}
