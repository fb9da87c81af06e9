package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/report/check"
	"github.com/mcpfine/mcpfine/report/comparison"
	"github.com/mcpfine/mcpfine/report/conversation"
	"github.com/mcpfine/mcpfine/report/footprint"
	"github.com/mcpfine/mcpfine/report/history"
	"github.com/mcpfine/mcpfine/report/hosts"
	"github.com/mcpfine/mcpfine/report/load"
	"github.com/mcpfine/mcpfine/report/notes"
	"github.com/mcpfine/mcpfine/report/registry"
	"github.com/mcpfine/mcpfine/report/review"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/smoke"
	"github.com/mcpfine/mcpfine/report/soak"
	"github.com/mcpfine/mcpfine/report/startup"
	"github.com/mcpfine/mcpfine/report/tap"
	"github.com/mcpfine/mcpfine/report/toollist"
	"github.com/mcpfine/mcpfine/report/why"
)

// sections lists every section, in the order in which their tables are shown.
var sections = slices.Concat(
	review.Sections,
	comparison.Sections,
	history.Sections,
	registry.Sections,
	tap.Sections,
	conversation.Sections,
	hosts.Sections,
	toollist.ConfigSections,
	why.CallSections,
	startup.Sections,
	why.Sections,
	startup.Details,
	footprint.Sections,
	toollist.Sections,
	load.Sections,
	soak.Sections,
	smoke.Sections,
	check.Sections,
	comparison.Budgets,
	notes.Sections,
)

func sectionOf(id string) section.Section {
	return sections[slices.IndexFunc(sections, func(s section.Section) bool { return s.ID == id })]
}

// orderedBy returns the ids of the sections sorted by place, omitting those whose place is 0.
func orderedBy(place func(section.Section) int) (ids []string) {
	for _, s := range slices.SortedStableFunc(slices.Values(sections), func(a, b section.Section) int { return place(a) - place(b) }) {
		if place(s) > 0 {
			ids = append(ids, s.ID)
		}
	}
	return ids
}

func tableIDs() (ids []string) {
	for _, s := range sections {
		ids = append(ids, s.ID)
	}
	return ids
}

func possibleTables(measures func(names ...string) bool) (ids []string) {
	for _, s := range sections {
		if s.IsPossible(measures) {
			ids = append(ids, s.ID)
		}
	}
	return ids
}

// CheckAhead returns an error, before anything is measured, if the options name a target or table that the run will not have.
// Only the targets' names need to be set.
func (o Options) CheckAhead(targets []*record.Target, measures func(names ...string) bool, compares bool) error {
	if _, err := selected(targets, o.Select); err != nil {
		return err
	}
	if compares { // one side may be a saved run, which can have any table
		return nil
	}
	possible := possibleTables(measures)
	for _, id := range append([]string{o.Chart}, o.Tables...) {
		if id != "" && !slices.Contains(possible, id) {
			return fmt.Errorf("this run will have no table %q; possible tables: %s", id, strings.Join(possible, ", "))
		}
	}
	return nil
}
