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
	drawn := page.NewChart(t.ID, r.figure(t, false))
	if drawn.Flame != nil {
		drawn.Flame.HasRemedies = slices.Contains(r.chosen(false), r.table("remedies"))
	}
	return drawn
}

// WriteHTML writes the page.
func (r *Report) WriteHTML(w io.Writer) error {
	p := page.Page{
		Heading: cmp.Or(r.Shown.Verdict.Headline, r.front().heading), Scope: method.Scope(r.Run),
		Reasons: method.Opening(r.Run),
		Method:  method.Passages(r.Run), Commands: method.Commands(r.Run),
	}
	if r.Options.Title != nil {
		p.Heading = *r.Options.Title
	}
	var main *table.Table
	if len(r.Options.Tables) == 0 {
		p.Findings, main = r.summary()
		p.Chart = r.htmlChart(main)
	}
	first := r.front().tables
	place := func(t *table.Table) int { return slices.Index(append(slices.Clone(first), t.ID), t.ID) }
	tables := r.chosen(false)
	slices.SortStableFunc(tables, func(a, b *table.Table) int { return place(a) - place(b) })
	for _, t := range tables {
		h := page.NewTable(t)
		if t != main {
			h.Chart = r.htmlChart(t)
		}
		if sectionOf(t.ID).InMethod {
			p.MethodTables = append(p.MethodTables, h)
			continue
		}
		title, leads := t.Topic, slices.Contains(first, t.ID)
		if leads {
			title = section.AtAGlance
		}
		topic := p.Topic(title)
		h.Open = len(r.Options.Tables) > 0 || leads || !t.Detail && sectionOf(t.ID).Spare == 0 || len(topic.Tables) == 0 && t.ID != "why"
		topic.Tables = append(topic.Tables, h)
	}
	if trees := tokenTrees(r.Run); len(trees) > 0 && len(r.Options.Tables) == 0 {
		p.Topic(section.Tools.Heading).Trees = trees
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
