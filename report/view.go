package report

import (
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

// hasOwnAnswer reports whether the run's view selects the tables to show. Otherwise each table's Detail field decides.
func (r *Report) hasOwnAnswer() bool {
	view := r.Shown.View
	if view == record.ViewSuite || view == record.ViewSetup && r.table("setup") == nil {
		return false
	}
	return slices.ContainsFunc(sections, func(s section.Section) bool { return slices.Contains(s.Answers, view) })
}

// hasPlan reports whether the run has a plan for --goal. The plan is then the answer, and is shown in full.
func (r *Report) hasPlan() bool { return r.table("plan") != nil }

func (r *Report) answersView(t *table.Table) bool {
	return slices.Contains(sectionOf(t.ID).Answers, r.Shown.View)
}

// applyView marks every table that the view does not select as a detail table.
func (r *Report) applyView() {
	if r.hasPlan() {
		for _, t := range r.tables {
			t.Detail = !slices.Contains([]string{"plan", "plan-edits", "not-measured"}, t.ID)
		}
	} else if r.hasOwnAnswer() {
		for _, t := range r.tables {
			t.Detail = t.Detail || !r.answersView(t)
		}
	}
}

// table returns the table with the id, or nil.
func (r *Report) table(id string) *table.Table {
	for _, t := range r.tables {
		if t.ID == id {
			return t
		}
	}
	return nil
}
