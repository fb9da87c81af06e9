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

// causeNames has display names for the stored causes that are unclear by themselves.
var causeNames = map[string]string{
	record.UnreachableDefs: "unused $defs",
	record.Dialect:         "unnecessary $schema",
	record.Defaults:        "redundant keywords",
	record.Duplicate:       "same data in text and structuredContent",
	record.DefaultHints:    "hints set to their default",
	record.RepeatedValues:  "values repeated in every row",
	record.RepeatedKeys:    "keys repeated in every row",
}

func causeCell(cause string) table.Cell {
	return table.Cell{Text: cmp.Or(causeNames[cause], cause), Plain: cause}
}

// where returns the first location of a saving, and how many more there are.
func where(saving record.Saving) string {
	if len(saving.Places) == 0 || len(saving.Places[0].Paths) == 0 {
		return ""
	}
	first := saving.Places[0]
	place := shortPath(first.Paths[0])
	if first.Tool != "" {
		place += " in " + show.Clip(first.Tool, 60)
	}
	if saving.Count > 1 {
		place += fmt.Sprintf(", and %s", show.Plural(saving.Count-1, "more place"))
	}
	return place
}

// shortPath omits the middle keys of a long JSON path.
func shortPath(path string) string {
	const longest = 44
	if keys := strings.Split(path, "."); len(path) > longest && len(keys) > 2 {
		path = keys[0] + ".(…)." + keys[len(keys)-1]
	}
	return show.Clip(path, 2*longest)
}

func savings(r *section.Run, title string, safe bool) *table.Table {
	servers := r.ToolLists()
	t := &table.Table{Title: title, Detail: tokensAreSecondary(r) || len(servers) > section.ManyServers, Columns: []table.Column{
		table.Label("cause"),
		table.Label("server").AsHeadings(),
		table.Figure(sentToModel, "model_tokens"),
		table.Figure(fullJSON, "tokens"),
		table.Label("where"),
		table.Label("what to change").UnderItsRow(),
	}}
	for _, s := range servers {
		for _, saving := range s.Tools.Savings {
			if saving.Safe != safe {
				continue
			}
			t.Add(causeCell(saving.Cause), section.ServerCell(servers, s), section.OptionalCount(saving.ModelTokens),
				table.Count(saving.Tokens),
				table.Text(where(saving)), table.Text(saving.Advice))
		}
		if safe {
			offerEdit(r, t, s)
		}
	}
	return t
}

// offerEdit reports the result of --patch. It shows a snippet instead if the patch saved nothing, or in the detailed report.
func offerEdit(r *section.Run, t *table.Table, s section.Server) {
	worthwhile := advice.WorthAnEdit(s.Tools.Savings)
	code := advice.Snippet(s.Tools.SDK, s.Tools.ServerClass, worthwhile...)
	switch patch := s.Patch; {
	case patch != nil && patch.SavesModelTokens > 0:
		t.Headlines = append(t.Headlines, fmt.Sprintf(
			"The patch to %s saves %s sent to the model (%s in the full JSON), measured on a copy of the server. %s",
			strings.Join(patch.Files, ", "), show.Plural(patch.SavesModelTokens, "token"), show.Count(patch.SavesTokens), patch.Unchecked))
	case code != "" && (patch != nil || !r.Brief):
		t.Snippets = append(t.Snippets,
			table.Snippet{Lead: "To remove these tokens from " + s.Label + ", add this code:", Lines: strings.Split(code, "\n")})
	case code != "":
		t.Note("Use mcpfine tokens --patch FILE to get these changes as a patch.")
	}
}

func safeSavings(r *section.Run) *table.Table {
	t := savings(r, "Tokens that are safe to remove", true)
	if len(t.Rows) == 0 {
		return t
	}
	s := slices.MaxFunc(r.ToolLists(), func(a, b section.Server) int { return a.Tools.RemovableTokens - b.Tools.RemovableTokens })
	if len(totalsHeadlines(r)) > 1 && len(s.Tools.Rendered) == 0 { // the report already opens with the saving
		t.Recaps = []string{removableSentence(s)}
	} else {
		t.Findings = []string{removableSentence(s)}
	}
	removableChart(t, r.ToolLists())
	t.Note("Use --table places to locate each one, or --slim FILE to save the tool list without them.")
	if slices.ContainsFunc(s.Tools.Savings, func(saving record.Saving) bool { return !saving.Safe }) {
		t.Note("Use --table choices for optional savings, which need your judgment.")
	}
	return t
}

// removableSentence summarizes the safe savings. It separates the tokens sent to the model from those in the full JSON, because
// the model often saves far fewer.
func removableSentence(s section.Server) string {
	tools := s.Tools
	sentence := fmt.Sprintf("You can safely remove %s of the %s in the full JSON of %s (%s).", show.Count(tools.RemovableTokens),
		show.Plural(tools.Tokens, "token"), s.Label, table.Share(tools.RemovableTokens, tools.Tokens).Text)
	if tools.RemovableModelTokens == nil {
		return sentence
	}
	if saved := *tools.RemovableModelTokens; saved > 0 {
		sentence += fmt.Sprintf(" That saves %s of the %s sent to the model (%s).", show.Count(saved),
			show.Plural(tools.ModelTokens, "token"), table.Share(saved, tools.ModelTokens).Text)
	} else {
		sentence += " This only makes the response smaller, because hosts do not send those keys to the model."
	}
	for _, given := range tools.Rendered {
		if given.Tokens != nil && given.RemovableTokens != nil && *given.RemovableTokens > 0 {
			sentence += fmt.Sprintf(" For %s, it saves %s of %s.", shortModel(given.Model), show.Count(*given.RemovableTokens),
				show.Plural(*given.Tokens, "token"))
		}
	}
	return sentence
}

