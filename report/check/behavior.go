package check

import (
	"cmp"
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

func erasOverStdio(r *section.Run) *table.Table { return eras(r, "stdio", false) }

func erasOverHTTP(r *section.Run) *table.Table { return eras(r, "HTTP", true) }

// questionLabels has the row label for each question that a record stores. Other questions are shown unchanged.
var questionLabels = map[string]string{
	"legacy era":                     "legacy (2025-11-25 and earlier)",
	"modern era":                     "modern (2026-07-28)",
	"trying server/discover first":   "time to reject modern before a fallback",
	"legacy revisions":               "legacy versions supported",
	"initialize for 2026-07-28 gets": "reply to initialize for 2026-07-28",
	"version header unlike _meta":    "version header differs from _meta",
	"modern tools/list, no session":  "modern tools/list without a session",
	"GET, no session":                "GET without a session",
}

// answerWording rewords the answers that a record stores.
var answerWording = strings.NewReplacer(
	"the client's whole time-out", "the client's full timeout",
	"a refusal, and a restart", "an error and a restart",
	" for a refusal", "",
	"offers legacy alone", "offers only legacy versions",
	"all four", "all four (2024-11-05 to 2025-11-25)",
	"it exits", "the server exits",
	"no: -", "no: error -",
	"nothing", "none",
	"not found", "not implemented",
	"refused: ", "HTTP ",
	", a stream", ", event stream",
)

// reworded returns a cell that shows one text and keeps the record's own value in CSV.
func reworded(shown, stored string) table.Cell { return table.Cell{Text: shown, Plain: stored} }

// eras builds the table of protocol version support for the servers that use one transport.
func eras(r *section.Run, transport string, overHTTP bool) *table.Table {
	servers := checked(r, func(t *record.Target) bool { return hasFacts(t) && t.IsConnection() == overHTTP })
	t := sideBySide("Protocol version support over "+transport, servers, table.Label(""))
	var questions, legacyOnly []string
	answers := make([]map[string]string, len(servers))
	for i, s := range servers {
		answers[i] = map[string]string{}
		place := 0 // insert a new question after the question that precedes it for this server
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
		row := []table.Cell{reworded(cmp.Or(questionLabels[question], question), question)}
		for i := range servers {
			row = append(row, reworded(answerWording.Replace(answers[i][question]), answers[i][question]))
		}
		t.Add(row...)
	}
	if overHTTP {
		t.Note("A positive number is an HTTP status, and a negative number is a JSON-RPC error code.")
	}
	if len(servers) > 1 {
		t.Note("An empty cell means that the row does not apply to that server.")
	}
	if len(legacyOnly) > 0 && len(legacyOnly) < len(servers) {
		t.Recaps = []string{fmt.Sprintf("Over %s, protocol version 2026-07-28 is supported by %d of %d servers, but not by %s.",
			transport, len(servers)-len(legacyOnly), len(servers), strings.Join(legacyOnly, ", "))}
	}
	return t
}

func stdout(r *section.Run) *table.Table {
	t := &table.Table{Title: "Non-MCP text on stdout", Detail: true, Columns: []table.Column{
		table.Label("target"), table.Label("when"), table.Figure("lines", "lines"), table.Label("first").Titled("first line"),
		table.Label("the go-sdk's client").Titled("Go SDK client"),
	}}
	for _, s := range checked(r, func(t *record.Target) bool { return t.Behaviour.Stdout != nil }) {
		out := s.Behaviour.Stdout
		for _, stray := range out.Stray {
			t.Add(table.Text(s.Label), table.Text(stray.When), table.Count(stray.Lines), table.Text(stray.Sample),
				strictClientCell(out.StrictClient))
			t.Detail = false
		}
		if len(out.Stray) == 0 {
			t.Add(table.Text(s.Label), table.Blank, table.Count(0), table.Blank, strictClientCell(out.StrictClient))
		}
	}
	return t
}

// strictClientCell shows whether the Go SDK's client could use the server.
func strictClientCell(stored string) table.Cell {
	if cause, failed := strings.CutPrefix(stored, "dies: "); failed {
		return reworded("failed: "+cause, stored)
	}
	if stored == "survives" {
		return reworded("connected", stored)
	}
	return table.Text(stored)
}

// tokenLabels has the row label for each kind of token whose stored name is not self-explanatory.
var tokenLabels = map[string]string{"garbage": "malformed", "right": "right (valid)"}

// bearerTokens builds the table of each server's response to each kind of bearer token.
func bearerTokens(r *section.Run) *table.Table {
	servers := checked(r, func(t *record.Target) bool { return len(t.Behaviour.Ladder) > 0 })
	if len(servers) == 0 {
		return nil
	}
	t := sideBySide("Response to each kind of bearer token", servers, table.Label("token"))
	t.Note("Each response shows the HTTP status, followed by the error and the parameter names in WWW-Authenticate.")
	var lenient []string
	for i, first := range servers[0].Behaviour.Ladder {
		row := []table.Cell{reworded(cmp.Or(tokenLabels[first.Token], first.Token), first.Token)}
		for _, s := range servers {
			if i >= len(s.Behaviour.Ladder) || s.Behaviour.Ladder[i].Status == 0 {
				row = append(row, notTested)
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
			metadata = append(metadata, notTested)
		}
	}
	t.Add(metadata...)
	if len(lenient) > 0 {
		t.Findings = []string{"A token that never expires is accepted by " + strings.Join(lenient, ", ") + "."}
	}
	return t
}

// tokenReplyCell shows the HTTP status, the challenge's error, and the names of the challenge's other parameters.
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
	t := &table.Table{Title: "Results of the tool calls", Columns: []table.Column{
		table.Label("target"),
		table.Label("era").Titled("protocol"),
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
		return reworded("error", "an error")
	default:
		return table.Blank
	}
}

// verdictOn shows how an error message was classified, and what it leaks.
func verdictOn(d *record.Disclosure) table.Cell {
	if d == nil {
		return table.Blank
	}
	stored := strings.TrimSpace(d.Verdict + " " + strings.Join(d.Leaks, ", "))
	if d.Verdict == record.Helps {
		return reworded("helpful", stored)
	}
	if d.Verdict == record.Leaks {
		return reworded("exposes "+cmp.Or(strings.Join(d.Leaks, ", "), "internal details"), stored)
	}
	return table.Text(stored)
}

// disclosure builds the table of failed calls to real tools, whose error text comes from the server's own code.
func disclosure(r *section.Run) *table.Table {
	t := &table.Table{
		Title: "Error messages that the model sees when a tool call fails",
		Columns: []table.Column{table.Label("tool"), table.Label("server"), table.Figure("tokens", "tokens"),
			table.Label("it").Titled("message quality"),
			table.Label("text")},
		Notes: []string{"Internal details are detected by pattern matching, so also read the messages yourself."},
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
		t.Recaps = append(t.Recaps, "Error messages leak internal details to the model in "+strings.Join(servers, ", ")+".")
	}
	if servers := serversByVerdict[record.SaysNothing]; len(servers) > 0 {
		t.Recaps = append(t.Recaps, "Error messages tell the model nothing useful in "+strings.Join(servers, ", ")+".")
	}
	return t
}
