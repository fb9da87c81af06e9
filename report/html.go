package report

import (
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
	if drawn.Flame == nil {
		return drawn
	}
	drawn.Flame.HasOptimizations = slices.Contains(r.chosen(false), r.table("remedies"))
	if r.table("remedies") == nil && r.Shown.View != record.ViewWhy {
		profiled := r.InRecordedOrder(r.Having(section.IsProfiled))
		drawn.Flame.WhyCommand = slices.MaxFunc(profiled, section.ByMedian).Under("why")
	}
	return drawn
}

// WriteHTML writes the report as a single HTML page.
func (r *Report) WriteHTML(w io.Writer) error {
	front := r.front()
	p := page.Page{
		Heading: front.heading, Scope: method.Scope(r.Run), Reasons: r.openingSentences(), FindingsFirst: r.isPartialSurvey(),
		Method: method.Passages(r.Run), Commands: method.Commands(r.Run),
	}
	if r.leadsWithVerdict() {
		p.Heading = r.Shown.Verdict.Headline
	}
	if r.Options.Title != nil {
		p.Heading = *r.Options.Title
	}
	var main *table.Table
	if len(r.Options.Tables) == 0 {
		p.Findings, main = r.summary()
		p.Chart = r.htmlChart(main)
	}
	position := func(t *table.Table) int {
		if i := slices.Index(front.tables, t.ID); i >= 0 {
			return i
		}
		return len(front.tables)
	}
	tables := r.chosen(false)
	slices.SortStableFunc(tables, func(a, b *table.Table) int { return position(a) - position(b) })
	for _, t := range tables {
		h := page.NewTable(t)
		h.Findings = slices.DeleteFunc(h.Findings, func(sentence string) bool { return slices.Contains(p.Findings, sentence) })
		if t.ID == "review" { // its recap would repeat the figures directly below it
			h.Findings = slices.Concat(t.Headlines, t.Findings)
		}
		if t != main {
			h.Chart = r.htmlChart(t)
		}
		if sectionOf(t.ID).InMethod {
			p.MethodTables = append(p.MethodTables, h)
			continue
		}
		title, leads := t.Topic, slices.Contains(front.tables, t.ID)
		if leads {
			title = section.AtAGlance
		}
		topic := p.Topic(title)
		switch {
		case len(r.Options.Tables) > 0, leads, !t.Detail && sectionOf(t.ID).Spare == 0:
			h.Open = true
		case t.ID == "why": // many flame graphs would fill several screens
			h.Open = t != main && len(r.Having(section.IsProfiled)) == 1
		default:
			h.Open = len(topic.Tables) == 0
		}
		topic.Tables = append(topic.Tables, h)
	}
	if trees := tokenTrees(r.Run); len(trees) > 0 && len(r.Options.Tables) == 0 {
		p.Topic(section.Tools.Heading).Trees = trees
	}
	return p.Write(w)
}

// tokenTrees returns a tree of token counts for each server: its tools, and the JSON paths within each tool.
func tokenTrees(r *section.Run) (trees []record.Path) {
	const toolsShown = 100
	for _, s := range r.ToolLists() {
		var tools []record.Path
		for _, item := range section.LargestItems(s.Tools) {
			tools = append(tools, record.Path{Key: show.Clip(item.Name, table.LongestName), Tokens: item.Tokens, Parts: item.Paths})
		}
		trees = append(trees, record.Path{Key: r.Shorten(s.Label), Tokens: s.Tools.Tokens, Parts: record.Fold(tools, toolsShown)})
	}
	return trees
}
