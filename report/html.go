package report

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"slices"
	"strconv"
	"sync"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/chart"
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

type htmlPage struct {
	Heading, Scope              string
	Reasons, Findings, Commands []string
	Chart                       *htmlChart
	Topics                      []*htmlTopic
	Method                      []passage
	MethodTables                []*htmlTable
	Style                       template.CSS
	// Script is the only one that the page's policy lets run.
	Script     template.JS
	ScriptHash string
}

type htmlTopic struct {
	ID, Title string
	Tables    []*htmlTable
	Trees     []record.Path
}

type htmlCell struct {
	Text, Value   string
	Numeric, Long bool
}

type htmlSnippet struct {
	Lead  string
	Lines []string
}

type htmlTable struct {
	ID, Title, Markdown string
	Open                bool
	Heading             []htmlCell
	Rows                [][]htmlCell
	Findings, Notes     []string
	Snippets            []htmlSnippet
	Chart               *htmlChart
}

// htmlChart is drawn for wide and narrow screens, each light and dark. As an image, no text in it can act on the page.
type htmlChart struct {
	ID, Alt                      string
	Wide                         template.URL
	WideDark, Narrow, NarrowDark template.Srcset
}

func (r *Report) htmlChart(t *table) *htmlChart {
	const narrow = 276 // 368 px, which a 400 px screen has between its margins
	if t == nil || t.chart == nil {
		return nil
	}
	figure := r.figure(t, false)
	drawn := func(width float64, theme string) template.Srcset {
		var svg bytes.Buffer
		_ = chart.Write(&svg, figure, chart.Style{Width: width, Theme: theme}, "svg") // a buffer takes all
		return template.Srcset("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(svg.Bytes()))
	}
	return &htmlChart{t.id, show.Inert(figure.Title), template.URL(drawn(0, "light")),
		drawn(0, "dark"), drawn(narrow, "light"), drawn(narrow, "dark")}
}

func (t *table) html() *htmlTable {
	const longText = 40
	h := &htmlTable{ID: t.id, Title: t.title, Markdown: t.markdownAlone(), Findings: t.sentences(), Notes: t.notes}
	for _, c := range t.columns {
		h.Heading = append(h.Heading, htmlCell{Text: c.title, Numeric: c.numeric()})
	}
	for _, row := range t.rows {
		var cells []htmlCell
		for i, c := range row {
			cell := htmlCell{Text: c.text, Numeric: t.columns[i].numeric(), Long: len(c.text) > longText}
			if len(c.values) > 0 {
				cell.Value = strconv.FormatFloat(c.values[0], 'g', 9, 64)
			}
			cells = append(cells, cell)
		}
		h.Rows = append(h.Rows, cells)
	}
	for _, s := range t.snippets {
		h.Snippets = append(h.Snippets, htmlSnippet{s.lead, s.lines})
	}
	return h
}

// WriteHTML writes one page that loads nothing, and reads as well without its script.
func (r *Report) WriteHTML(w io.Writer) error {
	hash := sha256.Sum256([]byte(pageScript))
	page := htmlPage{
		Heading: cmp.Or(r.run.Verdict.Headline, "What these MCP servers cost"), Scope: r.scope(), Reasons: r.opening(),
		Method: r.method(), Commands: r.commands(),
		Style: template.CSS(pageStyle), Script: template.JS(pageScript), ScriptHash: base64.StdEncoding.EncodeToString(hash[:]),
	}
	if len(r.run.Targets) < 2 && r.run.Verdict.Headline == "" {
		page.Heading = "mcpfine report"
	}
	if r.Title != nil {
		page.Heading = *r.Title
	}
	var main *table
	if len(r.Tables) == 0 {
		page.Findings, main = r.summary()
		page.Chart = r.htmlChart(main)
	}
	for _, t := range r.chosen(false) {
		h := t.html()
		if t != main {
			h.Chart = r.htmlChart(t)
		}
		if slices.Contains(methodTables, t.id) {
			page.MethodTables = append(page.MethodTables, h)
			continue
		}
		topic := page.topic(t.topic)
		h.Open = len(r.Tables) > 0 || !t.detail && (len(topic.Tables) == 0 || r.view.answer != nil)
		topic.Tables = append(topic.Tables, h)
	}
	if trees := r.tokenTrees(); len(trees) > 0 && len(r.Tables) == 0 {
		page.topic(topics["tools"]).Trees = trees
	}
	return pageTemplate().Execute(w, page)
}

func (p *htmlPage) topic(title string) *htmlTopic {
	if i := slices.IndexFunc(p.Topics, func(t *htmlTopic) bool { return t.Title == title }); i >= 0 {
		return p.Topics[i]
	}
	p.Topics = append(p.Topics, &htmlTopic{ID: "on-" + fileStem(title), Title: title})
	return p.Topics[len(p.Topics)-1]
}

// tokenTrees has a tree for each server, from its tools down to their paths.
func (r *Report) tokenTrees() (trees []record.Path) {
	const toolsShown = 100
	for _, s := range r.catalogues() {
		var tools []record.Path
		for _, item := range heaviestItems(s.Tools) {
			tools = append(tools, record.Path{Key: show.Clip(item.Name, longestName), Tokens: item.Tokens, Parts: item.Paths})
		}
		trees = append(trees, record.Path{Key: r.shorten(s.label), Tokens: s.Tools.Tokens, Parts: record.Fold(tools, toolsShown)})
	}
	return trees
}
