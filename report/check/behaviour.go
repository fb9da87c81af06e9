package check

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

func erasOverStdio(r *section.Run) *table.Table { return eras(r, "Eras over stdio", false) }

func erasOverHTTP(r *section.Run) *table.Table { return eras(r, "Eras over HTTP", true) }

func eras(r *section.Run, title string, overHTTP bool) *table.Table {
	servers := checked(r, func(t *record.Target) bool { return hasFacts(t) && t.IsConnection() == overHTTP })
	t := sideBySide(title, servers, table.Label(""))
	var questions, legacyOnly []string
	answers := make([]map[string]string, len(servers))
	for i, s := range servers {
		answers[i] = map[string]string{}
		place := 0 // a question that is new goes after the one that this server had before it
		for _, fact := range s.Behaviour.Facts {
			answers[i][fact.Question] = fact.Answer
			if !slices.Contains(questions, fact.Question) {
				questions = slices.Insert(questions, place, fact.Question)
			}
			place = slices.Index(questions, fact.Question) + 1
		}
		if strings.HasPrefix(answers[i]["modern era"], "no") {
			legacyOnly = append(legacyOnly, s.Label)
		}
	}
	for _, question := range questions {
		row := []table.Cell{table.Text(question)}
		for i := range servers {
			row = append(row, table.Text(answers[i][question]))
		}
		t.Add(row...)
	}
	t.Notes = []string{"A pair of numbers is an HTTP status and a JSON-RPC code. A blank does not apply."}
	if len(legacyOnly) > 0 && len(legacyOnly) < len(servers) {
		t.Recaps = []string{fmt.Sprintf("Over %s, %d of %d servers speak the modern protocol, 2026-07-28; not %s.",
			strings.TrimPrefix(title, "Eras over "), len(servers)-len(legacyOnly), len(servers), strings.Join(legacyOnly, ", "))}
	}
	return t
}

func stdout(r *section.Run) *table.Table {
	t := &table.Table{Title: "Text on stdout that is not MCP", Detail: true, Columns: []table.Column{
		table.Label("target"), table.Label("when"), table.Figure("lines", "lines"), table.Label("first"),
		table.Label("the go-sdk's client"),
	}}
	for _, s := range checked(r, func(t *record.Target) bool { return t.Behaviour.Stdout != nil }) {
		out := s.Behaviour.Stdout
		for _, stray := range out.Stray {
			t.Add(table.Text(s.Label), table.Text(stray.When), table.Count(stray.Lines), table.Text(stray.Sample),
				table.Text(out.StrictClient))
			t.Detail = false
		}
		if len(out.Stray) == 0 {
			t.Add(table.Text(s.Label), table.Blank, table.Count(0), table.Blank, table.Text(out.StrictClient))
		}
	}
	return t
}

func ladder(r *section.Run) *table.Table {
	servers := checked(r, func(t *record.Target) bool { return len(t.Behaviour.Ladder) > 0 })
	if len(servers) == 0 {
		return nil
	}
	t := sideBySide("Which bearer tokens get in: the status, and the challenge's error and parameters", servers, table.Label("token"))
	var lenient []string
	for i, first := range servers[0].Behaviour.Ladder {
		row := []table.Cell{table.Text(first.Token)}
		for _, s := range servers {
			if i >= len(s.Behaviour.Ladder) || s.Behaviour.Ladder[i].Status == 0 {
				row = append(row, table.NotMeasured)
				continue
			}
			reply := s.Behaviour.Ladder[i]
			row = append(row, tokenReplyCell(reply))
			if reply.Token == "no-expiry" && reply.Status < 300 {
				lenient = append(lenient, s.Label)
			}
		}
		t.Add(row...)
	}
	metadata := []table.Cell{table.Text("resource metadata")}
	for _, s := range servers {
		if c, found := findCheck(s.Checks, "resource-metadata"); found {
			metadata = append(metadata, outcomeCell(c.Outcome, "served", "missing or incomplete"))
		} else {
			metadata = append(metadata, table.NotMeasured)
		}
	}
	t.Add(metadata...)
	if len(lenient) > 0 {
		t.Findings = []string{"A token that never expires is accepted by " + strings.Join(lenient, ", ") + "."}
	}
	return t
}

// tokenReplyCell is the status, the challenge's error, and the names of its other parameters.
func tokenReplyCell(reply record.Rung) table.Cell {
	words := []string{strconv.Itoa(reply.Status), reply.Challenge["error"]}
	for _, name := range slices.Sorted(maps.Keys(reply.Challenge)) {
		if !strings.HasPrefix(name, "error") {
			words = append(words, name)
		}
	}
	return table.Text(show.SingleSpaced(strings.Join(words, " ")))
}

func sequences(r *section.Run) *table.Table {
	t := &table.Table{Title: "Answers to the named calls", Columns: []table.Column{
		table.Label("target"),
		table.Label("era"),
		table.Label("tool"),
		table.Label("answers"),
		table.Label("verdict"),
	}}
	for _, s := range checked(r, anyTarget) {
		for _, call := range s.Behaviour.Calls {
			answers := show.Clip(strings.Join(call.Answers, ", "), 200)
			t.Add(table.Text(s.Label), table.Text(call.Era), table.Text(call.Tool), table.Text(answers), sequenceVerdict(call))
		}
	}
	return t
}

func sequenceVerdict(call record.Sequence) table.Cell {
	switch {
	case call.Correct != nil && *call.Correct:
		return table.Text("correct")
	case call.Correct != nil:
		return table.Text("wrong")
	case call.Failed:
		return table.Text("an error")
	default:
		return table.Blank
	}
}

func verdictOn(d *record.Disclosure) table.Cell {
	if d == nil {
		return table.Blank
	}
	return table.Text(strings.TrimSpace(d.Verdict + " " + strings.Join(d.Leaks, ", ")))
}

// disclosure is the failures of real tools, which is where a server's own text shows.
func disclosure(r *section.Run) *table.Table {
	t := &table.Table{
		Title: "What a failed call tells the model",
		Columns: []table.Column{table.Label("tool"), table.Label("server"), table.Figure("tokens", "tokens"),
			{Title: "verdict", Plain: "it"},
			table.Label("text")},
		Notes: []string{"Leaks are found by patterns, so read the text too."},
	}
	serversByVerdict := map[string][]string{}
	for _, p := range r.ErrorReplies() {
		if p.Kind == record.KindCall && p.Disclosure != nil {
			t.Add(table.ClippedName(p.Name), p.Named, section.TextTokens(p.Body), verdictOn(p.Disclosure), section.Excerpt(p.Body))
			verdict := p.Disclosure.Verdict
			if !slices.Contains(serversByVerdict[verdict], p.Server) {
				serversByVerdict[verdict] = append(serversByVerdict[verdict], p.Server)
			}
		}
	}
	if servers := serversByVerdict[record.Leaks]; len(servers) > 0 {
		t.Recaps = append(t.Recaps, "A failed call passes internals to the model in "+strings.Join(servers, ", ")+".")
	}
	if servers := serversByVerdict[record.SaysNothing]; len(servers) > 0 {
		t.Recaps = append(t.Recaps, "A failed call tells the model nothing useful in "+strings.Join(servers, ", ")+".")
	}
	return t
}
