package report

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
)

func (r *Report) erasOverStdio() *table { return r.eras("Eras over stdio", false) }

func (r *Report) erasOverHTTP() *table { return r.eras("Eras over HTTP", true) }

func (r *Report) eras(title string, overHTTP bool) *table {
	servers := r.checked(func(t *record.Target) bool { return hasFacts(t) && t.IsConnection() == overHTTP })
	t := sideBySide(title, servers, label(""))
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
			legacyOnly = append(legacyOnly, s.label)
		}
	}
	for _, question := range questions {
		row := []cell{text(question)}
		for i := range servers {
			row = append(row, text(answers[i][question]))
		}
		t.add(row...)
	}
	t.notes = []string{"A pair of numbers is an HTTP status and a JSON-RPC code. A blank does not apply."}
	if len(legacyOnly) > 0 && len(legacyOnly) < len(servers) {
		t.recaps = []string{fmt.Sprintf("Over %s, %d of %d servers speak the modern protocol, 2026-07-28; not %s.",
			strings.TrimPrefix(title, "Eras over "), len(servers)-len(legacyOnly), len(servers), strings.Join(legacyOnly, ", "))}
	}
	return t
}

func (r *Report) stdout() *table {
	t := &table{title: "Text on stdout that is not MCP", detail: true, columns: []column{
		label("target"), label("when"), figure("lines", "lines"), label("first"), label("the go-sdk's client"),
	}}
	for _, s := range r.checked(func(t *record.Target) bool { return t.Behaviour.Stdout != nil }) {
		out := s.Behaviour.Stdout
		for _, stray := range out.Stray {
			t.add(text(s.label), text(stray.When), count(stray.Lines), text(stray.Sample), text(out.StrictClient))
			t.detail = false
		}
		if len(out.Stray) == 0 {
			t.add(text(s.label), blank, count(0), blank, text(out.StrictClient))
		}
	}
	return t
}

func (r *Report) ladder() *table {
	servers := r.checked(func(t *record.Target) bool { return len(t.Behaviour.Ladder) > 0 })
	if len(servers) == 0 {
		return nil
	}
	t := sideBySide("The token ladder: status, and the challenge's error and parameters", servers, label("token"))
	var lenient []string
	for i, first := range servers[0].Behaviour.Ladder {
		row := []cell{text(first.Token)}
		for _, s := range servers {
			if i >= len(s.Behaviour.Ladder) || s.Behaviour.Ladder[i].Status == 0 {
				row = append(row, notMeasured)
				continue
			}
			reply := s.Behaviour.Ladder[i]
			row = append(row, tokenReplyCell(reply))
			if reply.Token == "no-expiry" && reply.Status < 300 {
				lenient = append(lenient, s.label)
			}
		}
		t.add(row...)
	}
	metadata := []cell{text("resource metadata")}
	for _, s := range servers {
		if c, found := findCheck(s.Checks, "resource-metadata"); found {
			metadata = append(metadata, outcomeCell(c.Outcome, "served", "missing or incomplete"))
		} else {
			metadata = append(metadata, notMeasured)
		}
	}
	t.add(metadata...)
	if len(lenient) > 0 {
		t.findings = []string{"A token that never expires is accepted by " + strings.Join(lenient, ", ") + "."}
	}
	return t
}

// tokenReplyCell is the status, the challenge's error, and the names of its other parameters.
func tokenReplyCell(reply record.Rung) cell {
	words := []string{strconv.Itoa(reply.Status), reply.Challenge["error"]}
	for _, name := range slices.Sorted(maps.Keys(reply.Challenge)) {
		if !strings.HasPrefix(name, "error") {
			words = append(words, name)
		}
	}
	return text(singleSpaced(strings.Join(words, " ")))
}

func (r *Report) sequences() *table {
	t := &table{title: "Answers to the named calls", columns: []column{
		label("target"),
		label("era"),
		label("tool"),
		label("answers"),
		label("verdict"),
	}}
	for _, s := range r.checked(anyTarget) {
		for _, call := range s.Behaviour.Calls {
			answers := show.Clip(strings.Join(call.Answers, ", "), 200)
			t.add(text(s.label), text(call.Era), text(call.Tool), text(answers), sequenceVerdict(call))
		}
	}
	return t
}

func sequenceVerdict(call record.Sequence) cell {
	switch {
	case call.Correct != nil && *call.Correct:
		return text("correct")
	case call.Correct != nil:
		return text("wrong")
	case call.Failed:
		return text("an error")
	default:
		return blank
	}
}

func verdictOn(d *record.Disclosure) cell {
	if d == nil {
		return blank
	}
	return text(strings.TrimSpace(d.Verdict + " " + strings.Join(d.Leaks, ", ")))
}

// disclosure is the failures of real tools, which is where a server's own text shows.
func (r *Report) disclosure() *table {
	t := &table{
		title:   "What a failed call tells the model",
		columns: []column{label("tool"), label("server"), figure("tokens", "tokens"), label("it"), label("text")},
		notes:   []string{"Leaks are found by patterns, so read the text too."},
	}
	serversByVerdict := map[string][]string{}
	for _, p := range r.errorReplies() {
		if p.Kind == record.KindCall && p.Disclosure != nil {
			t.add(clippedName(p.Name), p.named, textTokens(p.Body), verdictOn(p.Disclosure), excerpt(p.Body))
			verdict := p.Disclosure.Verdict
			if !slices.Contains(serversByVerdict[verdict], p.server) {
				serversByVerdict[verdict] = append(serversByVerdict[verdict], p.server)
			}
		}
	}
	if servers := serversByVerdict[record.Leaks]; len(servers) > 0 {
		t.recaps = append(t.recaps, "A failed call passes internals to the model in "+strings.Join(servers, ", ")+".")
	}
	if servers := serversByVerdict[record.SaysNothing]; len(servers) > 0 {
		t.recaps = append(t.recaps, "A failed call tells the model nothing useful in "+strings.Join(servers, ", ")+".")
	}
	return t
}
