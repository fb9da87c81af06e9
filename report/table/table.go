// Package table is the one model from which every format is written.
package table

import (
	"slices"

	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/chart"
)

// Table holds plain text and numbers. Each writer makes the text inert in its own format.
type Table struct {
	ID, Title string
	Columns   []Column
	Rows      [][]Cell
	// Headlines answer the user's question, and lead the text. Findings are what a reader might not see in the table,
	// and Recaps only repeat it, for the summary of a document. Notes say how to read it.
	Headlines, Findings, Recaps, Notes []string
	// Caveats are about the whole run, and go with the table when it stands alone.
	Caveats []string
	// ChartNote is the one of the notes without which the chart would mislead.
	ChartNote string
	// Claim is the finding that heads the chart, and Topic the part of the page that the table is in.
	Chart        chart.Chart
	Claim, Topic string
	// OwnTitle is true of a title that the writer gave.
	OwnTitle bool
	// OnRequest keeps a table out of every report. It is for --table, and for its CSV file.
	OnRequest bool
	// Snippets follow the table, for the reader to copy.
	Snippets []Snippet
	// Detail keeps the table off the terminal unless it is asked for.
	Detail bool
	// Digest marks a table that repeats others for the one screen, and is in no whole report.
	Digest bool
	// KeepsOrder is true of rows that lose their sense in another order, as the paths of a tree do.
	KeepsOrder bool
	// WholeNames keeps short labels out of it.
	WholeNames bool
	// WithHidden is the same table with the columns that only CSV has.
	WithHidden *Table
}

// Snippet is some code or commands, with the sentence that leads to them.
type Snippet struct {
	Lead  string
	Lines []string
}

// Column holds figures if it has keys, and otherwise labels.
type Column struct {
	Title string
	// Keys name the CSV columns of a numeric column, with their units: one for each value of a cell.
	Keys []string
	// Plain stands for the title in CSV, if set.
	Plain string
	// hidden keeps the column out of every format but CSV.
	hidden bool
	// Grouping has a terminal write the column's value once, as a heading over its rows, and Beneath on a line under its row.
	Grouping, Beneath bool
	// Unbroken keeps a terminal from wrapping a line under a row, so that it can be copied.
	Unbroken bool
	// Minor lets a paper leave the column out, if the table is too wide with it.
	Minor bool
}

// Titled gives the column another heading for people. CSV files and --columns keep the original name, which scripts rely on.
func (c Column) Titled(heading string) Column {
	c.Title, c.Plain = heading, c.Title
	return c
}

func (c Column) InCSVAlone() Column {
	c.hidden = true
	return c
}

func (c Column) IfThereIsRoom() Column {
	c.Minor = true
	return c
}

func (c Column) UnderItsRow() Column {
	c.Beneath = true
	return c
}

func (c Column) AsCommands() Column {
	c.Beneath, c.Unbroken = true, true
	return c
}

func (c Column) AsHeadings() Column {
	c.Grouping = true
	return c
}

func (c Column) Numeric() bool { return len(c.Keys) > 0 }

// Label is a column of text.
func Label(title string) Column { return Column{Title: title} }

// Figure is a column of numbers.
func Figure(title string, keys ...string) Column { return Column{Title: title, Keys: keys} }

// Cell is one text for people, with the values that it rounds.
type Cell struct {
	Text     string
	Plain    string    // stands for the text in CSV, if set
	Values   []float64 // unrounded
	Verbatim bool      // keeps short labels out of the text
	Bar      float64   // from 0 to 1, drawn beside the text in a terminal
	// In the first cell, IsRest marks a row that sums others, and that stays last. InCSVAlone keeps a row from people, and NotInCSV from
	// scripts.
	IsRest, InCSVAlone, NotInCSV bool
}

var (
	NotMeasured = Cell{Text: "not measured"}
	Blank       = Cell{}
)

// LongestName bounds a name that a server chose.
const LongestName = 128

