package report

import (
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/report/chart"
)

// What the writer has decided: labels, columns and a title.

// withLabels renames targets and servers, in place. The run is the report's own copy.
func (r *Report) withLabels() {
	for _, t := range r.whole.Targets {
		name := t.Name
		if server, given := r.label(t.Server); given {
			t.Name, t.Server = server+strings.TrimPrefix(t.Name, t.Server), server
		}
		names := []string{name}
		if isFile(t) {
			names = []string{filepath.Base(name), name}
		}
		if t.ID != t.Server {
			names = slices.Insert(names, 0, t.ID)
		}
		for _, old := range names {
			if own, given := r.label(old); given {
				t.Name, r.ownNames[own] = own, true
			}
		}
	}
	if r.whole.Gate == nil {
		return
	}
	for i, b := range r.whole.Gate.Budgets {
		if target := r.whole.Target(b.TargetID); target != nil {
			r.whole.Gate.Budgets[i].Target = target.Name
		}
	}
	for i, c := range r.whole.Gate.Comparisons {
		base, head := r.whole.Target(c.BaseID), r.whole.Target(c.HeadID)
		if base != nil && head != nil {
			r.whole.Gate.Comparisons[i].Base, r.whole.Gate.Comparisons[i].Head = base.Name, head.Name
		}
	}
}

func (r *Report) label(old string) (string, bool) {
	own, given := r.Labels[old]
	if given {
		r.labelled[old] = true
	}
	return own, given
}

// rename gives the writer's label for a whole heading, cell or series, and shortens the names in any other text.
func (r *Report) rename(text string) string {
	if own, given := r.label(text); given {
		return own
	}
	return r.shorten(text)
}

// relabelClaim has a chart's title call its rows and series what the chart does. Drawing it shows which labels it has.
func (r *Report) relabelClaim(t *table) {
	drawn := map[string]string{}
	figure := r.figure(t, false)
	figure.Rename = func(text string) string {
		if own, given := r.label(text); given && !r.ownNames[text] {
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
	t.claim = shortener(asWords).Replace(t.claim)
}

func (r *Report) checkLabels() error {
	for _, old := range slices.Sorted(maps.Keys(r.Labels)) {
		if !r.labelled[old] {
			return fmt.Errorf("--label: nothing is called %q; the targets are %s", old, strings.Join(namesOf(r.given.Targets), ", "))
		}
	}
	return nil
}

func (c column) isCalled(name string) bool {
	return slices.ContainsFunc(append([]string{c.title, c.plain}, c.keys...), func(own string) bool { return strings.EqualFold(own, name) })
}

// keepColumns leaves the named ones, in that order. Of two with one heading, one that is shown comes first, and then the next.
func (t *table) keepColumns(names []string) error {
	var kept []int
	for _, name := range names {
		found := -1
		for i, c := range t.columns {
			if c.isCalled(strings.TrimSpace(name)) && !slices.Contains(kept, i) && (found < 0 || t.columns[found].hidden && !c.hidden) {
				found = i
			}
		}
		if found < 0 {
			var known []string
			for _, c := range t.columns {
				known = append(known, c.csvHeadings()[0])
			}
			return fmt.Errorf("the table %s has no column %q; it has %s", t.id, name, strings.Join(known, ", "))
		}
		kept = append(kept, found)
	}
	t.columns = picked(t.columns, kept)
	for i, c := range t.columns {
		t.columns[i] = column{title: c.title, keys: c.keys, plain: c.plain}
	}
	for r, row := range t.rows {
		t.rows[r] = picked(row, kept)
	}
	return nil
}

func picked[T any](all []T, indexes []int) (some []T) {
	for _, i := range indexes {
		some = append(some, all[i])
	}
	return some
}
