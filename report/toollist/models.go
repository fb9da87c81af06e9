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

// shortModel returns a model's name without its organization or directory.
func shortModel(model string) string {
	return path.Base(filepath.ToSlash(strings.TrimPrefix(model, "hf:")))
}

func rendered(r *section.Run) *table.Table {
	servers := r.ToolLists()
	t := &table.Table{Title: "Tokens in each model's own tool format", Columns: []table.Column{
		table.Label("server"),
		table.Label("model"),
		table.Figure("tokens", "tokens"),
		table.Figure("ratio to compact JSON", "ratio_to_model_tokens"),
		table.Figure("safe to remove", "removable_tokens"),
	}}
	t.Note("The ratio is relative to the compact JSON of each tool's name, description and inputSchema.")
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
				t.Note(fmt.Sprintf("The count for %s is the provider's own. The tool definitions were sent to %s.", rendering.Model,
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
	if len(values) == 0 {
		return "No token count is available for " + model + "."
	}
	return section.Span("In the prompt format of "+model+", the list", labels, texts, values)
}

func unseen(r *section.Run) *table.Table {
	servers := r.ToolLists()
	t := &table.Table{
		Title:  "Schema keywords that gpt-oss never sees",
		Detail: tokensAreSecondary(r) || len(servers) > section.ManyServers,
		Columns: []table.Column{
			table.Label("keyword"), table.Label("server").AsHeadings(), table.Figure("dropped", "count"), table.Figure("out of", "of"),
			table.Label("first at").Titled("first location"),
		},
	}
	for _, s := range servers {
		for _, rendering := range s.Tools.Rendered {
			for _, u := range rendering.Unseen[:min(r.Top, len(rendering.Unseen))] {
				t.Add(table.ClippedName(u.Keyword), section.ServerCell(servers, s), table.Count(u.Count), table.Count(u.Of),
					table.ClippedName(cmp.Or(u.Places...)))
				if u.Keyword == "description" {
					t.Findings = append(t.Findings, fmt.Sprintf("%s never sees %s of the %s in the input schemas of %s.",
						rendering.Model, show.Count(u.Count), show.Plural(u.Of, "description"), s.Label))
				}
			}
		}
	}
	return t
}

// countMeaning describes the token count that a --sort key names.
func countMeaning(key string) string {
	switch key {
	case "tokens":
		return "the tokens in the full JSON of their tools"
	case "model_tokens":
		return "the tokens sent to the model"
	case "deferred_tokens":
		return "the tokens in their tool names and instructions"
	case "removable_tokens":
		return "the tokens that are safe to remove"
	}
	return "the tokens in the tool format of " + shortModel(key)
}

// ranking orders the servers by the token count that --sort names. By default, it orders them by full JSON, largest first.
func ranking(r *section.Run) *table.Table {
	key, servers := r.Sort, r.ToolLists()
	if !section.IsACount(key) {
		key = "model_tokens"
		if slices.ContainsFunc(servers, func(s section.Server) bool { return !hasModelTokens(s.Tools) }) {
			key = "tokens"
		}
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
		end := "largest"
		if key == r.Sort && !r.Reverse {
			end = "smallest"
		}
		t.ChartNote = fmt.Sprintf("Showing the %s %s of %s.", end, show.Count(r.Top), show.Plural(len(servers), "server"))
		t.Note(t.ChartNote)
		servers = servers[:r.Top]
	}
	ofWholeRun := *r
	ofWholeRun.Shown = r.Whole
	ranked := slices.DeleteFunc(ofWholeRun.ToolLists(), func(s section.Server) bool { return section.SortValue(s.Target, key) == nil })
	t.Note(fmt.Sprintf("Rank 1 is the largest of the %s in this run, by %s.", show.Plural(len(ranked), "server"), countMeaning(key)))
	for _, s := range servers {
		rank := 1
		for _, other := range ranked {
			if value(other) > value(s) {
				rank++
			}
		}
		t.Add(table.Text(s.Label), table.Count(rank), table.Count(s.Tools.Count), table.Count(int(value(s))))
		bars.Rows = append(bars.Rows, chart.StackRow{Label: s.Label, Server: section.ServerOf(s.Target), Values: []float64{value(s)},
			Total: show.Count(int(value(s)))})
	}
	t.ChartTitle = section.SpanOfBars("The tool list", " tokens", bars)
	return t
}
