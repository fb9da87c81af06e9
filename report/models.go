package report

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/chart"
)

// models lists those that some target was counted for, in the order named.
func (r *Report) models() (models []string) {
	for _, t := range r.having(hasTools) {
		for _, rendering := range t.Tools.Rendered {
			if !slices.Contains(models, rendering.Model) {
				models = append(models, rendering.Model)
			}
		}
	}
	return models
}

// shortModel leaves out the organization, or the folders.
func shortModel(model string) string {
	return path.Base(filepath.ToSlash(strings.TrimPrefix(model, "hf:")))
}

func (r *Report) rendered() *table {
	servers := r.catalogues()
	t := &table{title: "Tokens as each model is given the tools", columns: []column{
		label("server"),
		label("model"),
		figure("tokens", "tokens"),
		figure("against compact JSON", "ratio_to_model_tokens"),
		figure("removable", "removable_tokens"),
	}}
	t.note("The ratio is to the compact JSON of what hosts pass on: each tool's name, description and inputSchema.")
	for _, s := range servers {
		for _, rendering := range s.Tools.Rendered {
			ratio, removable := blank, blank
			if rendering.Tokens != nil && s.Tools.ModelTokens > 0 {
				times := float64(*rendering.Tokens) / float64(s.Tools.ModelTokens)
				ratio = number(fmt.Sprintf("%.2fx", times), times)
			}
			if rendering.RemovableTokens != nil {
				removable = count(*rendering.RemovableTokens)
			}
			t.add(text(s.label), text(rendering.Model), optionalCount(rendering.Tokens), ratio, removable)
			if rendering.SentTo != "" {
				t.note(fmt.Sprintf("For %s the catalogue is sent to %s, and the count is that provider's own.", rendering.Model,
					rendering.SentTo))
			}
		}
	}
	return t
}

func spanOfModel(model string, servers []server) string {
	var labels, texts []string
	var values []float64
	for _, s := range servers {
		for _, rendering := range s.Tools.Rendered {
			if rendering.Model == model && rendering.Tokens != nil {
				labels, texts = append(labels, s.label), append(texts, show.Plural(*rendering.Tokens, "token"))
				values = append(values, float64(*rendering.Tokens))
			}
		}
	}
	return cmp.Or(span("What "+model+" is given", labels, texts, values), "Nothing was counted for "+model+".")
}

func (r *Report) unseen() *table {
	servers := r.catalogues()
	t := &table{title: "Written, and never shown to gpt-oss", detail: r.tokensAreAside() || len(servers) > manyServers, columns: []column{
		label("keyword"), label("server").asHeadings(), figure("dropped", "count"), figure("of", "of"), label("first at"),
	}}
	for _, s := range servers {
		for _, rendering := range s.Tools.Rendered {
			for _, u := range rendering.Unseen[:min(r.Top, len(rendering.Unseen))] {
				t.add(clippedName(u.Keyword), serverCell(servers, s), count(u.Count), count(u.Of), clippedName(cmp.Or(u.Places...)))
				if u.Keyword == "description" {
					t.findings = append(t.findings, fmt.Sprintf("%s of the %s in the schemas of %s never reach %s.",
						show.Count(u.Count), show.Plural(u.Of, "description"), s.label, rendering.Model))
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
func (r *Report) ranking() *table {
	key, servers := r.Sort, r.catalogues()
	if !isACount(key) {
		key = "tokens"
	}
	servers = slices.DeleteFunc(servers, func(s server) bool { return sortValue(s.Target, key) == nil })
	if len(servers) < 2 {
		return nil
	}
	value := func(s server) float64 { return *sortValue(s.Target, key) }
	if key != r.Sort {
		slices.SortStableFunc(servers, func(a, b server) int { return cmp.Compare(value(b), value(a)) })
	}
	counting := cmp.Or(countNames[key], "tokens for "+shortModel(key))
	bars := &chart.Stack{Title: "Servers by " + counting, Unit: counting, Series: []string{counting}}
	t := &table{title: bars.Title, chart: bars, detail: key != r.Sort, columns: []column{
		label("server"), figure("rank", "rank"), figure("tools", "tools"), figure(counting, "tokens"),
	}}
	if r.ownTop && r.isThePiece("ranking") && len(servers) > r.Top {
		end := "heaviest"
		if key == r.Sort && !r.Reverse {
			end = "lightest"
		}
		t.chartNote = fmt.Sprintf("These are the %s %s of %s.", end, show.Count(r.Top), show.Plural(len(servers), "server"))
		t.note(t.chartNote)
		servers = servers[:r.Top]
	}
	ofWholeRun := *r
	ofWholeRun.run = r.whole
	field := slices.DeleteFunc(ofWholeRun.catalogues(), func(s server) bool { return sortValue(s.Target, key) == nil })
	t.note(fmt.Sprintf("Rank 1 is the heaviest of the run's %s, by %s.", show.Plural(len(field), "server"), countMeaning(key)))
	for _, s := range servers {
		rank := 1 + len(slices.DeleteFunc(slices.Clone(field), func(other server) bool { return value(other) <= value(s) }))
		t.add(text(s.label), count(rank), count(s.Tools.Count), count(int(value(s))))
		bars.Rows = append(bars.Rows, chart.StackRow{Label: s.label, Server: serverOf(s.Target), Values: []float64{value(s)},
			Total: show.Count(int(value(s)))})
	}
	t.claim = spanOfBars("The catalogue", " "+counting, bars)
	return t
}
