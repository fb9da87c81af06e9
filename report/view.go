package report

import (
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

// hasOwnAnswer is true if the run's view picks the tables that answer its command. Otherwise each table says whether it is a detail.
func (r *Report) hasOwnAnswer() bool {
	view := r.Shown.View
	if view == record.ViewSuite || view == record.ViewSetup && r.table("setup") == nil {
		return false
	}
	return slices.ContainsFunc(sections, func(s section.Section) bool { return slices.Contains(s.Answers, view) })
}

func (r *Report) answersView(t *table.Table) bool {
	return slices.Contains(sectionOf(t.ID).Answers, r.Shown.View)
}

// applyView makes a detail of every table that is not part of the answer.
func (r *Report) applyView() {
	if r.hasOwnAnswer() {
		for _, t := range r.tables {
			t.Detail = t.Detail || !r.answersView(t)
		}
	}
}

// table is nil if the run has none with the id.
func (r *Report) table(id string) *table.Table {
	for _, t := range r.tables {
		if t.ID == id {
			return t
		}
	}
	return nil
}
