package report

import (
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/report/table"
)

// view is how a run answers its command.
type view struct {
	// answer names the tables that lead. The rest are detail. Without any, each table says for itself whether it leads.
	answer []string
	// screen names the only tables of the text, for a run that has far more than fits a terminal.
	screen []string
	// needs is a table without which the view does not apply.
	needs string
}

var views = map[string]view{
	record.ViewCompare: {answer: []string{"changes", "breaking", "causes", "newly-refused", "tool-changes", "budgets"}},
	record.ViewReview:  {answer: []string{"review", "actions", "collisions", "budgets", "not-measured"}},
	record.ViewHistory: {answer: []string{"steps", "history"}},
	record.ViewSession: {answer: []string{"session", "session-cost", "rendered", "result-paths", "result-savings", "budgets",
		"not-measured"}},
	record.ViewWhy:   {answer: []string{"why", "why-kinds", "remedies", "budgets", "not-measured"}},
	record.ViewHosts: {answer: []string{"servers-by-host", "hosts", "host-results", "budgets", "not-measured"}},
	record.ViewTap: {answer: []string{
		"clients", "received", "tool-use", "session", "session-cost", "tokens", "paths", "savings", "context", "calls", "result-paths",
		"result-savings",
	}},
	record.ViewSetup: {needs: "setup", answer: []string{
		"setup", "collisions", "ranking", "providers", "cold", "paths", "context", "budgets", "not-measured",
	}},
	record.ViewSuite: {screen: []string{
		"overview", "tokens-by-key", "resources", "failed-calls", "budgets", "not-measured",
	}},
}

// applyView follows the making of the tables.
func (r *Report) applyView() {
	if named := views[r.Shown.View]; named.needs == "" || r.table(named.needs) != nil {
		r.view = named
	}
	for _, t := range r.tables {
		t.Detail = t.Detail || r.view.answer != nil && !slices.Contains(r.view.answer, t.ID)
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

// methodTables belong to the method, and are shown with it.
var methodTables = []string{"versions", "commands"}