func Text(text string) Cell { return Cell{Text: text} }

// ClippedName bounds a name that a server chose, such as a tool's.
func ClippedName(name string) Cell { return Text(show.Clip(name, LongestName)) }

// Rest heads a row that sums others.
func Rest(text string) Cell { return Cell{Text: text, IsRest: true} }

func Number(text string, values ...float64) Cell { return Cell{Text: text, Values: values} }

func Count(n int) Cell { return Number(show.Count(n), float64(n)) }

// CountIfAny leaves zero blank, so that a column of zeros is pruned.
func CountIfAny(n int) Cell {
	if n > 0 {
		return Count(n)
	}
	return Blank
}

func MS(value float64) Cell { return Number(show.MS(value), value) }

func Size[N int | int64 | float64](bytes N) Cell { return Number(show.Bytes(bytes), float64(bytes)) }

// Share is a percentage, or blank of nothing.
func Share(part, whole int) Cell {
	if whole == 0 {
		return Blank
	}
	return Number(show.Percent(float64(part)/float64(whole)), 100*float64(part)/float64(whole))
}

func (c Cell) holdsSomething() bool { return c.Text != "" && c.Text != NotMeasured.Text }

// Of gives a cell from a section of the record that may be absent.
func Of[T any](part *T, make func(*T) Cell) Cell {
	if part == nil {
		return NotMeasured
	}
	return make(part)
}

// Add appends a row, filling it out with blanks.
func (t *Table) Add(cells ...Cell) {
	t.Rows = append(t.Rows, append(cells, make([]Cell, len(t.Columns)-len(cells))...))
}

// Note adds a note unless it is there.
func (t *Table) Note(text string) {
	if !slices.Contains(t.Notes, text) {
		t.Notes = append(t.Notes, text)
	}
}

// Footnotes are all that must travel with the table when it stands alone.
func (t *Table) Footnotes() []string {
	isNoted := func(caveat string) bool { return slices.Contains(t.Notes, caveat) }
	return slices.Concat(t.Notes, slices.DeleteFunc(slices.Clone(t.Caveats), isNoted))
}

// Prune drops the columns that hold nothing in any row. The first stays, since it names the rows.
func (t *Table) Prune() {
	for i := len(t.Columns) - 1; i > 0; i-- {
		if slices.ContainsFunc(t.Rows, func(row []Cell) bool { return row[i].holdsSomething() }) {
			continue
		}
		t.Columns = slices.Delete(t.Columns, i, i+1)
		for r := range t.Rows {
			t.Rows[r] = slices.Delete(t.Rows[r], i, i+1)
		}
	}
}

// Shown is the table as people see it.
func (t *Table) Shown() *Table {
	view := *t
	view.Columns, view.Rows = nil, make([][]Cell, len(t.Rows))
	for i, c := range t.Columns {
		if c.hidden {
			continue
		}
		view.Columns = append(view.Columns, c)
		for r, row := range t.Rows {
			view.Rows[r] = append(view.Rows[r], row[i])
		}
	}
	for r, row := range slices.Backward(t.Rows) {
		if row[0].InCSVAlone {
			view.Rows = slices.Delete(view.Rows, r, r+1)
		}
	}
	view.WithHidden = t
	return &view
}

// Grid is the table's heading and rows, each text passed through escape.
func (t *Table) Grid(escape func(string) string) [][]string {
	grid := make([][]string, 1+len(t.Rows))
	for i, c := range t.Columns {
		grid[0] = append(grid[0], escape(c.Title))
		for r, row := range t.Rows {
			grid[r+1] = append(grid[r+1], escape(row[i].Text))
		}
	}
	return grid
}

// NoClearDifference stands for an estimate whose interval holds zero.
const NoClearDifference = "no significant difference"

// Sentences are all that a table has to say.
func (t *Table) Sentences() []string { return slices.Concat(t.Headlines, t.Recaps, t.Findings) }
