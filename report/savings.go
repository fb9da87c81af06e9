package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/tokens/advice"
)

func where(saving record.Saving) string {
	if len(saving.Places) == 0 || len(saving.Places[0].Paths) == 0 {
		return ""
	}
	place := show.Clip(saving.Places[0].Tool+" "+saving.Places[0].Paths[0], 100)
	if saving.Count > 1 {
		place += fmt.Sprintf(" and %s more", show.Count(saving.Count-1))
	}
	return place
}

func (r *Report) savings(title string, safe bool) *table {
	servers := r.catalogues()
	t := &table{title: title, detail: r.tokensAreAside() || len(servers) > manyServers, columns: []column{
		label("cause"),
		label("server").asHeadings(),
		figure("passed on", "model_tokens"),
		figure("all keys", "tokens"),
		label("where"),
		label("what to change").underItsRow(),
	}}
	for _, s := range servers {
		chosen := slices.DeleteFunc(slices.Clone(s.Tools.Savings), func(saving record.Saving) bool { return saving.Safe != safe })
		for _, saving := range chosen {
			t.add(text(saving.Cause), serverCell(servers, s), optionalCount(saving.ModelTokens), count(saving.Tokens),
				text(where(saving)), text(saving.Advice))
		}
		if code := advice.Snippet(s.Tools.SDK, chosen...); code != "" {
			lead := "This makes these changes in " + s.label + ":"
			if !safe {
				lead = "Keep the edits that you want of this, for " + s.label + ":"
			}
			t.snippets = append(t.snippets, snippet{lead, strings.Split(code, "\n")})
		}
	}
	return t
}

func (r *Report) safeSavings() *table {
	t := r.savings("Safe to remove", true)
	if len(t.rows) == 0 {
		return t
	}
	s := slices.MaxFunc(r.catalogues(), func(a, b server) int { return a.Tools.RemovableTokens - b.Tools.RemovableTokens })
	t.findings = []string{removableInASentence(s)}
	removableChart(t, r.catalogues())
	t.notes = []string{"tokens --slim FILE writes the catalogue without them, and --table places lists the paths."}
	return t
}

// removableInASentence leads with what reaches a model, which is often much less than the catalogue would lose.
func removableInASentence(s server) string {
	tools := s.Tools
	ofAll := fmt.Sprintf("%s of the %s tokens of %s (%s) can be removed safely.",
		show.Count(tools.RemovableTokens), show.Count(tools.Tokens), s.label, share(tools.RemovableTokens, tools.Tokens).text)
	if tools.RemovableModelTokens == nil {
		return ofAll
	}
	spared := fmt.Sprintf("Hosts would pass on %s fewer of %s (%s)", show.Count(*tools.RemovableModelTokens),
		show.Plural(tools.ModelTokens, "token"), share(*tools.RemovableModelTokens, tools.ModelTokens).text)
	for _, given := range tools.Rendered {
		if given.Tokens != nil && given.RemovableTokens != nil {
			spared += fmt.Sprintf("; %s would be spared %s of %s", shortModel(given.Model), show.Count(*given.RemovableTokens),
				show.Count(*given.Tokens))
		}
	}
	return spared + ". Counting all keys, " + ofAll
}

func (r *Report) descriptions() *table {
	servers := r.catalogues()
	t := &table{title: "Heaviest descriptions, and where they are written", detail: len(servers) > manyServers, columns: []column{
		label("tool"), label("server").asHeadings(), label("path"), figure("tokens", "tokens"), label("source"),
	}}
	for _, s := range servers {
		for _, d := range s.Tools.Descriptions[:min(r.Top, len(s.Tools.Descriptions))] {
			path := cell{text: strings.TrimPrefix(d.Path, "inputSchema.properties."), plain: d.Path}
			t.add(clippedName(d.Tool), serverCell(servers, s), path, count(d.Tokens), text(d.Source))
		}
	}
	return t
}

func (r *Report) choices() *table {
	return r.savings("The author's call (each counted by itself, after the safe changes)", false)
}

func (r *Report) places() *table {
	servers := r.catalogues()
	t := &table{title: "Where each saving is", detail: true, columns: []column{
		label("cause"),
		label("server"),
		label("tool"),
		figure("tokens", "tokens"),
		label("paths"),
	}}
	for _, s := range servers {
		for _, saving := range s.Tools.Savings {
			for _, place := range saving.Places[:min(r.Top, len(saving.Places))] {
				paths := show.Clip(strings.Join(place.Paths, ", "), 400)
				t.add(text(saving.Cause), serverCell(servers, s), clippedName(place.Tool), count(place.Tokens), text(paths))
			}
		}
	}
	return t
}

