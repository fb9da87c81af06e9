package toollist

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/chart"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

// shortModel leaves out the organization, or the folders.
func shortModel(model string) string {
	return path.Base(filepath.ToSlash(strings.TrimPrefix(model, "hf:")))
}

func rendered(r *section.Run) *table.Table {
	servers := r.Catalogues()
	t := &table.Table{Title: "Tokens as each model is given the tools", Columns: []table.Column{
		table.Label("server"),
		table.Label("model"),
		table.Figure("tokens", "tokens"),
		table.Figure("against compact JSON", "ratio_to_model_tokens"),
		table.Figure("removable", "removable_tokens"),
	}}
	t.Note("The ratio is to the compact JSON of what hosts pass on: each tool's name, description and inputSchema.")
	for _, s := range servers {
		for _, rendering := range s.Tools.Rendered {
			ratio, removable := table.Blank, table.Blank
			if rendering.Tokens != nil && s.Tools.ModelTokens > 0 {
				times := float64(*rendering.Tokens) / float64(s.Tools.ModelTokens)
				ratio = table.Number(fmt.Sprintf("%.2fx", times), times)
			}
			if rendering.RemovableTokens != nil {
				removable = table.Count(*rendering.RemovableTokens)
			}
			t.Add(table.Text(s.Label), table.Text(rendering.Model), section.OptionalCount(rendering.Tokens), ratio, removable)
			if rendering.SentTo != "" {
				t.Note(fmt.Sprintf("For %s the catalogue is sent to %s, and the count is that provider's own.", rendering.Model,
					rendering.SentTo))
			}
		}
	}
	return t
}

func spanOfModel(model string, servers []section.Server) string {
	var labels, texts []string
	var values []float64
	for _, s := range servers {
		for _, rendering := range s.Tools.Rendered {
			if rendering.Model == model && rendering.Tokens != nil {
				labels, texts = append(labels, s.Label), append(texts, show.Plural(*rendering.Tokens, "token"))
				values = append(values, float64(*rendering.Tokens))
			}
		}
	}
	return cmp.Or(section.Span("What "+model+" is given", labels, texts, values), "Nothing was counted for "+model+".")
}

func unseen(r *section.Run) *table.Table {
	servers := r.Catalogues()
	t := &table.Table{Title: "Written, and never shown to gpt-oss", Detail: tokensAreAside(r) || len(servers) > section.ManyServers,
		Columns: []table.Column{
			table.Label("keyword"), table.Label("server").AsHeadings(), table.Figure("dropped", "count"), table.Figure("of", "of"),
			table.Label("first at"),
		}}
	for _, s := range servers {
		for _, rendering := range s.Tools.Rendered {
			for _, u := range rendering.Unseen[:min(r.Top, len(rendering.Unseen))] {
				t.Add(table.ClippedName(u.Keyword), section.ServerCell(servers, s), table.Count(u.Count), table.Count(u.Of),
					table.ClippedName(cmp.Or(u.Places...)))
				if u.Keyword == "description" {
					t.Findings = append(t.Findings, fmt.Sprintf("%s of the %s in the schemas of %s never reach %s.",
						show.Count(u.Count), show.Plural(u.Of, "description"), s.Label, rendering.Model))
				}
			}
		}
	}
	return t
}

// countMeaning says what a count of tokens holds.
func countMeaning(key string) string {
	switch key {
	case "tokens":
		return "the tokens of all keys of its tools"
	case "model_tokens":
		return "the tokens that hosts pass on of its tools"
	case "deferred_tokens":
		return "the tokens of its tools' names and its instructions"
	case "removable_tokens":
		return "the tokens that are safe to remove"
	}
	return "the tokens that " + shortModel(key) + " is given"
}

// ranking orders the servers by the count that --sort names, or else by all keys, from the heaviest.
func ranking(r *section.Run) *table.Table {
	key, servers := r.Sort, r.Catalogues()
	if !section.IsACount(key) {
		key = "tokens"
	}
	servers = slices.DeleteFunc(servers, func(s section.Server) bool { return section.SortValue(s.Target, key) == nil })
	if len(servers) < 2 {
		return nil
	}
	value := func(s section.Server) float64 { return *section.SortValue(s.Target, key) }
	if key != r.Sort {
		slices.SortStableFunc(servers, func(a, b section.Server) int { return cmp.Compare(value(b), value(a)) })
	}
	counting := cmp.Or(section.CountNames[key], "tokens for "+shortModel(key))
	bars := &chart.Stack{Title: "Servers by " + counting, Unit: counting, Series: []string{counting}}
	t := &table.Table{Title: bars.Title, Chart: bars, Detail: key != r.Sort, Columns: []table.Column{
		table.Label("server"), table.Figure("rank", "rank"), table.Figure("tools", "tools"), table.Figure(counting, "tokens"),
	}}
	if r.OwnTop && r.Piece == "ranking" && len(servers) > r.Top {
		end := "heaviest"
		if key == r.Sort && !r.Reverse {
			end = "lightest"
		}
		t.ChartNote = fmt.Sprintf("These are the %s %s of %s.", end, show.Count(r.Top), show.Plural(len(servers), "server"))
		t.Note(t.ChartNote)
		servers = servers[:r.Top]
	}
	ofWholeRun := *r
	ofWholeRun.Shown = r.Whole
	field := slices.DeleteFunc(ofWholeRun.Catalogues(), func(s section.Server) bool { return section.SortValue(s.Target, key) == nil })
	t.Note(fmt.Sprintf("Rank 1 is the heaviest of the run's %s, by %s.", show.Plural(len(field), "server"), countMeaning(key)))
	for _, s := range servers {
		rank := 1 + len(slices.DeleteFunc(slices.Clone(field), func(other section.Server) bool { return value(other) <= value(s) }))
		t.Add(table.Text(s.Label), table.Count(rank), table.Count(s.Tools.Count), table.Count(int(value(s))))
		bars.Rows = append(bars.Rows, chart.StackRow{Label: s.Label, Server: section.ServerOf(s.Target), Values: []float64{value(s)},
			Total: show.Count(int(value(s)))})
	}
	t.Claim = section.SpanOfBars("The catalogue", " tokens", bars)
	return t
}
