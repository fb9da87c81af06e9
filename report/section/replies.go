package section

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/table"
)

// Reply is a payload with the server that sent it.
type Reply struct {
	record.Payload
	Server string
	Named  table.Cell // the server's name, or blank if the run has only one server
	Place  int        // the server's index in the record
}

func (r *Run) Replies(test func(*record.Payload) bool) (replies []Reply) {
	matching := func(t *record.Target) (payloads []record.Payload) {
		for _, p := range t.Payloads {
			if test(&p) {
				payloads = append(payloads, p)
			}
		}
		return payloads
	}
	servers := r.Servers(func(t *record.Target) (digest string) {
		for _, p := range matching(t) {
			digest += fmt.Sprint(p.Name, p.Outcome, p.ByKey)
		}
		return digest
	})
	for _, s := range servers {
		for _, p := range matching(s.Target) {
			replies = append(replies, Reply{Payload: p, Server: s.Label, Named: ServerCell(servers, s),
				Place: slices.Index(r.Whole.Targets, s.Target)})
		}
	}
	return replies
}

func (r *Run) ManyReplied() bool {
	return len(r.Having(func(t *record.Target) bool { return len(t.Payloads) > 0 })) > ManyServers
}

func isError(p *record.Payload) bool {
	return p.Outcome != record.OutcomeResult || p.Kind == record.KindProbe
}

func Excerpt(body *record.Text) table.Cell {
	return table.Of(body, func(body *record.Text) table.Cell {
		return table.Text(show.Clip(show.SingleSpaced(body.Text), 120))
	})
}

func (r *Run) ErrorReplies() []Reply {
	replies := r.Replies(isError)
	slices.SortStableFunc(replies, func(a, b Reply) int { return strings.Compare(a.Kind+a.Name, b.Kind+b.Name) })
	return replies
}
