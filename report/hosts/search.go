package hosts

import (
	"fmt"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	known "github.com/mcpfine/mcpfine/launcher/hosts"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

func search(r *section.Run) *table.Table {
	servers := measuredServers(r)
	t := &table.Table{Title: "Tools that each host's search finds", Detail: len(servers) > section.ManyServers, Columns: []table.Column{
		table.Label("host"), table.Label("server").AsHeadings(), table.Label("model"), table.Figure("queries", "queries"),
		table.Figure("found", "found"), table.Figure("share found", "found_percent"), table.Figure("came first", "first"),
		table.Figure("share first", "first_percent"),
	}}
	for _, s := range servers {
		for _, run := range s.Hosts {
			switch result := run.Search; {
			case result == nil:
			case result.Error != "":
				t.Add(hostCell(run), section.ServerCell(servers, s), table.Blank, table.Blank, table.NotMeasured)
				t.Note(fmt.Sprintf("The search of %s was not measured: %s.", nameOf(run), result.Error))
			default:
				t.Add(hostCell(run), section.ServerCell(servers, s), table.Text(result.Model), table.Count(result.Queries),
					table.Count(result.Found), table.Share(result.Found, result.Queries), table.Count(result.First),
					table.Share(result.First, result.Queries))
				if result.File == "" {
					t.Note("Each query is a tool's own name, in words. Use --queries FILE to test real prompts.")
				}
			}
		}
	}
	return t
}

func misses(r *section.Run) *table.Table {
	servers := measuredServers(r)
	t := &table.Table{Title: "Queries that did not find their tool", Detail: len(servers) > section.ManyServers, Columns: []table.Column{
		table.Label("query"), table.Label("host").AsHeadings(), table.Label("server"), table.Label("tool"),
		table.Label("advice").UnderItsRow(),
	}}
	most := r.MostExamples()
	for _, s := range servers {
		for _, run := range s.Hosts {
			if run.Search == nil {
				continue
			}
			missed := run.Search.Missed
			for _, miss := range missed[:min(most, len(missed))] {
				t.Add(table.Text(show.Clip(miss.Query.Query, 120)), hostCell(run), section.ServerCell(servers, s),
					table.ClippedName(miss.Tool), table.Text(adviceFor(miss, known.ByID(run.Host))))
			}
			if len(missed) > most {
				t.Add(table.Rest(fmt.Sprintf("(%s more)", show.Count(len(missed)-most))), hostCell(run), section.ServerCell(servers, s))
			}
		}
	}
	t.Note("A miss is a risk, not a failed task: the model can search again, and in Claude Code it also sees every tool's name.")
	return t
}

func adviceFor(miss record.Miss, host known.Host) string {
	if miss.NotOffered {
		return "The server does not list this tool for the model."
	}
	returned := "The search returned nothing."
	if len(miss.Returned) > 0 {
		returned = "The search returned " + show.FirstNames(miss.Returned, 3) + "."
	}
	place := "the description"
	if host.SearchHint != "" {
		place += fmt.Sprintf(" or to _meta[%q]", host.SearchHint)
	}
	if len(miss.Add) == 0 {
		return returned + " The description has every word of the query, so remove those words from tools that they do not fit."
	}
	return fmt.Sprintf("%s If they fit, add these words to %s: %s.", returned, place, strings.Join(miss.Add, ", "))
}
