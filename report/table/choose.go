package table

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

func (c Column) isCalled(name string) bool {
	return slices.ContainsFunc(append([]string{c.Title, c.Plain}, c.Keys...), func(own string) bool { return strings.EqualFold(own, name) })
}

// KeepColumns keeps only the named columns, in that order. If two columns have the same heading, the first mention selects
// the visible one, and the second mention selects the other.
func (t *Table) KeepColumns(names []string) error {
	var kept []int
	for _, name := range names {
		found := -1
		for i, c := range t.Columns {
			if c.isCalled(strings.TrimSpace(name)) && !slices.Contains(kept, i) && (found < 0 || t.Columns[found].hidden && !c.hidden) {
				found = i
			}
		}
		if found < 0 {
			var known []string
			for _, c := range t.Columns {
				name := cmp.Or(c.Plain, c.Title)
				if c.Numeric() {
					name = c.Keys[0]
				}
				known = append(known, name)
			}
			return fmt.Errorf("the table %s has no column %q; its columns are %s", t.ID, name, strings.Join(known, ", "))
		}
		kept = append(kept, found)
	}
	t.Columns = Picked(t.Columns, kept)
	for i, c := range t.Columns {
		t.Columns[i] = Column{Title: c.Title, Keys: c.Keys, Plain: c.Plain}
	}
	for r, row := range t.Rows {
		t.Rows[r] = Picked(row, kept)
	}
	return nil
}

// Picked returns the elements at the given indexes, in that order.
func Picked[T any](all []T, indexes []int) (some []T) {
	for _, i := range indexes {
		some = append(some, all[i])
	}
	return some
}

// Relabel passes all displayed text through shorten. CSV output keeps the original text.
func (t *Table) Relabel(shorten func(string) string) {
	t.Title, t.ChartTitle = shorten(t.Title), shorten(t.ChartTitle)
	for i, c := range t.Columns {
		t.Columns[i].Title, t.Columns[i].Plain = shorten(c.Title), cmp.Or(c.Plain, c.Title)
	}
	for _, row := range t.Rows {
		for i, c := range row {
			if !c.Verbatim {
				row[i].Text, row[i].Plain = shorten(c.Text), cmp.Or(c.Plain, c.Text)
			}
		}
	}
	for _, sentences := range [][]string{t.Headlines, t.Findings, t.Recaps, t.Notes} {
		for i, sentence := range sentences {
			sentences[i] = shorten(sentence)
		}
	}
	for i, s := range t.Snippets {
		t.Snippets[i].Lead = shorten(s.Lead)
	}
}
