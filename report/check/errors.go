package check

import (
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

// failedCalls condenses the disclosure table to one row per server.
func failedCalls(r *section.Run) *table.Table {
	if !r.ComparesSDKs() {
		return nil
	}
	t := &table.Table{Title: "What the model sees when a tool throws a database error", Digest: true, Columns: []table.Column{
		table.Label("server"), table.Figure("tokens", "tokens"), table.Label("verdict").Titled("message quality"), table.Label("text"),
	}}
	for _, p := range r.ErrorReplies() {
		if p.Kind == record.KindCall && p.Name == "boom" && p.Disclosure != nil {
			t.Add(reworded(strings.TrimSuffix(p.Named.Text, "+boom"), p.Named.Text), section.TextTokens(p.Body),
				verdictOn(&record.Disclosure{Verdict: p.Disclosure.Verdict}),
				table.Text(show.Clip(show.SingleSpaced(p.Body.Text), 48)))
		}
	}
	return t
}

func errorPayloads(r *section.Run) *table.Table {
	t := &table.Table{
		Title: "Error replies and the text that the model sees",
		// Errors from tool calls are already in the disclosure table.
		Detail: r.ManyReplied() || !slices.ContainsFunc(r.ErrorReplies(), func(p section.Reply) bool { return p.Kind != record.KindCall }),
		Columns: []table.Column{table.Label("request"), table.Label("server"), table.Label("reply"), table.Figure("tokens", "tokens"),
			table.Label("it").Titled("message quality"), table.Label("text")},
	}
	for _, p := range r.ErrorReplies() {
		t.Add(table.ClippedName(p.Name), p.Named, table.Text(p.Outcome), section.TextTokens(p.Body), verdictOn(p.Disclosure),
			section.Excerpt(p.Body))
	}
	return t
}

func errorsByKey(r *section.Run) *table.Table {
	replies := slices.DeleteFunc(r.ErrorReplies(), func(p section.Reply) bool { return p.Body == nil })
	var tallies []map[string]int
	for _, p := range replies {
		tallies = append(tallies, p.ByKey)
	}
	keys, columns := section.KeyColumns(tallies)
	t := &table.Table{
		Title:  "Tokens in each error reply, by JSON key",
		Detail: true,
		Columns: slices.Concat([]table.Column{table.Label("request"), table.Label("server"), table.Figure("total", "envelope_tokens")},
			columns),
	}
	for _, p := range replies {
		cells, _ := section.KeyCells(keys, p.ByKey)
		t.Add(append([]table.Cell{table.ClippedName(p.Name), p.Named, table.Count(p.EnvelopeTokens)}, cells...)...)
	}
	return t
}
