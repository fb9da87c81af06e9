// Package hosts builds the report sections that show what real hosts send to a model.
package hosts

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	known "github.com/mcpfine/mcpfine/launcher/hosts"
	"github.com/mcpfine/mcpfine/report/chart"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

// Sections lists the report sections for the hosts that were run.
var Sections = []section.Section{
	{ID: "servers-by-host", Make: serversByHost, Topic: section.Hosts, Answers: []string{record.ViewHosts}},
	{ID: "hosts", Make: byHost, Topic: section.Hosts, Rank: 7, Answers: []string{record.ViewHosts}},
	{ID: "host-results", Make: results, Topic: section.Hosts, Answers: []string{record.ViewHosts}},
	{ID: "tool-search", Make: search, Topic: section.Hosts, Answers: []string{record.ViewHosts}},
	{ID: "search-misses", Make: misses, Topic: section.Hosts, Answers: []string{record.ViewHosts}},
	{ID: "host-losses", Make: losses, Topic: section.Hosts},
}

// measuredServers returns the servers that were measured in at least one host.
func measuredServers(r *section.Run) []section.Server {
	return r.Servers(func(t *record.Target) (digest string) {
		for _, run := range t.Hosts {
			digest += fmt.Sprint(run.Host, run.Version, run.Error, section.OptionalCount(run.FirstTokens).Text)
			if run.Search != nil {
				digest += fmt.Sprint(run.Search.Found, run.Search.First)
			}
		}
		if t.Skipped == record.OnlyInstalled {
			return ""
		}
		return digest
	})
}

func nameOf(run record.HostRun) string { return cmp.Or(known.ByID(run.Host).Name, run.Host) }

// nameAmong returns the host's name, with its version if the server was measured in several versions of that host.
func nameAmong(s section.Server, run record.HostRun) string {
	return nameOf(run) + strings.Replace(strings.TrimPrefix(s.HostKey(run), run.Host), "@", " ", 1)
}

func hostCell(run record.HostRun) table.Cell {
	return table.Cell{Text: nameOf(run) + " " + run.Version, Plain: run.Host + "@" + run.Version}
}

func countingNote(r *section.Run) string {
	return "Each count is the " + r.Shown.Encoding + " tokens in the JSON of the host's request, minus the same request for a server " +
		"with no tools. It is not what a provider would bill."
}

func byHost(r *section.Run) *table.Table {
	servers := measuredServers(r)
	bars := &chart.Stack{Title: "Tokens that the server adds to a host's request", Unit: "tokens", Series: []string{"first request"}}
	t := &table.Table{Title: "Tokens that each host sends to the model", Chart: bars, Detail: len(servers) > section.ManyServers,
		Columns: []table.Column{
			table.Label("host"),
			table.Label("server").AsHeadings(),
			table.Figure("first request", "first_tokens"),
			table.Figure("after loading one tool", "fetched_tokens"),
			table.Label("lost on the way").Titled("dropped or truncated by the host"),
			table.Label("model").OnlyInCSV(),
		}}
	t.ChartNote = countingNote(r)
	t.Note(t.ChartNote)
	if dropsTools(servers) {
		t.Note("Hosts do not say why they drop a tool. It can be the schema, or the host's own policy when it runs without a user.")
	}
	var models []string
	for _, s := range servers {
		for _, run := range s.Hosts {
			if run.FirstTokens == nil {
				t.Add(hostCell(run), section.ServerCell(servers, s), table.NotMeasured)
				continue
			}
			row := chart.StackRow{Label: hostCell(run).Text, Values: []float64{float64(*run.FirstTokens), 0},
				Total: show.Count(*run.FirstTokens)}
			fetched := table.Blank
			if run.FetchedTokens != nil {
				fetched, row.Values[1] = table.Count(*run.FetchedTokens), float64(max(0, *run.FetchedTokens-*run.FirstTokens))
				row.Total += ", then " + fetched.Text
				bars.Series = []string{"first request", "loading one tool"}
				t.Note(fetchNote(servers, s, run))
			}
			if len(servers) > 1 {
				row.Label = s.Label + ": " + row.Label
			}
			t.Add(hostCell(run), section.ServerCell(servers, s), table.Count(*run.FirstTokens), fetched, table.Text(lossesInBrief(run)),
				table.Text(run.Model))
			if model := nameOf(run) + " with " + show.Clip(run.Model, 40); run.Model != "" && !slices.Contains(models, model) {
				models = append(models, model)
			}
			bars.Rows = append(bars.Rows, row)
		}
		if sentence := hostsHeadline(s); sentence != "" && !t.Detail {
			t.Headlines = append(t.Headlines, sentence)
		}
	}
	if models != nil {
		t.Note("What a host sends can depend on the model. These figures hold for " + strings.Join(models, ", ") + ".")
	}
	for i := range bars.Rows {
		bars.Rows[i].Values = bars.Rows[i].Values[:len(bars.Series)]
	}
	if len(bars.Rows) == 0 || t.Detail {
		t.Chart = nil
	}
	t.ChartTitle = cmp.Or(t.Headlines...)
	return t
}

func fetchNote(servers []section.Server, s section.Server, run record.HostRun) string {
	if len(servers) > section.ManyServers {
		return "Some hosts send a tool's definition only when the model asks for it. The second count is the request after that."
	}
	return fmt.Sprintf("Hosts with tool search send a definition only when the model asks for it. "+
		"To measure that, a scripted model asked for %s's %s. The other hosts send every definition up front.", s.Label,
		show.Clip(run.FetchedTool, table.LongestName))
}