func descriptions(r *section.Run) *table.Table {
	servers := r.ToolLists()
	t := &table.Table{Title: "Longest descriptions and their source locations", Detail: len(servers) > section.ManyServers,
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

func optionalSavings(r *section.Run) *table.Table {
	return savings(r, "Optional savings (each counted separately, after the safe changes)", false)
}

func places(r *section.Run) *table.Table {
	servers := r.ToolLists()
	t := &table.Table{Title: "Location of each saving", Detail: true, Columns: []table.Column{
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
				t.Add(causeCell(saving.Cause), section.ServerCell(servers, s), table.ClippedName(place.Tool), table.Count(place.Tokens),
					table.Text(paths))
			}
		}
	}
	return t
}

func resultSavings(r *section.Run) *table.Table {
	t := &table.Table{Title: "Possible savings in results and resources", Detail: r.ManyReplied(), Columns: []table.Column{
		table.Label("reply").Titled("tool or resource"), table.Label("server").AsHeadings(), table.Label("cause"),
		table.Figure("tokens", "tokens"),
		table.Figure("share of result", "percent"),
		table.Label("where"), table.Label("what to change").UnderItsRow(),
	}}
	advised := map[string]bool{}
	for _, p := range r.Replies(func(p *record.Payload) bool { return p.Body != nil }) {
		for _, saving := range p.Savings {
			fix := table.Text(saving.Advice)
			if advised[saving.Advice] { // show each piece of advice once
				fix = table.Cell{Plain: saving.Advice}
			}
			advised[saving.Advice] = true
			t.Add(table.ClippedName(p.Name), table.Text(p.Server), causeCell(saving.Cause),
				table.Count(saving.Tokens), table.Share(saving.Tokens, p.Body.Tokens), table.Text(where(saving)), fix)
			code := table.Snippet{
				Lead:  snippetLead(saving.Cause),
				Lines: strings.Split(saving.Snippet, "\n"),
			}
			if saving.Snippet != "" &&
				!slices.ContainsFunc(t.Snippets, func(s table.Snippet) bool { return slices.Equal(s.Lines, code.Lines) }) {
				t.Snippets = append(t.Snippets, code)
			}
		}
	}
	return t
}

func snippetLead(cause string) string {
	if cause == record.Duplicate {
		return "If no client reads structuredContent, use this in your handler:"
	}
	return "To remove the " + causeCell(cause).Text + ", use this in your handler:"
}

// paths breaks down the requested tools by JSON path. By default, it shows each server's largest tool.
func paths(r *section.Run) *table.Table {
	servers := r.ToolLists()
	asked := len(r.Tools) > 0 || r.Depth > 0
	t := &table.Table{
		Title:      "Tokens by JSON path",
		KeepsOrder: true,
		Detail:     !asked,
		Columns: []table.Column{table.Label("path"), table.Label("server"), table.Figure("tokens", "tokens"),
			table.Figure("share of the tool", "percent_of_tool")},
		Notes: []string{"The rows under each path add up to its total. " + record.OwnKey + " counts the key itself."},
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
		for rank, item := range section.LargestItems(s.Tools) {
			if unfolds(r, item.Name, rank) {
				unfold(record.Path{Key: item.Name, Tokens: item.Tokens, Parts: item.Paths}, item.Name, 0, item.Tokens)
			}
		}
	}
	return t
}

const defaultDepth = 3

// unfolds reports whether to break down a tool by path. rank is 0 for the server's largest tool.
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
	t := &table.Table{Title: "What the tools cost per request", Columns: []table.Column{
		table.Label("server"),
		table.Label("counting").Titled("what is counted"),
		table.Figure("tokens", "tokens"),
		table.Figure("share of "+show.Count(window), "percent_of_context"),
		table.Figure("cost of 1,000 requests", "cost_of_1000_requests"),
	}}
	if price > 0 {
		t.Note(fmt.Sprintf("The cost assumes %s per million input tokens, without caching. "+
			"It is an estimate, because each provider formats tools differently.", r.Money(fmt.Sprint(price))))
	}
	addRow := func(name string, counting table.Cell, tokens int) {
		t.Add(table.Text(name), counting, table.Count(tokens), table.Share(tokens, window), r.CostOfAThousand(tokens))
	}
	addRows := func(name string, tools *record.Tools) {
		addRow(name, table.Cell{Text: fullJSON, Plain: "all keys"}, tools.Tokens)
		if hasModelTokens(tools) {
			addRow(name, table.Cell{Text: sentToModel, Plain: "passed on"}, tools.ModelTokens)
			addRow(name, table.Cell{Text: sentUpFront, Plain: "loads first"}, tools.DeferredTokens)
		}
	}
	var total record.Tools
	for _, s := range r.ToolLists() {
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
