// Package page renders a report as a single, self-contained HTML file.
package page

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/chart"
	"github.com/mcpfine/mcpfine/report/format"
	"github.com/mcpfine/mcpfine/report/method"
	"github.com/mcpfine/mcpfine/report/table"
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
)

var pageTemplate = sync.OnceValue(func() *template.Template {
	funcs := template.FuncMap{"inert": show.Inert, "count": show.Count[int]}
	return template.Must(template.New("page").Funcs(funcs).Parse(pageSource))
})

// Page is the data for the template in page.html.
type Page struct {
	Heading, Scope              string
	Reasons, Findings, Commands []string
	// FindingsFirst puts the findings above the reasons, for a page that is not headed by its verdict.
	FindingsFirst bool
	Chart         *Chart
	Topics        []*Topic
	Method        []method.Passage
	MethodTables  []*Table
	Style         template.CSS
	// Script is the only script that the page's Content Security Policy allows.
	Script     template.JS
	ScriptHash string
}

// Topic is a section of the page, with an entry in the contents bar.
type Topic struct {
	ID, Title string
	Tables    []*Table
	Trees     []record.Path
}

// Cell is a table cell or a column heading.
type Cell struct {
	// Value is the unrounded number that the cell is sorted by.
	Text, Value string
	// Class lists the cell's CSS classes.
	Class string
	// Command, if set, is shown below the text, with a button to copy it.
	Command string
}

// Row is a table row. A row with IsRest sums up other rows, and stays last when the table is sorted.
type Row struct {
	Cells  []Cell
	IsRest bool
}

// Snippet is a block of code or commands, with the sentence that introduces it.
type Snippet struct {
	Lead  string
	Lines []string
}

// Table is a collapsible table with its findings, chart and notes. Markdown is what "Copy as Markdown" copies.
type Table struct {
	ID, Title, Markdown string
	Open, KeepsOrder    bool
	// Wide is true if the table has too many columns to be printed in one piece.
	Wide            bool
	Heading         []Cell
	Rows            []Row
	Findings, Notes []string
	Snippets        []Snippet
	Chart           *Chart
}

// Chart is a chart drawn four times: for wide and narrow screens, in light and dark themes.
// It is embedded as an image, so text from a server cannot affect the page.
type Chart struct {
	ID, Alt                      string
	Wide                         template.URL
	WideDark, Narrow, NarrowDark template.Srcset
	// Flame, if set, is shown instead of the images.
	Flame *Flame
}

// NewChart draws a figure for the page.
func NewChart(id string, figure chart.Figure) *Chart {
	if flame, isFlame := figure.Chart.(*chart.Flame); isFlame {
		return &Chart{ID: id, Flame: newFlame(flame, figure)}
	}
	const narrow = 276 // in points: the 368 px between the margins of a 400 px screen
	drawn := func(width float64, theme string) template.Srcset {
		var svg bytes.Buffer
		_ = chart.Write(&svg, figure, chart.Style{Width: width, Theme: theme}, "svg") // writing to a buffer cannot fail
		return template.Srcset("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(svg.Bytes()))
	}
	return &Chart{id, show.Inert(figure.Title), template.URL(drawn(0, "light")),
		drawn(0, "dark"), drawn(narrow, "light"), drawn(narrow, "dark"), nil}
}

// NewTable converts a table for the page. A column of commands is merged into the column before it, so that a long command
// appears below the text that explains it.
func NewTable(t *table.Table) *Table {
	const maxPrintedColumns, maxPrintedTextColumns = 10, 7
	h := &Table{ID: t.ID, Title: t.Title, Findings: t.Sentences(), Notes: t.Notes, KeepsOrder: t.KeepsOrder || len(t.Rows) < 2}
	h.Markdown = "**" + format.MarkdownText(t.Title) + "**\n\n" + format.Markdown(t)
	isMerged := func(column int) bool { return column > 0 && t.Columns[column].Unbroken }
	textColumns := 0
	for i, column := range t.Columns {
		switch {
		case isMerged(i):
		case column.Numeric():
			h.Heading = append(h.Heading, Cell{Text: column.Title, Class: "n"})
		default:
			h.Heading = append(h.Heading, Cell{Text: column.Title})
			textColumns++
		}
	}
	h.Wide = len(h.Heading) > maxPrintedColumns || textColumns > maxPrintedTextColumns
	for _, row := range t.Rows {
		var cells []Cell
		for i, cell := range row {
			if isMerged(i) {
				cells[len(cells)-1].Command = cell.Text
			} else {
				cells = append(cells, newCell(cell, t.Columns[i], i == 0))
			}
		}
		h.Rows = append(h.Rows, Row{cells, row[0].IsRest})
	}
	for _, s := range t.Snippets {
		h.Snippets = append(h.Snippets, Snippet{s.Lead, s.Lines})
	}
	return h
}

func newCell(c table.Cell, column table.Column, namesRow bool) Cell {
	const longText = 40
	if c.Verbatim && column.Beneath { // a command
		return Cell{Command: c.Text, Class: "long"}
	}
	var classes []string
	if column.Numeric() {
		classes = append(classes, "n")
	} else if len(c.Text) > longText {
		classes = append(classes, "long")
	}
	if status := statusClass(c, column); status != "" && !namesRow {
		classes = append(classes, status)
	}
	cell := Cell{Text: c.Text, Class: strings.Join(classes, " ")}
	if len(c.Values) > 0 {
		cell.Value = strconv.FormatFloat(c.Values[0], 'g', 9, 64)
	}
	return cell
}

// These match a cell that is a status word, possibly with a qualifier, as in "failed (MUST)". They do not match prose.
var (
	failedStatus = lazy.Regexp(`^(?i:fail|failed|wrong|found|regression|exceeded)($|[:,]| \(| at | MUST| SHOULD| INFO)`)
	passedStatus = lazy.Regexp(`^(pass|passed|correct)$`)
)

// statusClass returns the CSS class that highlights a status or a count of failures, or "" for any other cell.
func statusClass(c table.Cell, column table.Column) string {
	countsFailures := column.Numeric() && strings.HasPrefix(column.Keys[0], "failed")
	switch {
	case failedStatus().MatchString(c.Text), countsFailures && len(c.Values) > 0 && c.Values[0] > 0:
		return "failed"
	case passedStatus().MatchString(c.Text):
		return "passed"
	case c.Text == "not tested", c.Text == table.NotMeasured.Text, c.Plain == record.Skip, c.Text == record.Skip:
		return "untested"
	}
	return ""
}

// Write writes the page. The page loads no other resources, and all of its content is readable without JavaScript.
func (p *Page) Write(w io.Writer) error {
	hash := sha256.Sum256([]byte(pageScript))
	p.Style, p.Script, p.ScriptHash = template.CSS(pageStyle), template.JS(pageScript), base64.StdEncoding.EncodeToString(hash[:])
	return pageTemplate().Execute(w, p)
}

// Topic returns the section of the page with the given title, adding the section if necessary.
func (p *Page) Topic(title string) *Topic {
	if i := slices.IndexFunc(p.Topics, func(t *Topic) bool { return t.Title == title }); i >= 0 {
		return p.Topics[i]
	}
	p.Topics = append(p.Topics, &Topic{ID: "on-" + strings.ReplaceAll(strings.ToLower(title), " ", "-"), Title: title})
	return p.Topics[len(p.Topics)-1]
}
