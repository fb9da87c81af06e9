// Package section holds what all sections share: the run as they see it, and the cells and sentences that recur.
package section

import (
	"slices"

	"github.com/mcpfine/mcpfine/report/table"
)

// Section makes one table, and says where the table belongs in a report.
type Section struct {
	ID string
	// Make returns nil, or a table without rows, if there is nothing to show.
	Make  func(*Run) *table.Table
	Topic *Topic
	// AlsoUnder lists other topics whose measurements can fill the table.
	AlsoUnder Topics
	// Answers lists the views, such as record.ViewWhy, in which the table is part of the answer and not a detail.
	Answers []string
	// Rank orders the tables that can give a sentence to the summary, with 1 first. A table without a rank gives none.
	Rank int
	// Spare orders the tables that are dropped when the answer does not fit a screen, with 1 first.
	Spare int
	// Method, if set, replaces that of the topic. InMethod is true if the table itself is shown with the method.
	Method   Method
	InMethod bool
}

// IsPossible reports whether a run can have the table. The argument says whether the run has any of some measurements or commands.
func (s Section) IsPossible(has func(names ...string) bool) bool {
	return s.Topic == Notes || slices.ContainsFunc(append(Topics{s.Topic}, s.AlsoUnder...), func(t *Topic) bool { return has(t.needs...) })
}
