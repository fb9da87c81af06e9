package section

import (
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/metric"
)

// Run is a record together with the options that affect how the sections show it.
type Run struct {
	// Given is the original record. Whole adds ids, differences and the user's labels. Shown is Whole after --select and --sort.
	Given, Whole, Shown *record.Run
	Metrics             metric.Set
	// Top is the number of rows in a list of the largest items. OwnTop is true if the user set it.
	Top    int
	OwnTop bool
	// Tools and Depth select what to break down by JSON path. Sort and Reverse say how the targets were sorted.
	Tools   []string
	Depth   int
	Sort    string
	Reverse bool
	// OwnOrder is true if the user chose the order of the targets, with --sort or --select.
	OwnOrder bool
	// Piece is the id of the single table or chart that the user asked for, if any. Brief is true if only the main tables are shown.
	Piece string
	Brief bool
	// Labels maps target names to their short labels, and Shorten applies those labels to any text.
	Labels  map[string]string
	Shorten func(string) string
	// OwnNames has the names that the user set with --label. They are never shortened.
	OwnNames map[string]bool
}

// Having returns the shown targets that pass the test.
func (r *Run) Having(test func(*record.Target) bool) (targets []*record.Target) {
	for _, t := range r.Shown.Targets {
		if test(t) {
			targets = append(targets, t)
		}
	}
	return targets
}

// Recorded returns a target as it is in the original record, before any --label.
func (r *Run) Recorded(t *record.Target) *record.Target {
	return r.Given.Targets[slices.Index(r.Whole.Targets, t)]
}

// InRecordedOrder returns the targets in the record's order, so that a sentence about one of them does not depend on --sort.
func (r *Run) InRecordedOrder(targets []*record.Target) (ordered []*record.Target) {
	for _, t := range r.Whole.Targets {
		if slices.Contains(targets, t) {
			ordered = append(ordered, t)
		}
	}
	return ordered
}

func (r *Run) Comparisons() []record.Comparison {
	if r.Shown.Gate == nil {
		return nil
	}
	return r.Shown.Gate.Comparisons
}

// Parts returns the runs that were merged into the record, or the record itself as a single part.
func (r *Run) Parts() []record.Part {
	if len(r.Shown.Parts) > 0 {
		return r.Shown.Parts
	}
	return []record.Part{{Date: r.Shown.Date, Command: r.Shown.Command, Machine: r.Shown.Machine}}
}

// ComparesSDKs reports whether the run compares SDKs: it has the startup time and tokens of several built-in servers.
func (r *Run) ComparesSDKs() bool {
	surveyed := r.Servers(func(t *record.Target) string {
		if t.Labels[record.LabelKind] == "incident" && IsTimed(t) && HasTools(t) {
			return "yes"
		}
		return ""
	})
	return len(surveyed) > 1 && len(r.Comparisons()) == 0
}

// ShowsOneScreen reports whether the built-in suite is shown as its short summary only.
func (r *Run) ShowsOneScreen() bool {
	return r.Shown.View == record.ViewSuite && r.ComparesSDKs() && r.Brief
}
