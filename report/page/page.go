// Package page is the report as one HTML file.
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

type Page struct {
	Heading, Scope              string
	Reasons, Findings, Commands []string
	Chart                       *Chart
	Topics                      []*Topic
	Method                      []method.Passage
	MethodTables                []*Table
	Style                       template.CSS
	// Script is the only one that the page's policy lets run.
	Script     template.JS
	ScriptHash string
}

type Topic struct {
	ID, Title string
	Tables    []*Table
	Trees     []record.Path
}

type Cell struct {
	Text, Value   string
	Numeric, Long bool
}

// Row stays last in any order if it sums others.
type Row struct {
	Cells  []Cell
	IsRest bool
}

type Snippet struct {
	Lead  string
	Lines []string
}

type Table struct {
	ID, Title, Markdown string
	Open, KeepsOrder    bool
	Heading             []Cell
	Rows                []Row
	Findings, Notes     []string
	Snippets            []Snippet
	Chart               *Chart
}

// Chart is drawn for wide and narrow screens, each light and dark. As an image, no text in it can act on the page.
type Chart struct {
	ID, Alt                      string
	Wide                         template.URL
	WideDark, Narrow, NarrowDark template.Srcset
	// Flame, if set, is shown in place of the images.
	Flame *Flame
}

// NewChart draws a figure for the page.
func NewChart(id string, figure chart.Figure) *Chart {
	if flame, isOne := figure.Chart.(*chart.Flame); isOne {
		return &Chart{ID: id, Flame: newFlame(flame, figure)}
	}
	const narrow = 276 // 368 px, which a 400 px screen has between its margins
	drawn := func(width float64, theme string) template.Srcset {
		var svg bytes.Buffer
		_ = chart.Write(&svg, figure, chart.Style{Width: width, Theme: theme}, "svg") // a buffer takes all
		return template.Srcset("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(svg.Bytes()))
	}
	return &Chart{id, show.Inert(figure.Title), template.URL(drawn(0, "light")),
		drawn(0, "dark"), drawn(narrow, "light"), drawn(narrow, "dark"), nil}
}

func NewTable(t *table.Table) *Table {
	const longText = 40
	h := &Table{ID: t.ID, Title: t.Title, Findings: t.Sentences(), Notes: t.Notes, KeepsOrder: t.KeepsOrder || len(t.Rows) < 2}
	h.Markdown = "**" + format.MarkdownText(t.Title) + "**\n\n" + format.Markdown(t)
	for _, c := range t.Columns {
		h.Heading = append(h.Heading, Cell{Text: c.Title, Numeric: c.Numeric()})
	}
	for _, row := range t.Rows {
		var cells []Cell
		for i, c := range row {
			cell := Cell{Text: c.Text, Numeric: t.Columns[i].Numeric(), Long: len(c.Text) > longText}
			if len(c.Values) > 0 {
				cell.Value = strconv.FormatFloat(c.Values[0], 'g', 9, 64)
			}
			cells = append(cells, cell)
		}
		h.Rows = append(h.Rows, Row{cells, row[0].IsRest})
	}
	for _, s := range t.Snippets {
		h.Snippets = append(h.Snippets, Snippet{s.Lead, s.Lines})
	}
	return h
}

// Write writes one file that loads nothing, and reads as well without its script.
func (p *Page) Write(w io.Writer) error {
	hash := sha256.Sum256([]byte(pageScript))
	p.Style, p.Script, p.ScriptHash = template.CSS(pageStyle), template.JS(pageScript), base64.StdEncoding.EncodeToString(hash[:])
	return pageTemplate().Execute(w, p)
}

// Topic finds or adds the part of the page with a title.
func (p *Page) Topic(title string) *Topic {
	if i := slices.IndexFunc(p.Topics, func(t *Topic) bool { return t.Title == title }); i >= 0 {
		return p.Topics[i]
	}
	p.Topics = append(p.Topics, &Topic{ID: "on-" + strings.ReplaceAll(strings.ToLower(title), " ", "-"), Title: title})
	return p.Topics[len(p.Topics)-1]
}
