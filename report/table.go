// Package report turns a run record into one model of tables, and writes that in each format.
// It starts no process.
package report

import (
	"slices"

	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/chart"
)

// table holds plain text and numbers. Each writer makes the text inert in its own format.
type table struct {
	id, title string
	columns   []column
	rows      [][]cell
	// headlines answer the user's question, and lead the text. findings are what a reader might not see in the table,
	// and recaps only repeat it, for the summary of a document. notes say how to read it.
	headlines, findings, recaps, notes []string
	// caveats are about the whole run, and go with the table when it stands alone.
	caveats []string
	// chartNote is the one of the notes without which the chart would mislead.
	chartNote string
	// claim is the finding that heads the chart, and topic the part of the page that the table is in.
	chart        chart.Chart
	claim, topic string
	// ownTitle is true of a title that the writer gave.
	ownTitle bool
	// onRequest keeps a table out of every report. It is for --table, and for its CSV file.
	onRequest bool
	// snippets follow the table, for the reader to copy.
	snippets []snippet
	// detail keeps the table off the terminal unless it is asked for.
	detail bool
	// digest marks a table that repeats others for the one screen, and is in no whole report.
	digest bool
	// wholeNames keeps short labels out of it.
	wholeNames bool
	// withHidden is the table that this one shows.
	withHidden *table
}

// snippet is some code or commands, with the sentence that leads to them.
type snippet struct {
	lead  string
	lines []string
}

type column struct {
	title string
	// keys name the CSV columns of a numeric column, with their units: one for each value of a cell.
	keys []string
	// plain stands for the title in CSV, if set.
	plain string
	// hidden keeps the column out of every format but CSV.
	hidden bool
	// grouping has a terminal write the column's value once, as a heading over its rows, and beneath on a line under its row.
	grouping, beneath bool
	// minor lets a paper leave the column out, if the table is too wide with it.
	minor bool
}

func (c column) inCSVAlone() column {
	c.hidden = true
	return c
}

func (c column) ifThereIsRoom() column {
	c.minor = true
	return c
}

func (c column) underItsRow() column {
	c.beneath = true
	return c
}

func (c column) asHeadings() column {
	c.grouping = true
	return c
}

func (c column) numeric() bool { return len(c.keys) > 0 }

func label(title string) column { return column{title: title} }

func figure(title string, keys ...string) column { return column{title: title, keys: keys} }

type cell struct {
	text     string
	plain    string    // stands for the text in CSV, if set
	values   []float64 // unrounded
	verbatim bool      // keeps short labels out of the text
	bar      float64   // from 0 to 1, drawn beside the text in a terminal
}

var (
	notMeasured = cell{text: "not measured"}
	blank       = cell{}
)

const longestName = 128

func text(text string) cell { return cell{text: text} }

// clippedName bounds a name that a server chose, such as a tool's.
func clippedName(name string) cell { return text(show.Clip(name, longestName)) }

func number(text string, values ...float64) cell { return cell{text: text, values: values} }

func count(n int) cell { return number(show.Count(n), float64(n)) }

// countIfAny leaves zero blank, so that a column of zeros is pruned.
func countIfAny(n int) cell {
	if n > 0 {
		return count(n)
	}
	return blank
}

func ms(value float64) cell { return number(show.MS(value), value) }

func size[N int | int64 | float64](bytes N) cell { return number(show.Bytes(bytes), float64(bytes)) }

func share(part, whole int) cell {
	if whole == 0 {
		return blank
	}
	return number(show.Percent(float64(part)/float64(whole)), 100*float64(part)/float64(whole))
}

func (c cell) holdsSomething() bool { return c.text != "" && c.text != notMeasured.text }

// of gives a cell from a section of the record that may be absent.
func of[T any](section *T, make func(*T) cell) cell {
	if section == nil {
		return notMeasured
	}
	return make(section)
}

// add appends a row, filling it out with blanks.
func (t *table) add(cells ...cell) {
	t.rows = append(t.rows, append(cells, make([]cell, len(t.columns)-len(cells))...))
}

// note adds a note unless it is there.
func (t *table) note(text string) {
	if !slices.Contains(t.notes, text) {
		t.notes = append(t.notes, text)
	}
}

// footnotes are all that must travel with the table when it stands alone.
func (t *table) footnotes() []string {
	isNoted := func(caveat string) bool { return slices.Contains(t.notes, caveat) }
	return slices.Concat(t.notes, slices.DeleteFunc(slices.Clone(t.caveats), isNoted))
}

// prune drops the columns that hold nothing in any row. The first stays, since it names the rows.
func (t *table) prune() {
	for i := len(t.columns) - 1; i > 0; i-- {
		if slices.ContainsFunc(t.rows, func(row []cell) bool { return row[i].holdsSomething() }) {
			continue
		}
		t.columns = slices.Delete(t.columns, i, i+1)
		for r := range t.rows {
			t.rows[r] = slices.Delete(t.rows[r], i, i+1)
		}
	}
}

// shown is the table as people see it.
func (t *table) shown() *table {
	view := *t
	view.columns, view.rows = nil, make([][]cell, len(t.rows))
	for i, c := range t.columns {
		if c.hidden {
			continue
		}
		view.columns = append(view.columns, c)
		for r, row := range t.rows {
			view.rows[r] = append(view.rows[r], row[i])
		}
	}
	view.withHidden = t
	return &view
}

// grid is the table's heading and rows, each text passed through escape.
func (t *table) grid(escape func(string) string) [][]string {
	grid := make([][]string, 1+len(t.rows))
	for i, c := range t.columns {
		grid[0] = append(grid[0], escape(c.title))
		for r, row := range t.rows {
			grid[r+1] = append(grid[r+1], escape(row[i].text))
		}
	}
	return grid
}
