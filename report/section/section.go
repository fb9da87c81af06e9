// Package section holds what all sections share: the run as they see it, and the cells and sentences that recur.
package section

import (
	"strings"

	"github.com/mcpfine/mcpfine/report/table"
)

// Section makes one table. One that has nothing to show returns nil or no rows.
type Section struct {
	ID string
	// Needs lists the measurements or commands of which a run needs one to have the table. Any run may have one that lists none.
	Needs string
	Make  func(*Run) *table.Table
}

// Subject is the first thing that it needs, which says what it is about.
func (s Section) Subject() string {
	first, _, _ := strings.Cut(s.Needs, " ")
	return first
}
