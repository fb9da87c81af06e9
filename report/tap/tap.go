// Package tap builds the report tables for a log written by mcpfine tap.
package tap

import (
	"fmt"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

// Sections lists the tables of a tap log.
var Sections = []section.Section{
	{ID: "clients", Make: clients, Topic: section.Tap, Answers: []string{record.ViewTap}},
	{ID: "received", Make: received, Topic: section.Tap, Spare: 5, Answers: []string{record.ViewTap}},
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
	t := &table.Table{Title: "Clients that connected", Columns: []table.Column{
		table.Label("client"),
		table.Label("era").Titled("protocol"),
		table.Label("revision").Titled("protocol version"),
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
	t := &table.Table{Title: "Messages received by the server", Columns: []table.Column{
		table.Label("method"), table.Label("server"), table.Figure("messages", "messages"), table.Figure("tokens", "tokens"),
		table.Label("the first one's params").Titled("params of the first message"),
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
	t := &table.Table{Title: "Tool usage", Columns: []table.Column{
		table.Label("tool"),
		table.Label("server"),
		table.Figure("calls", "calls"),
		table.Figure("errors", "errors"),
		table.Figure("no reply", "unanswered"),
		table.Figure("median", "median_ms"),
		table.Figure("p95", "p95_ms"),
		table.Figure("argument tokens", "tokens_in"),
		table.Figure("result tokens", "tokens_out"),
		table.Figure("definition tokens", "definition_tokens"),
	}}
	for _, s := range servers {
		unused, unusedTokens := 0, 0
		for _, tool := range s.Tap.Tools {
			name := table.ClippedName(tool.Name)
			if tool.Calls == 0 && tool.DefinitionTokens != nil {
				unused++
				unusedTokens += *tool.DefinitionTokens
				t.Add(name, section.ServerCell(servers, s), table.Count(0), table.Blank, table.Blank, table.Blank, table.Blank,
					table.Blank, table.Blank, table.Count(*tool.DefinitionTokens))
				continue
			}
			p95 := table.Of(tool.Latency, func(l *record.Timing) table.Cell { return table.MS(l.P95MS) })
			if tool.Latency != nil && len(tool.Latency.SamplesMS) < section.LeastForP95 {
				t.Note("With fewer than 20 calls, p95 is the slowest call.")
			}
			t.Add(name, section.ServerCell(servers, s), table.Count(tool.Calls), table.Count(tool.Errors),
				table.CountIfAny(tool.Unanswered),
				section.Median(tool.Latency), p95, table.Count(tool.TokensIn), table.Count(tool.TokensOut),
				section.OptionalCount(tool.DefinitionTokens))
		}
		if unused > 0 && s.Tools != nil {
			finding := fmt.Sprintf("Never called: %d of %s. Unused definitions take up %s of the %s tokens sent to the model.",
				unused, show.Plural(s.Tools.Count, "tool"), show.Count(unusedTokens), show.Count(s.Tools.ModelTokens))
			t.Findings = append(t.Findings, finding)
		}
	}
	return t
}
