package toollist

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
	"github.com/mcpfine/mcpfine/tokens/advice"
)

func where(saving record.Saving) string {
	if len(saving.Places) == 0 || len(saving.Places[0].Paths) == 0 {
		return ""
	}
	place := show.Clip(strings.TrimSpace(saving.Places[0].Tool+" "+saving.Places[0].Paths[0]), 100)
	if saving.Count > 1 {
		place += fmt.Sprintf(" and %s more", show.Count(saving.Count-1))
	}
	return place
}

func savings(r *section.Run, title string, safe bool) *table.Table {
	servers := r.Catalogues()
	t := &table.Table{Title: title, Detail: tokensAreAside(r) || len(servers) > section.ManyServers, Columns: []table.Column{
		table.Label("cause"),
		table.Label("server").AsHeadings(),
		table.Figure("passed on", "model_tokens"),
		table.Figure("all keys", "tokens"),
		table.Label("where"),
		table.Label("what to change").UnderItsRow(),
	}}
	for _, s := range servers {
		chosen := slices.DeleteFunc(slices.Clone(s.Tools.Savings), func(saving record.Saving) bool { return saving.Safe != safe })
		for _, saving := range chosen {
			t.Add(table.Text(saving.Cause), section.ServerCell(servers, s), section.OptionalCount(saving.ModelTokens),
				table.Count(saving.Tokens),
				table.Text(where(saving)), table.Text(saving.Advice))
		}
		if safe {
			offerEdit(r, t, s)
		}
	}
	return t
}

// offerEdit tells of a patch. One snippet stands in where none could be placed, and in the detail.
func offerEdit(r *section.Run, t *table.Table, s section.Server) {
	worthwhile := advice.WorthAnEdit(s.Tools.Savings)
	code := advice.Snippet(s.Tools.SDK, s.Tools.ServerClass, worthwhile...)
	switch patch := s.Patch; {
	case patch != nil && patch.SavesModelTokens > 0:
		t.Headlines = append(t.Headlines, fmt.Sprintf("In a copy, an edit of %s saved %s, of which hosts pass on %s. %s",
			strings.Join(patch.Files, ", "), show.Plural(patch.SavesTokens, "token"), show.Count(patch.SavesModelTokens), patch.Unchecked))
	case code != "" && (patch != nil || !r.Brief):
		t.Snippets = append(t.Snippets,
			table.Snippet{Lead: "This spares the model those tokens of " + s.Label + ":", Lines: strings.Split(code, "\n")})
	case code != "":
		t.Note("tokens --patch FILE writes the edit that makes these changes.")
	}
}

func safeSavings(r *section.Run) *table.Table {
	t := savings(r, "Safe to remove", true)
	if len(t.Rows) == 0 {
		return t
	}
	s := slices.MaxFunc(r.Catalogues(), func(a, b section.Server) int { return a.Tools.RemovableTokens - b.Tools.RemovableTokens })
	t.Findings = []string{removableInASentence(s)}
	removableChart(t, r.Catalogues())
	t.Note("tokens --slim FILE writes the catalogue without them, and --table places lists the paths.")
	return t
}

// removableInASentence leads with what reaches a model, which is often much less than the catalogue would lose.
func removableInASentence(s section.Server) string {
	tools := s.Tools
	ofAll := fmt.Sprintf("%s of the %s tokens of %s (%s) can be removed safely.",
		show.Count(tools.RemovableTokens), show.Count(tools.Tokens), s.Label, table.Share(tools.RemovableTokens, tools.Tokens).Text)
	if tools.RemovableModelTokens == nil {
		return ofAll
	}
	spared := fmt.Sprintf("Hosts would pass on %s fewer of %s (%s)", show.Count(*tools.RemovableModelTokens),
		show.Plural(tools.ModelTokens, "token"), table.Share(*tools.RemovableModelTokens, tools.ModelTokens).Text)
	for _, given := range tools.Rendered {
		if given.Tokens != nil && given.RemovableTokens != nil {
			spared += fmt.Sprintf("; %s would be spared %s of %s", shortModel(given.Model), show.Count(*given.RemovableTokens),
				show.Count(*given.Tokens))
		}
	}
	return spared + ". Counting all keys, " + ofAll
}

func descriptions(r *section.Run) *table.Table {
	servers := r.Catalogues()
	t := &table.Table{Title: "Heaviest descriptions, and where they are written", Detail: len(servers) > section.ManyServers,
		Columns: []table.Column{
			table.Label("tool"), table.Label("server").AsHeadings(), table.Label("path"), table.Figure("tokens", "tokens"),
			table.Label("source"),
		}}
	for _, s := range servers {
		for _, d := range s.Tools.Descriptions[:min(r.Top, len(s.Tools.Descriptions))] {
			path := table.Cell{Text: strings.TrimPrefix(d.Path, "inputSchema.properties."), Plain: d.Path}
			t.Add(table.ClippedName(d.Tool), section.ServerCell(servers, s), path, table.Count(d.Tokens), table.Text(d.Source))
		}
	}
	return t
}

func choices(r *section.Run) *table.Table {
	return savings(r, "The author's call (each counted by itself, after the safe changes)", false)
}

