// Package section holds what all report sections share: their view of the run, and common cells and sentences.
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
	// AlsoUnder lists other topics whose measurements can produce the table.
	AlsoUnder Topics
	// Answers lists the views, such as record.ViewWhy, that show the table by default.
	Answers []string
	// Rank is the order in which tables contribute a sentence to a document's summary, starting at 1. With 0, the table contributes none.
	Rank int
	// Spare is the order in which tables are dropped when the text does not fit a screen, starting at 1.
	Spare int
	// Method, if set, replaces the topic's method. InMethod is true if the table is shown in the method section.
	Method   Method
	InMethod bool
}

// IsPossible reports whether a run can have the table. has reports whether the run includes any of the named measurements or commands.
func (s Section) IsPossible(has func(names ...string) bool) bool {
	return s.Topic == Notes || slices.ContainsFunc(append(Topics{s.Topic}, s.AlsoUnder...), func(t *Topic) bool { return has(t.needs...) })
}
