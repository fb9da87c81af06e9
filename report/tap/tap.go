// Package tap has the sections of a log of tap.
package tap

import (
	"fmt"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

// Sections are those of a log of tap.
var Sections = []section.Section{
	{ID: "clients", Make: clients, Topic: section.Tap, Answers: []string{record.ViewTap}},
	{ID: "received", Make: received, Topic: section.Tap, Answers: []string{record.ViewTap}},
	{ID: "tool-use", Make: toolUse, Topic: section.Tap, Rank: 9, Answers: []string{record.ViewTap}},
}

func tappedServers(r *section.Run) []section.Server {
	return r.Servers(func(t *record.Target) string {
		if t.Tap == nil {
			return ""
		}
		return t.Name
	})
}

func clients(r *section.Run) *table.Table {
	t := &table.Table{Title: "Who connected", Columns: []table.Column{
		table.Label("client"),
		table.Label("era"),
		table.Label("revision"),
		table.Figure("sessions", "sessions"),
		table.Label("server"),
	}}
	for _, s := range tappedServers(r) {
		for _, client := range s.Tap.Clients {
			t.Add(table.Text(client.Name), table.Text(client.Era), table.Text(client.Version), table.Count(client.Sessions),
				table.Text(s.Label))
		}
		if len(s.Tap.Clients) == 0 {
			t.Add(table.Text("(no session was opened)"), table.Blank, table.Blank, table.Blank, table.Text(s.Label))
		}
	}
	return t
}

func received(r *section.Run) *table.Table {
	servers := tappedServers(r)
	t := &table.Table{Title: "What the server received", Columns: []table.Column{
		table.Label("method"), table.Label("server"), table.Figure("messages", "messages"), table.Figure("tokens", "tokens"),
		table.Label("the first one's params"),
	}}
	for _, s := range servers {
		for _, m := range s.Tap.Received {
			t.Add(table.Text(m.Method), section.ServerCell(servers, s), table.Count(m.Count), table.Count(m.Tokens), table.Text(m.Sample))
		}
	}
	return t
}

func toolUse(r *section.Run) *table.Table {
	servers := tappedServers(r)
	t := &table.Table{Title: "Tools in use", Columns: []table.Column{
		table.Label("tool"),
		table.Label("server"),
		table.Figure("calls", "calls"),
		table.Figure("errors", "errors"),
		table.Figure("no reply", "unanswered"),
		table.Figure("median", "median_ms"),
		table.Figure("p95", "p95_ms"),
		table.Figure("tokens in", "tokens_in"),
		table.Figure("tokens out", "tokens_out"),
		table.Figure("definition", "definition_tokens"),
	}}
	for _, s := range servers {
		idle, idleTokens := 0, 0
		for _, tool := range s.Tap.Tools {
			name := table.ClippedName(tool.Name)
			if tool.Calls == 0 && tool.DefinitionTokens != nil {
				idle++
				idleTokens += *tool.DefinitionTokens
				t.Add(name, section.ServerCell(servers, s), table.Count(0), table.Blank, table.Blank, table.Blank, table.Blank,
					table.Blank, table.Blank, table.Count(*tool.DefinitionTokens))
				continue
			}
			p95 := table.Of(tool.Latency, func(l *record.Timing) table.Cell { return table.MS(l.P95MS) })
			if tool.Latency != nil && len(tool.Latency.SamplesMS) < section.LeastForP95 {
				t.Note("Of fewer than 20 calls, the p95 is the slowest.")
			}
			t.Add(name, section.ServerCell(servers, s), table.Count(tool.Calls), table.Count(tool.Errors),
				table.CountIfAny(tool.Unanswered),
				section.Median(tool.Latency), p95, table.Count(tool.TokensIn), table.Count(tool.TokensOut),
				section.OptionalCount(tool.DefinitionTokens))
		}
		if idle > 0 && s.Tools != nil {
			finding := fmt.Sprintf("Paid for and never called: %d of %s, with %s of the %s tokens that hosts pass on.",
				idle, show.Plural(s.Tools.Count, "tool"), show.Count(idleTokens), show.Count(s.Tools.ModelTokens))
			t.Findings = append(t.Findings, finding)
		}
	}
	return t
}
