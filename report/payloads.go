package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
)

// reply is a payload with the server that sent it.
type reply struct {
	record.Payload
	server string
	named  cell // the server, where there are several
	place  int  // the server's, in the record
}

func (r *Report) replies(test func(*record.Payload) bool) (replies []reply) {
	matching := func(t *record.Target) []record.Payload {
		return slices.DeleteFunc(slices.Clone(t.Payloads), func(p record.Payload) bool { return !test(&p) })
	}
	servers := r.servers(func(t *record.Target) (digest string) {
		for _, p := range matching(t) {
			digest += fmt.Sprint(p.Name, p.Outcome, p.ByKey)
		}
		return digest
	})
	for _, s := range servers {
		for _, p := range matching(s.Target) {
			replies = append(replies, reply{Payload: p, server: s.label, named: serverCell(servers, s),
				place: slices.Index(r.whole.Targets, s.Target)})
		}
	}
	return replies
}

func (r *Report) manyReplied() bool {
	return len(r.having(func(t *record.Target) bool { return len(t.Payloads) > 0 })) > manyServers
}

func bodies(title, what string, replies []reply) *table {
	t := &table{title: title, columns: []column{
		label(what),
		label("server"),
		figure("characters", "characters"),
		figure("tokens", "tokens"),
		figure("binary", "binary_bytes"),
		figure("envelope", "envelope_tokens"),
		label("envelope by key"),
	}}
	for _, p := range replies {
		binary := blank
		if p.BinaryBytes > 0 {
			binary = size(p.BinaryBytes)
		}
		t.add(clippedName(p.Name), p.named, count(p.Body.Characters), count(p.Body.Tokens), binary,
			count(p.EnvelopeTokens), text(tallyText(p.ByKey, 5)))
	}
	return t
}

func succeeded(kind string) func(*record.Payload) bool {
	return func(p *record.Payload) bool {
		return p.Kind == kind && p.Outcome == record.OutcomeResult && p.Body != nil
	}
}

func (r *Report) resourceBodies() *table {
	replies := r.replies(succeeded(record.KindResource))
	t := bodies("Resource bodies", "resource", replies)
	if len(replies) == 0 {
		return t
	}
	first := slices.MinFunc(replies, func(a, b reply) int { return a.place - b.place })
	same := slices.DeleteFunc(slices.Clone(replies), func(p reply) bool { return p.Name != first.Name })
	byTokens := func(a, b reply) int { return a.Body.Tokens - b.Body.Tokens }
	light, heavy := slices.MinFunc(same, byTokens), slices.MaxFunc(same, byTokens)
	least, most := light.Body.Tokens, heavy.Body.Tokens
	if most > least && least > 0 {
		t.findings = []string{fmt.Sprintf("%s is %s from %s and %s from %s (+%s).",
			light.Name, show.Plural(least, "token"), light.server, show.Count(most), heavy.server, share(most-least, least).text)}
	}
	return t
}

func (r *Report) callResults() *table {
	t := bodies("Results of the named calls", "tool", r.replies(succeeded(record.KindCall)))
	t.detail = r.manyReplied()
	return t
}

func isError(p *record.Payload) bool {
	return p.Outcome != record.OutcomeResult || p.Kind == record.KindProbe
}

func singleSpaced(text string) string { return strings.Join(strings.Fields(text), " ") }

func excerpt(body *record.Text) cell {
	return of(body, func(body *record.Text) cell {
		return text(show.Clip(singleSpaced(body.Text), 120))
	})
}

func (r *Report) errorReplies() []reply {
	replies := r.replies(isError)
	slices.SortStableFunc(replies, func(a, b reply) int { return strings.Compare(a.Kind+a.Name, b.Kind+b.Name) })
	return replies
}

func (r *Report) errorPayloads() *table {
	t := &table{
		title:   "Errors, and what reaches the model",
		detail:  r.manyReplied(),
		columns: []column{label("request"), label("server"), label("reply"), figure("tokens", "tokens"), label("it"), label("text")},
	}
	for _, p := range r.errorReplies() {
		t.add(clippedName(p.Name), p.named, text(p.Outcome), textTokens(p.Body), verdictOn(p.Disclosure), excerpt(p.Body))
	}
	return t
}

func (r *Report) errorsByKey() *table {
	replies := slices.DeleteFunc(r.errorReplies(), func(p reply) bool { return p.Body == nil })
	var tallies []map[string]int
	for _, p := range replies {
		tallies = append(tallies, p.ByKey)
	}
	keys, columns := keyColumns(tallies)
	t := &table{
		title:   "Tokens in each error's envelope, by key",
		detail:  true,
		columns: slices.Concat([]column{label("request"), label("server"), figure("total", "envelope_tokens")}, columns),
	}
	for _, p := range replies {
		cells, _ := keyCells(keys, p.ByKey)
		t.add(append([]cell{clippedName(p.Name), p.named, count(p.EnvelopeTokens)}, cells...)...)
	}
	return t
}