// hostsHeadline returns the headline for a server: the smallest and largest number of tokens that it adds to a first request.
func hostsHeadline(s section.Server) string {
	var runs []record.HostRun
	for _, run := range s.Hosts {
		if run.FirstTokens != nil {
			runs = append(runs, run)
		}
	}
	if len(runs) == 0 {
		return ""
	}
	byTokens := func(a, b record.HostRun) int { return *a.FirstTokens - *b.FirstTokens }
	least, most := slices.MinFunc(runs, byTokens), slices.MaxFunc(runs, byTokens)
	name := func(run record.HostRun) string { return nameAmong(s, run) }
	switch tokens := show.Plural(*least.FirstTokens, "token"); {
	case len(runs) == 1:
		return fmt.Sprintf("%s adds %s to the first request in %s.", s.Label, tokens, name(least))
	case byTokens(least, most) == 0:
		return fmt.Sprintf("%s adds %s to the first request in every host measured.", s.Label, tokens)
	default:
		return fmt.Sprintf("%s adds between %s (%s) and %s (%s) to a host's first request.", s.Label, tokens, name(least),
			show.Plural(*most.FirstTokens, "token"), name(most))
	}
}

// lossesInBrief summarizes what a host dropped or truncated, for one table cell.
func lossesInBrief(run record.HostRun) string {
	const mostKeywords = 4
	var phrases, keywords []string
	for _, loss := range run.Losses {
		switch {
		case loss.Kind == record.LostKeyword:
			keywords = append(keywords, show.Clip(loss.Keyword, 30))
		case loss.Kind == record.LostTool && loss.Count == 1:
			phrases = append(phrases, "1 tool dropped ("+show.Clip(loss.Example, 40)+")")
		case loss.Kind == record.LostInstructions && *loss.Kept == 0:
			phrases = append(phrases, "instructions dropped")
		case loss.Kind == record.LostInstructions:
			phrases = append(phrases, "instructions truncated to "+show.Plural(*loss.Kept, "character"))
		default:
			noun, verb, _ := strings.Cut(lossText(loss.Kind), " ")
			phrases = append(phrases, show.Plural(loss.Count, noun)+" "+verb)
		}
	}
	if len(keywords) > mostKeywords {
		keywords = append(keywords[:mostKeywords-1], fmt.Sprintf("%d more", len(keywords)-mostKeywords+1))
	}
	if len(keywords) > 0 {
		phrases = append(phrases, "schema keywords removed: "+strings.Join(keywords, ", "))
	}
	return cmp.Or(strings.Join(phrases, "; "), "nothing")
}

// lossText returns the display text for a kind of loss, such as "description truncated".
func lossText(kind string) string { return strings.Replace(kind, " cut", " truncated", 1) }

func losses(r *section.Run) *table.Table {
	servers := measuredServers(r)
	t := &table.Table{Title: "What each host drops or truncates", Detail: true, Columns: []table.Column{
		table.Label("host"), table.Label("server").AsHeadings(), table.Label("loss").Titled("change"), table.Label("keyword"),
		table.Figure("count", "count"), table.Label("first at").Titled("first example"), table.Figure("characters kept", "kept"),
	}}
	for _, s := range servers {
		for _, run := range s.Hosts {
			for _, loss := range run.Losses {
				kept := table.Blank
				if loss.Kept != nil {
					kept = table.Count(*loss.Kept)
				}
				kind := table.Cell{Text: lossText(loss.Kind), Plain: loss.Kind}
				t.Add(hostCell(run), section.ServerCell(servers, s), kind, table.ClippedName(loss.Keyword),
					table.Count(loss.Count), table.ClippedName(loss.Example), kept)
			}
		}
	}
	return t
}

func results(r *section.Run) *table.Table {
	servers := measuredServers(r)
	t := &table.Table{Title: "Tool results as the model receives them", Detail: len(servers) > section.ManyServers, Columns: []table.Column{
		table.Label("host"), table.Label("tool").AsHeadings(), table.Label("server"), table.Label("form").Titled("content sent"),
		table.Figure("tokens", "tokens"), table.Figure("share sent", "kept_percent"), table.Label("note"),
	}}
	for _, s := range servers {
		for call := 0; slices.ContainsFunc(s.Hosts, func(run record.HostRun) bool { return call < len(run.Results) }); call++ {
			for _, run := range s.Hosts {
				if call < len(run.Results) {
					result := run.Results[call]
					t.Add(append([]table.Cell{hostCell(run), table.ClippedName(result.Tool), section.ServerCell(servers, s)},
						arrived(result)...)...)
				}
				if run.Host == "codex" {
					t.Note("When Codex's model calls tools from code, that code decides which content is sent. " +
						"mcpfine's scripted model sends structuredContent if the result has it.")
				}
			}
		}
	}
	return t
}

// arrived returns the cells that describe how much of a tool result reached the model.
func arrived(result record.HostResult) []table.Cell {
	if result.Arrival == nil {
		return []table.Cell{table.Blank, table.NotMeasured, table.Blank, table.Text(result.Error)}
	}
	rest := ""
	switch {
	case result.Cut && result.InFile:
		rest = "the rest is moved to a file"
	case result.Cut:
		rest = "the rest is truncated"
	case result.PictureArrives != nil && *result.PictureArrives:
		rest = "the image is also sent"
	case result.PictureArrives != nil:
		rest = "the image is not sent"
	}
	kept := section.ShareOf(result.KeptPercent, 100)
	if result.KeptPercent < 1 { // a few words of the host's own message can match by chance
		kept.Text = "under 1%"
	}
	return []table.Cell{table.Text(result.Form), table.Count(result.Tokens), kept, table.Text(rest)}
}

func dropsTools(servers []section.Server) bool {
	for _, s := range servers {
		for _, run := range s.Hosts {
			if slices.ContainsFunc(run.Losses, func(loss record.Loss) bool { return loss.Kind == record.LostTool }) {
				return true
			}
		}
	}
	return false
}
