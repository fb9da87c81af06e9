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
		table.Label("form"),
		table.Figure("characters", "characters"),
		table.Figure("tokens", "tokens"),
		table.Figure("binary", "binary_bytes"),
		table.Figure("envelope", "envelope_tokens"),
		table.Label("envelope by key"),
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
	t := bodies("Resource bodies", "resource", replies)
	if len(replies) == 0 {
		return t
	}
	first := slices.MinFunc(replies, func(a, b section.Reply) int { return a.Place - b.Place })
	same := slices.DeleteFunc(slices.Clone(replies), func(p section.Reply) bool { return p.Name != first.Name })
	byTokens := func(a, b section.Reply) int { return a.Body.Tokens - b.Body.Tokens }
	light, heavy := slices.MinFunc(same, byTokens), slices.MaxFunc(same, byTokens)
	least, most := light.Body.Tokens, heavy.Body.Tokens
	if most > least && least > 0 {
		t.Findings = []string{fmt.Sprintf("%s is %s from %s and %s from %s (+%s).",
			light.Name, show.Plural(least, "token"), light.Server, show.Count(most), heavy.Server, table.Share(most-least, least).Text)}
	}
	return t
}

func callResults(r *section.Run) *table.Table {
	t := bodies("Results of the named calls", "tool", r.Replies(succeeded(record.KindCall)))
	t.Detail = r.ManyReplied()
	for _, target := range r.Shown.Targets {
		if slices.ContainsFunc(target.Payloads, func(p record.Payload) bool { return p.Form != "" }) {
			t.Note(resultRules[target.ResultRule])
		}
	}
	return t
}

var resultRules = map[string]string{
	record.FormHeavier:    "Hosts pass on a result's text, its structuredContent or both. The heavier is counted, unless --host names one.",
	record.FormText:       "A result is counted by its text, if it has any.",
	record.FormStructured: "A result is counted by its structuredContent, if it has any, as its host passes it on.",
	record.FormBoth:       "A result is counted by its text and its structuredContent, as its host passes both on.",
}

// resultPaths leaves out the results that are too small for their parts to matter.
func resultPaths(r *section.Run) *table.Table {
	const worthSplitting = 100
	t := &table.Table{Title: "Where the tokens of each result go", Detail: r.ManyReplied(), Columns: []table.Column{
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
