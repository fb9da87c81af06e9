package section

import (
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/metric"
)

// Run is a record as the sections see it.
type Run struct {
	// Given is the run as it came, Whole the same with ids, differences and the writer's labels, and Shown the part of
	// that which is shown.
	Given, Whole, Shown *record.Run
	Metrics             metric.Set
	// Top bounds a list by weight, and OwnTop is true if it is not the default.
	Top    int
	OwnTop bool
	// Tools and Depth say what to unfold by path. Sort and Reverse are how the targets were ordered.
	Tools   []string
	Depth   int
	Sort    string
	Reverse bool
	// OwnOrder is true if the writer has ordered the targets, by a key or by name.
	OwnOrder bool
	// Piece is the id of the one table or chart that was asked for. Brief is true if only the main tables were.
	Piece string
	Brief bool
	// Labels holds a short label for each long name, and Shorten puts those into a text.
	Labels  map[string]string
	Shorten func(string) string
	// OwnNames has the names that the writer gave to targets, which are shown as they are.
	OwnNames map[string]bool
}

// Having lists the targets for which the test holds.
func (r *Run) Having(test func(*record.Target) bool) []*record.Target {
	return slices.DeleteFunc(slices.Clone(r.Shown.Targets), func(t *record.Target) bool { return !test(t) })
}

// Recorded is a target as the record has it, whatever the writer calls it.
func (r *Run) Recorded(t *record.Target) *record.Target {
	return r.Given.Targets[slices.Index(r.Whole.Targets, t)]
}

// InRecordedOrder is for a sentence that picks some target, which must be the same one however the rows are sorted.
func (r *Run) InRecordedOrder(targets []*record.Target) []*record.Target {
	return slices.DeleteFunc(slices.Clone(r.Whole.Targets), func(t *record.Target) bool { return !slices.Contains(targets, t) })
}

func (r *Run) Comparisons() []record.Comparison {
	if r.Shown.Gate == nil {
		return nil
	}
	return r.Shown.Gate.Comparisons
}

// Parts lists the runs that the record is made of, which is mostly one.
func (r *Run) Parts() []record.Part {
	if len(r.Shown.Parts) > 0 {
		return r.Shown.Parts
	}
	return []record.Part{{Date: r.Shown.Date, Command: r.Shown.Command, Machine: r.Shown.Machine}}
}

// SurveysSDKs is true of a run that times several of the incident servers, and counts their tokens.
func (r *Run) SurveysSDKs() bool {
	surveyed := r.Servers(func(t *record.Target) string {
		if t.Labels[record.LabelKind] == "incident" && IsTimed(t) && HasTools(t) {
			return "yes"
		}
		return ""
	})
	return len(surveyed) > 1 && len(r.Comparisons()) == 0
}

// ShowsOneScreen is true if the built-in suite is shown by its digest alone.
func (r *Run) ShowsOneScreen() bool {
	return r.Shown.View == record.ViewSuite && r.SurveysSDKs() && r.Brief
}
