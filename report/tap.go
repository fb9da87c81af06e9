package report

import (
	"fmt"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
)

func (r *Report) tapped() []server {
	return r.servers(func(t *record.Target) string {
		if t.Tap == nil {
			return ""
		}
		return t.Name
	})
}

func (r *Report) clients() *table {
	t := &table{title: "Who connected", columns: []column{
		label("client"),
		label("era"),
		label("revision"),
		figure("sessions", "sessions"),
		label("server"),
	}}
	for _, s := range r.tapped() {
		for _, client := range s.Tap.Clients {
			t.add(text(client.Name), text(client.Era), text(client.Version), count(client.Sessions), text(s.label))
		}
		if len(s.Tap.Clients) == 0 {
			t.add(text("(no session was opened)"), blank, blank, blank, text(s.label))
		}
	}
	return t
}

func (r *Report) received() *table {
	servers := r.tapped()
	t := &table{title: "What the server received", columns: []column{
		label("method"), label("server"), figure("messages", "messages"), figure("tokens", "tokens"), label("the first one's params"),
	}}
	for _, s := range servers {
		for _, m := range s.Tap.Received {
			t.add(text(m.Method), serverCell(servers, s), count(m.Count), count(m.Tokens), text(m.Sample))
		}
	}
	return t
}

func (r *Report) toolUse() *table {
	servers := r.tapped()
	t := &table{title: "Tools in use", columns: []column{
		label("tool"),
		label("server"),
		figure("calls", "calls"),
		figure("errors", "errors"),
		figure("no reply", "unanswered"),
		figure("median", "median_ms"),
		figure("p95", "p95_ms"),
		figure("tokens in", "tokens_in"),
		figure("tokens out", "tokens_out"),
		figure("definition", "definition_tokens"),
	}}
	for _, s := range servers {
		idle, idleTokens := 0, 0
		for _, tool := range s.Tap.Tools {
			name := clippedName(tool.Name)
			if tool.Calls == 0 && tool.DefinitionTokens != nil {
				idle++
				idleTokens += *tool.DefinitionTokens
				t.add(name, serverCell(servers, s), count(0), blank, blank, blank, blank, blank, blank, count(*tool.DefinitionTokens))
				continue
			}
			p95 := of(tool.Latency, func(l *record.Timing) cell { return ms(l.P95MS) })
			if tool.Latency != nil && len(tool.Latency.SamplesMS) < leastForP95 {
				t.note("Of fewer than 20 calls, the p95 is the slowest.")
			}
			t.add(name, serverCell(servers, s), count(tool.Calls), count(tool.Errors), countIfAny(tool.Unanswered),
				median(tool.Latency), p95, count(tool.TokensIn), count(tool.TokensOut), optionalCount(tool.DefinitionTokens))
		}
		if idle > 0 && s.Tools != nil {
			finding := fmt.Sprintf("Paid for and never called: %d of %s, with %s of the %s tokens that hosts pass on.",
				idle, show.Plural(s.Tools.Count, "tool"), show.Count(idleTokens), show.Count(s.Tools.ModelTokens))
			t.findings = append(t.findings, finding)
		}
	}
	return t
}
