package report

import (
	"cmp"
	_ "embed"
	"io"
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/method"
	"github.com/mcpfine/mcpfine/report/page"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

func (r *Report) htmlChart(t *table.Table) *page.Chart {
	if t == nil || t.Chart == nil {
		return nil
	}
	return page.NewChart(t.ID, r.figure(t, false))
}

// WriteHTML writes the page.
func (r *Report) WriteHTML(w io.Writer) error {
	p := page.Page{
		Heading: cmp.Or(r.Shown.Verdict.Headline, "What these MCP servers cost"), Scope: method.Scope(r.Run),
		Reasons: method.Opening(r.Run),
		Method:  method.Passages(r.Run), Commands: method.Commands(r.Run),
	}
	if len(r.Shown.Targets) < 2 && r.Shown.Verdict.Headline == "" {
		p.Heading = "mcpfine report"
	}
	if r.Options.Title != nil {
		p.Heading = *r.Options.Title
	}
	var main *table.Table
	if len(r.Options.Tables) == 0 {
		p.Findings, main = r.summary()
		p.Chart = r.htmlChart(main)
	}
	for _, t := range r.chosen(false) {
		h := page.NewTable(t)
		if t != main {
			h.Chart = r.htmlChart(t)
		}
		if slices.Contains(methodTables, t.ID) {
			p.MethodTables = append(p.MethodTables, h)
			continue
		}
		topic := p.Topic(t.Topic)
		h.Open = len(r.Options.Tables) > 0 || !t.Detail && (len(topic.Tables) == 0 || r.view.answer != nil)
		topic.Tables = append(topic.Tables, h)
	}
	if trees := tokenTrees(r.Run); len(trees) > 0 && len(r.Options.Tables) == 0 {
		p.Topic(topics["tools"]).Trees = trees
	}
	return p.Write(w)
}

// tokenTrees has a tree for each server, from its tools down to their paths.
func tokenTrees(r *section.Run) (trees []record.Path) {
	const toolsShown = 100
	for _, s := range r.Catalogues() {
		var tools []record.Path
		for _, item := range section.HeaviestItems(s.Tools) {
			tools = append(tools, record.Path{Key: show.Clip(item.Name, table.LongestName), Tokens: item.Tokens, Parts: item.Paths})
		}
		trees = append(trees, record.Path{Key: r.Shorten(s.Label), Tokens: s.Tools.Tokens, Parts: record.Fold(tools, toolsShown)})
	}
	return trees
}
