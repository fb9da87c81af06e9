package report

import (
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/report/chart"
	"github.com/mcpfine/mcpfine/report/internal/shortname"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

// This file applies the user's --label flags.

// withLabels renames targets and servers in place. That is safe, because the report has its own copy of the run.
func (r *Report) withLabels() {
	for _, t := range r.Whole.Targets {
		name := t.Name
		if server, given := r.label(t.Server); given {
			t.Name, t.Server = server+strings.TrimPrefix(t.Name, t.Server), server
		}
		names := []string{name}
		if section.IsFile(t) {
			names = []string{filepath.Base(name), name}
		}
		if t.ID != t.Server {
			names = slices.Insert(names, 0, t.ID)
		}
		for _, old := range names {
			if own, given := r.label(old); given {
				t.Name, r.OwnNames[own] = own, true
			}
		}
	}
	if r.Whole.Gate == nil {
		return
	}
	for i, b := range r.Whole.Gate.Budgets {
		if target := r.Whole.Target(b.TargetID); target != nil {
			r.Whole.Gate.Budgets[i].Target = target.Name
		}
	}
	for i, c := range r.Whole.Gate.Comparisons {
		base, head := r.Whole.Target(c.BaseID), r.Whole.Target(c.HeadID)
		if base != nil && head != nil {
			r.Whole.Gate.Comparisons[i].Base, r.Whole.Gate.Comparisons[i].Head = base.Name, head.Name
		}
	}
}

func (r *Report) label(old string) (string, bool) {
	own, given := r.Options.Labels[old]
	if given {
		r.labelled[old] = true
	}
	return own, given
}

// rename returns the user's label for a heading, cell or series that matches exactly. In any other text it shortens the target names.
func (r *Report) rename(text string) string {
	if own, given := r.label(text); given {
		return own
	}
	return r.Shorten(text)
}

// relabelClaim applies the labels of a chart's rows and series to its title. It draws the chart once to find out which labels it uses.
func (r *Report) relabelClaim(t *table.Table) {
	drawn := map[string]string{}
	figure := r.figure(t, false)
	figure.Rename = func(text string) string {
		if own, given := r.label(text); given && !r.OwnNames[text] {
			drawn[text] = own
		}
		return text
	}
	_ = chart.Write(io.Discard, figure, chart.Style{}, "svg")
	asWords := map[string]string{}
	for old, own := range drawn {
		for _, around := range [][2]string{{" ", " "}, {" ", "."}, {" ", ","}, {" ", ":"}, {`"`, `"`}} {
			asWords[around[0]+old+around[1]] = around[0] + own + around[1]
		}
	}
	t.ChartTitle = shortname.Replacer(asWords).Replace(t.ChartTitle)
}

func (r *Report) checkLabels() error {
	for _, old := range slices.Sorted(maps.Keys(r.Options.Labels)) {
		if !r.labelled[old] {
			return fmt.Errorf("--label: no target, heading or series is called %q; the targets are %s", old,
				strings.Join(section.NamesOf(r.Given.Targets), ", "))
		}
	}
	return nil
}