func places(r *section.Run) *table.Table {
	servers := r.Catalogues()
	t := &table.Table{Title: "Where each saving is", Detail: true, Columns: []table.Column{
		table.Label("cause"),
		table.Label("server"),
		table.Label("tool"),
		table.Figure("tokens", "tokens"),
		table.Label("paths"),
	}}
	for _, s := range servers {
		for _, saving := range s.Tools.Savings {
			for _, place := range saving.Places[:min(r.Top, len(saving.Places))] {
				paths := show.Clip(strings.Join(place.Paths, ", "), 400)
				t.Add(table.Text(saving.Cause), section.ServerCell(servers, s), table.ClippedName(place.Tool), table.Count(place.Tokens),
					table.Text(paths))
			}
		}
	}
	return t
}

func resultSavings(r *section.Run) *table.Table {
	t := &table.Table{Title: "Removable from results and resources", Detail: r.ManyReplied(), Columns: []table.Column{
		table.Label("reply"), table.Label("server").AsHeadings(), table.Label("cause"), table.Figure("tokens", "tokens"),
		table.Figure("share", "percent"),
		table.Label("where"), table.Label("what to change").UnderItsRow(),
	}}
	for _, p := range r.Replies(func(p *record.Payload) bool { return p.Body != nil }) {
		for _, saving := range p.Savings {
			t.Add(table.ClippedName(p.Name), table.Text(p.Server), table.Text(saving.Cause),
				table.Count(saving.Tokens), table.Share(saving.Tokens, p.Body.Tokens), table.Text(where(saving)),
				table.Text(saving.Advice))
			code := table.Snippet{Lead: "Against " + saving.Cause + ", in the handler:", Lines: strings.Split(saving.Snippet, "\n")}
			if saving.Snippet != "" &&
				!slices.ContainsFunc(t.Snippets, func(s table.Snippet) bool { return slices.Equal(s.Lines, code.Lines) }) {
				t.Snippets = append(t.Snippets, code)
			}
		}
	}
	return t
}

// paths unfolds the tools that were asked for, or else each server's heaviest.
func paths(r *section.Run) *table.Table {
	servers := r.Catalogues()
	asked := len(r.Tools) > 0 || r.Depth > 0
	t := &table.Table{
		Title:      "Tokens by path",
		KeepsOrder: true,
		Detail:     !asked,
		Columns: []table.Column{table.Label("path"), table.Label("server"), table.Figure("tokens", "tokens"),
			table.Figure("of the tool", "percent_of_tool")},
		Notes: []string{"The parts below each path sum to it; " + record.OwnKey + " is the path's own name."},
	}
	for _, s := range servers {
		var unfold func(path record.Path, full string, depth, whole int)
		unfold = func(path record.Path, full string, depth, whole int) {
			indented := strings.Repeat("· ", depth) + show.Clip(path.Key, table.LongestName)
			t.Add(table.Cell{Text: indented, Plain: full}, section.ServerCell(servers, s), table.Count(path.Tokens),
				table.Share(path.Tokens, whole))
			if depth < cmp.Or(r.Depth, defaultDepth) {
				for _, part := range record.Fold(path.Parts, r.Top) {
					unfold(part, full+"."+part.Key, depth+1, whole)
				}
			}
		}
		for rank, item := range section.HeaviestItems(s.Tools) {
			if unfolds(r, item.Name, rank) {
				unfold(record.Path{Key: item.Name, Tokens: item.Tokens, Parts: item.Paths}, item.Name, 0, item.Tokens)
			}
		}
	}
	return t
}

const defaultDepth = 3

// unfolds says whether a tool is shown by path. Its rank is 0 if it is its server's heaviest.
func unfolds(r *section.Run, tool string, rank int) bool {
	switch {
	case len(r.Tools) > 0:
		return slices.Contains(r.Tools, tool)
	case r.Depth > 0:
		return rank == 0 || rank < r.Top
	default:
		return rank == 0
	}
}

func contextCost(r *section.Run) *table.Table {
	window, price := r.Shown.Context, r.Shown.Price
	if window == 0 && price == 0 {
		return nil
	}
	t := &table.Table{Title: "What the tools take from each request", Columns: []table.Column{
		table.Label("server"),
		table.Label("counting"),
		table.Figure("tokens", "tokens"),
		table.Figure("of "+show.Count(window), "percent_of_context"),
		table.Figure("for 1,000 requests", "cost_of_1000_requests"),
	}}
	if price > 0 {
		t.Note(fmt.Sprintf("The cost is at %s for a million input tokens, without caching. "+
			"Providers render tools in their own way, so it is an estimate.", r.Money(fmt.Sprint(price))))
	}
	addRow := func(name string, counting table.Cell, tokens int) {
		t.Add(table.Text(name), counting, table.Count(tokens), table.Share(tokens, window), r.CostOfAThousand(tokens))
	}
	addRows := func(name string, tools *record.Tools) {
		addRow(name, table.Text("all keys"), tools.Tokens)
		addRow(name, table.Text("passed on"), tools.ModelTokens)
		addRow(name, table.Text("loads first"), tools.DeferredTokens)
	}
	var total record.Tools
	for _, s := range r.Catalogues() {
		addRows(s.Label, s.Tools)
		if rule := s.Tools.ByRule; rule != nil {
			addRow(s.Label, table.Text(rule.Host), rule.Tokens)
		}
		for _, rendering := range s.Tools.Rendered {
			if rendering.Tokens != nil {
				addRow(s.Label, table.Text(rendering.Model), *rendering.Tokens)
			}
		}
		total.Tokens += s.Tools.Tokens
		total.ModelTokens += s.Tools.ModelTokens
		total.DeferredTokens += s.Tools.DeferredTokens
	}
	if r.Shown.Config != "" {
		addRows("total", &total)
	}
	return t
}
