// Package table defines the table model from which every output format is written.
package table

import (
	"slices"

	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/chart"
)

// Table holds plain text and numbers. Each output format does its own escaping.
type Table struct {
	ID, Title string
	Columns   []Column
	Rows      [][]Cell
	// Headlines answer the user's question, and come first in text output. Findings point out what a reader might miss in the table.
	// Recaps repeat the table in a sentence, for a document's summary. Notes explain how to read the table.
	Headlines, Findings, Recaps, Notes []string
	// Caveats apply to the whole run. They are added when the table is exported by itself.
	Caveats []string
	// ChartNote is the note that must be shown with the chart, because the chart would mislead without it.
	ChartNote string
	// ChartTitle is the chart's title, which states a finding. Topic is the heading of the page section that has the table.
	Chart             chart.Chart
	ChartTitle, Topic string
	// OwnTitle is true if the user set the title.
	OwnTitle bool
	// OnRequest leaves the table out of every report. It is only available through --table and as a CSV file.
	OnRequest bool
	// Snippets follow the table, for the reader to copy.
	Snippets []Snippet
	// Detail leaves the table out of text output, unless --detail or --table is given.
	Detail bool
	// Digest marks a table that summarizes other tables for the terminal. Full reports omit it.
	Digest bool
	// KeepsOrder is true if the rows must not be sorted, like the paths of a tree.
	KeepsOrder bool
	// IsList shows the table in a terminal as a numbered list, without headings.
	IsList bool
	// WholeNames keeps target names in the table from being replaced with short labels.
	WholeNames bool
	// WithHidden is the same table including its CSV-only columns.
	WithHidden *Table
}

// Snippet is a block of code or commands, with the sentence that introduces it.
type Snippet struct {
	Lead  string
	Lines []string
}

// Column is numeric if it has Keys, and otherwise holds text.
type Column struct {
	Title string
	// Keys are the CSV column names of a numeric column, including their units. There is one for each value in a cell.
	Keys []string
	// Plain, if set, is the CSV name of a text column.
	Plain string
	// hidden leaves the column out of every format except CSV.
	hidden bool
	// In a terminal, Grouping shows the column's value once as a heading above its rows, and Beneath shows it on a line below its row.
	Grouping, Beneath bool
	// Unbroken keeps that line from being wrapped, so that it can be copied.
	Unbroken bool
	// Minor lets LaTeX output drop the column if the table is too wide.
	Minor bool
}

// Titled changes the heading that is displayed. CSV files and --columns keep the original name, which scripts rely on.
func (c Column) Titled(heading string) Column {
	c.Title, c.Plain = heading, c.Title
	return c
}

func (c Column) OnlyInCSV() Column {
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

// Cell is the text to display, together with the unrounded values behind it.
type Cell struct {
	Text     string
	Plain    string    // replaces Text in CSV, if set
	Values   []float64 // unrounded
	Verbatim bool      // target names in Text are not replaced with short labels
	Bar      float64   // from 0 to 1, drawn beside the text in a terminal
	// These apply to the first cell of a row. IsRest marks a row that sums up the rows not shown, and stays last when sorting.
	// OnlyInCSV shows the row only in CSV, and NotInCSV shows it everywhere else.
	IsRest, OnlyInCSV, NotInCSV bool
}

var (
	NotMeasured = Cell{Text: "not measured"}
	Blank       = Cell{}
)

// LongestName is the most characters shown of a name that a server chose.
const LongestName = 128

func Text(text string) Cell { return Cell{Text: text} }

// ClippedName returns a cell for a name that a server chose, such as a tool's, truncated if it is very long.
func ClippedName(name string) Cell { return Text(show.Clip(name, LongestName)) }

// Rest returns the first cell of a row that sums up the rows not shown.
func Rest(text string) Cell { return Cell{Text: text, IsRest: true} }

func Number(text string, values ...float64) Cell { return Cell{Text: text, Values: values} }

func Count(n int) Cell { return Number(show.Count(n), float64(n)) }

// CountIfAny returns a blank cell for zero, so that Prune drops a column of zeros.
func CountIfAny(n int) Cell {
	if n > 0 {
		return Count(n)
	}
	return Blank
}

func MS(value float64) Cell { return Number(show.MS(value), value) }

func Size[N int | int64 | float64](bytes N) Cell { return Number(show.Bytes(bytes), float64(bytes)) }

// Share returns part as a percentage of whole, or a blank cell if whole is zero.
func Share(part, whole int) Cell {
	if whole == 0 {
		return Blank
	}
	return Number(show.Percent(float64(part)/float64(whole)), 100*float64(part)/float64(whole))
}

func (c Cell) holdsSomething() bool { return c.Text != "" && c.Text != NotMeasured.Text }

// Of makes a cell from an optional part of the record. If the part is nil, the cell says "not measured".
func Of[T any](part *T, make func(*T) Cell) Cell {
	if part == nil {
		return NotMeasured
	}
	return make(part)
}

// Add appends a row, padding it with blank cells.
func (t *Table) Add(cells ...Cell) {
	t.Rows = append(t.Rows, append(cells, make([]Cell, len(t.Columns)-len(cells))...))
}

// Note adds a note, unless the table already has it.
func (t *Table) Note(text string) {
	if !slices.Contains(t.Notes, text) {
		t.Notes = append(t.Notes, text)
	}
}

// Footnotes returns the notes and caveats that must accompany the table when it is exported by itself.
func (t *Table) Footnotes() []string {
	notes := slices.Clone(t.Notes)
	for _, caveat := range t.Caveats {
		if !slices.Contains(t.Notes, caveat) {
			notes = append(notes, caveat)
		}
	}
	return notes
}

// Prune drops the columns that are empty in every row. It keeps the first column, which names the rows.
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

// Shown returns the table without its CSV-only rows and columns.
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
		if row[0].OnlyInCSV {
			view.Rows = slices.Delete(view.Rows, r, r+1)
		}
	}
	view.WithHidden = t
	return &view
}

// Grid returns the headings and the rows as text, with each cell passed through escape.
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

// NotSignificant is shown in place of an estimate whose confidence interval includes zero.
const NotSignificant = "no significant difference"

// Sentences returns the table's headlines, recaps and findings.
func (t *Table) Sentences() []string { return slices.Concat(t.Headlines, t.Recaps, t.Findings) }
