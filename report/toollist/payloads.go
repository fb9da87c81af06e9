package toollist

import (
	"fmt"
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

func bodies(title, what string, replies []section.Reply) *table.Table {
	t := &table.Table{Title: title, Columns: []table.Column{
		table.Label(what),
		table.Label("server"),
		table.Label("form").Titled("part counted"),
		table.Figure("characters", "characters"),
		table.Figure("tokens", "tokens"),
		table.Figure("binary data", "binary_bytes"),
		table.Figure("JSON tokens", "envelope_tokens"),
		table.Label("envelope by key").Titled("JSON tokens by key"),
	}}
	for _, p := range replies {
		binary := table.Blank
		if p.BinaryBytes > 0 {
			binary = table.Size(p.BinaryBytes)
		}
		t.Add(table.ClippedName(p.Name), p.Named, table.Text(p.Form), table.Count(p.Body.Characters), table.Count(p.Body.Tokens), binary,
			table.Count(p.EnvelopeTokens), table.Text(section.TallyText(p.ByKey, 5)))
	}
	return t
}

func succeeded(kind string) func(*record.Payload) bool {
	return func(p *record.Payload) bool {
		return p.Kind == kind && p.Outcome == record.OutcomeResult && p.Body != nil
	}
}

func resourceBodies(r *section.Run) *table.Table {
	replies := r.Replies(succeeded(record.KindResource))
	t := bodies("Tokens in resource contents", "resource", replies)
	if len(replies) == 0 {
		return t
	}
	first := slices.MinFunc(replies, func(a, b section.Reply) int { return a.Place - b.Place })
	var same []section.Reply
	for _, p := range replies {
		if p.Name == first.Name {
			same = append(same, p)
		}
	}
	byTokens := func(a, b section.Reply) int { return a.Body.Tokens - b.Body.Tokens }
	smallest, largest := slices.MinFunc(same, byTokens), slices.MaxFunc(same, byTokens)
	least, most := smallest.Body.Tokens, largest.Body.Tokens
	if most > least && least > 0 {
		t.Findings = []string{fmt.Sprintf("The resource %s has %s on %s and %s on %s (+%s).",
			smallest.Name, show.Plural(least, "token"), smallest.Server, show.Count(most), largest.Server,
			table.Share(most-least, least).Text)}
	}
	return t
}

func callResults(r *section.Run) *table.Table {
	t := bodies("Tokens in tool results", "tool", r.Replies(succeeded(record.KindCall)))
	t.Detail = r.ManyReplied()
	for _, target := range r.Shown.Targets {
		if slices.ContainsFunc(target.Payloads, func(p record.Payload) bool { return p.Form != "" }) {
			t.Note(resultRules[target.ResultRule])
		}
	}
	return t
}

var resultRules = map[string]string{
	record.FormHeavier: "Hosts send the model a result's text, its structuredContent or both. " +
		"The larger one is counted; use --host to count what a specific host sends.",
	record.FormText:       "The text of each result is counted, if it has any.",
	record.FormStructured: "The structuredContent of each result is counted, if it has any, because this host sends that to the model.",
	record.FormBoth:       "Both the text and the structuredContent of each result are counted, because this host sends both to the model.",
}

// resultPaths breaks down each result by JSON path. It skips small results unless this table was requested.
func resultPaths(r *section.Run) *table.Table {
	const worthSplitting = 100
	t := &table.Table{Title: "Tokens in each result, by JSON path", Detail: r.ManyReplied(), Columns: []table.Column{
		table.Label("path"), table.Label("tool").AsHeadings(), table.Label("server"),
		table.Figure("tokens", "tokens"), table.Figure("share", "percent"),
	}}
	for _, p := range r.Replies(succeeded(record.KindCall)) {
		if p.Body.Tokens < worthSplitting && r.Piece != "result-paths" {
			continue
		}
		for _, path := range record.FoldPaths(p.ByPath, r.Top) {
			name := table.ClippedName(path.Path)
			name.IsRest = path.Path == record.OtherPaths
			t.Add(name, table.ClippedName(p.Name), p.Named, table.Count(path.Tokens),
				table.Share(path.Tokens, p.Body.Tokens))
		}
	}
	return t
}