func (r *Report) resultSavings() *table {
	t := &table{title: "Removable from results and resources", detail: r.manyReplied(), columns: []column{
		label("reply"), label("server"), label("cause"), figure("tokens", "tokens"), figure("share", "percent"),
		label("what to change").underItsRow(),
	}}
	for _, p := range r.replies(func(p *record.Payload) bool { return p.Body != nil }) {
		for _, saving := range p.Savings {
			t.add(clippedName(p.Name), text(p.server), text(saving.Cause),
				count(saving.Tokens), share(saving.Tokens, p.Body.Tokens), text(saving.Advice))
			code := snippet{"Against " + saving.Cause + ", in the handler:", strings.Split(saving.Snippet, "\n")}
			if saving.Snippet != "" && !slices.ContainsFunc(t.snippets, func(s snippet) bool { return slices.Equal(s.lines, code.lines) }) {
				t.snippets = append(t.snippets, code)
			}
		}
	}
	return t
}

func heaviestItems(tools *record.Tools) []record.Item {
	items := slices.Clone(tools.Items)
	slices.SortStableFunc(items, func(a, b record.Item) int { return b.Tokens - a.Tokens })
	return items
}

// paths unfolds the tools that were asked for, or else each server's heaviest.
func (r *Report) paths() *table {
	servers := r.catalogues()
	asked := len(r.Tools) > 0 || r.Depth > 0
	t := &table{
		title:   "Tokens by path",
		detail:  !asked,
		columns: []column{label("path"), label("server"), figure("tokens", "tokens"), figure("of the tool", "percent_of_tool")},
		notes:   []string{"The parts below each path sum to it; " + record.OwnKey + " is the path's own name."},
	}
	for _, s := range servers {
		var unfold func(path record.Path, full string, depth, whole int)
		unfold = func(path record.Path, full string, depth, whole int) {
			indented := strings.Repeat("· ", depth) + show.Clip(path.Key, longestName)
			t.add(cell{text: indented, plain: full}, serverCell(servers, s), count(path.Tokens), share(path.Tokens, whole))
			if depth < cmp.Or(r.Depth, defaultDepth) {
				for _, part := range record.Fold(path.Parts, r.Top) {
					unfold(part, full+"."+part.Key, depth+1, whole)
				}
			}
		}
		for rank, item := range heaviestItems(s.Tools) {
			if r.unfolds(item.Name, rank) {
				unfold(record.Path{Key: item.Name, Tokens: item.Tokens, Parts: item.Paths}, item.Name, 0, item.Tokens)
			}
		}
	}
	return t
}

const defaultDepth = 3

// unfolds says whether a tool is shown by path. Its rank is 0 if it is its server's heaviest.
func (r *Report) unfolds(tool string, rank int) bool {
	switch {
	case len(r.Tools) > 0:
		return slices.Contains(r.Tools, tool)
	case r.Depth > 0:
		return rank == 0 || rank < r.Top
	default:
		return rank == 0
	}
}

func (r *Report) contextCost() *table {
	window, price := r.run.Context, r.run.Price
	if window == 0 && price == 0 {
		return nil
	}
	t := &table{title: "What the tools take from each request", columns: []column{
		label("server"),
		label("counting"),
		figure("tokens", "tokens"),
		figure("of "+show.Count(window), "percent_of_context"),
		figure("for 1,000 requests", "cost_of_1000_requests"),
	}}
	if price > 0 {
		t.note(fmt.Sprintf("The cost is at %s for a million input tokens, without caching. "+
			"Providers render tools in their own way, so it is an estimate.", r.money(fmt.Sprint(price))))
	}
	addRow := func(name string, counting cell, tokens int) {
		t.add(text(name), counting, count(tokens), share(tokens, window), r.costOfAThousand(tokens))
	}
	addRows := func(name string, tools *record.Tools) {
		addRow(name, text("all keys"), tools.Tokens)
		addRow(name, text("passed on"), tools.ModelTokens)
		addRow(name, text("loads first"), tools.DeferredTokens)
	}
	var total record.Tools
	for _, s := range r.catalogues() {
		addRows(s.label, s.Tools)
		for _, rendering := range s.Tools.Rendered {
			if rendering.Tokens != nil {
				addRow(s.label, text(rendering.Model), *rendering.Tokens)
			}
		}
		total.Tokens += s.Tools.Tokens
		total.ModelTokens += s.Tools.ModelTokens
		total.DeferredTokens += s.Tools.DeferredTokens
	}
	if r.run.Config != "" {
		addRows("total", &total)
	}
	return t
}
