package report

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"sync"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/report/chart"
	"github.com/mcpfine/mcpfine/internal/show"
)

//go:embed page.html
var pageSource string

var pageTemplate = sync.OnceValue(func() *template.Template {
	funcs := template.FuncMap{"inert": show.Inert, "count": show.Count[int]}
	return template.Must(template.New("page").Funcs(funcs).Parse(pageSource))
})

type htmlPage struct {
	Heading                    string
	Findings, Method, Commands []string
	Tables, Details            []*htmlTable
	Versions                   *htmlTable
	Trees                      []record.Path
}

type htmlCell struct {
	Text          string
	Numeric, Long bool
}

type htmlSnippet struct {
	Lead  string
	Lines []string
}

type htmlTable struct {
	ID, Title string
	Heading   []htmlCell
	Rows      [][]htmlCell
	Notes     []string
	Snippets  []htmlSnippet
	Chart     template.URL
}

func (t *table) html() (*htmlTable, error) {
	const longText = 40
	h := &htmlTable{ID: t.id, Title: show.Inert(t.title)}
	for _, texts := range t.grid(show.Inert) {
		var row []htmlCell
		for i, text := range texts {
			row = append(row, htmlCell{Text: text, Numeric: t.columns[i].numeric(), Long: len(text) > longText})
		}
		h.Rows = append(h.Rows, row)
	}
	h.Heading, h.Rows = h.Rows[0], h.Rows[1:]
	for _, note := range t.notes {
		h.Notes = append(h.Notes, show.Inert(note))
	}
	for _, s := range t.snippets {
		h.Snippets = append(h.Snippets, htmlSnippet{s.lead, s.lines})
	}
	if t.chart == nil {
		return h, nil
	}
	var svg bytes.Buffer
	err := chart.Write(&svg, t.chart, "svg")
	h.Chart = template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(svg.Bytes()))
	return h, err
}

// WriteHTML writes one page that has no script and loads nothing.
func (r *Report) WriteHTML(w io.Writer) error {
	page := htmlPage{
		Heading:  cmp.Or(r.run.Verdict.Headline, "mcpfine report"),
		Findings: r.findings(),
		Method:   r.method(),
		Commands: r.commands(),
		Trees:    r.tokenTrees(),
	}
	for _, t := range r.chosen(false) {
		h, err := t.html()
		switch {
		case err != nil:
			return err
		case t.id == "versions":
			page.Versions = h
		case t.detail && t.chart == nil && t.id != "warnings":
			page.Details = append(page.Details, h)
		default:
			page.Tables = append(page.Tables, h)
		}
	}
	return pageTemplate().Execute(w, page)
}

// tokenTrees has a tree for each server, from its tools down to their paths.
func (r *Report) tokenTrees() (trees []record.Path) {
	const toolsShown = 100
	for _, s := range r.catalogues() {
		var tools []record.Path
		for _, item := range heaviestItems(s.Tools) {
			tools = append(tools, record.Path{Key: show.Clip(item.Name, longestName), Tokens: item.Tokens, Parts: item.Paths})
		}
		trees = append(trees, record.Path{Key: s.label, Tokens: s.Tools.Tokens, Parts: record.Fold(tools, toolsShown)})
	}
	return trees
}
