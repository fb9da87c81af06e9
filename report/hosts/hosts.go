// Package hosts has the sections on what real hosts give a model.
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

// Sections are those of the hosts that were run.
var Sections = []section.Section{
	{ID: "servers-by-host", Make: serversByHost, Topic: section.Hosts, Answers: []string{record.ViewHosts}},
	{ID: "hosts", Make: byHost, Topic: section.Hosts, Rank: 7, Answers: []string{record.ViewHosts}},
	{ID: "host-results", Make: results, Topic: section.Hosts, Answers: []string{record.ViewHosts}},
	{ID: "host-losses", Make: losses, Topic: section.Hosts},
}

// visited lists the servers that were shown to some host.
func visited(r *section.Run) []section.Server {
	return r.Servers(func(t *record.Target) (digest string) {
		for _, run := range t.Hosts {
			digest += fmt.Sprint(run.Host, run.Version, run.Error, section.OptionalCount(run.FirstTokens).Text)
		}
		if t.Skipped == record.OnlyInstalled {
			return ""
		}
		return digest
	})
}

func nameOf(run record.HostRun) string { return cmp.Or(known.ByID(run.Host).Name, run.Host) }

// nameAmong adds the version where a server was shown to several of one host.
func nameAmong(s section.Server, run record.HostRun) string {
	return nameOf(run) + strings.Replace(strings.TrimPrefix(s.HostKey(run), run.Host), "@", " ", 1)
}

func hostCell(run record.HostRun) table.Cell {
	return table.Cell{Text: nameOf(run) + " " + run.Version, Plain: run.Host + "@" + run.Version}
}

func notABill(r *section.Run) string {
	return "Counts are " + r.Shown.Encoding + " of the JSON of a host's request, against a server with no tools. They are not a bill."
}

func byHost(r *section.Run) *table.Table {
	servers := visited(r)
	bars := &chart.Stack{Title: "Tokens that the server adds to a host's request", Unit: "tokens", Series: []string{"first request"}}
	t := &table.Table{Title: "What each host gives the model", Chart: bars, Detail: len(servers) > section.ManyServers,
		Columns: []table.Column{
			table.Label("host"),
			table.Label("server").AsHeadings(),
			table.Figure("first request", "first_tokens"),
			table.Figure("after a fetch", "fetched_tokens"),
			table.Label("lost on the way"),
		}}
	t.ChartNote = notABill(r)
	t.Note(t.ChartNote)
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
				bars.Series = []string{"first request", "fetching one tool"}
				t.Note(fetchNote(servers, s, run))
			}
			if len(servers) > 1 {
				row.Label = s.Label + ": " + row.Label
			}
			t.Add(hostCell(run), section.ServerCell(servers, s), table.Count(*run.FirstTokens), fetched, table.Text(lossesInBrief(run)))
			bars.Rows = append(bars.Rows, row)
		}
		if sentence := spanOverHosts(s); sentence != "" && !t.Detail {
			t.Headlines = append(t.Headlines, sentence)
		}
	}
	for i := range bars.Rows {
		bars.Rows[i].Values = bars.Rows[i].Values[:len(bars.Series)]
	}
	if len(bars.Rows) == 0 || t.Detail {
		t.Chart = nil
	}
	t.Claim = cmp.Or(t.Headlines...)
	return t
}

func fetchNote(servers []section.Server, s section.Server, run record.HostRun) string {
	if len(servers) > section.ManyServers {
		return "A host with a second figure defers tools. That figure is of the request after one tool was fetched."
	}
	return fmt.Sprintf("A host with a second figure defers tools. For %s, that figure is of the request after %s was fetched.",
		s.Label, show.Clip(run.FetchedTool, table.LongestName))
}

func spanOverHosts(s section.Server) string {
	runs := slices.DeleteFunc(slices.Clone(s.Hosts), func(run record.HostRun) bool { return run.FirstTokens == nil })
	if len(runs) == 0 {
		return ""
	}
	byTokens := func(a, b record.HostRun) int { return *a.FirstTokens - *b.FirstTokens }
	least, most := slices.MinFunc(runs, byTokens), slices.MaxFunc(runs, byTokens)
	name := func(run record.HostRun) string { return nameAmong(s, run) }
	switch tokens := show.Plural(*least.FirstTokens, "token"); {
	case len(runs) == 1:
		return fmt.Sprintf("%s adds %s to the first request of %s.", s.Label, tokens, name(least))
	case byTokens(least, most) == 0:
		return fmt.Sprintf("%s adds %s to the first request of each.", s.Label, tokens)
	default:
		return fmt.Sprintf("%s adds from %s to the first request, in %s, to %s, in %s.", s.Label, tokens, name(least),
			show.Count(*most.FirstTokens), name(most))
	}
}

func lossesInBrief(run record.HostRun) string {
	const mostKeywords = 4
	var phrases, keywords []string
	for _, loss := range run.Losses {
		switch {
		case loss.Kind == record.LostKeyword:
			keywords = append(keywords, show.Clip(loss.Keyword, 30))
		case loss.Kind == record.LostInstructions && *loss.Kept == 0:
			phrases = append(phrases, "instructions dropped")
		case loss.Kind == record.LostInstructions:
			phrases = append(phrases, "instructions cut at "+show.Count(*loss.Kept))
		default:
			noun, verb, _ := strings.Cut(loss.Kind, " ")
			phrases = append(phrases, show.Plural(loss.Count, noun)+" "+verb)
		}
	}
	if len(keywords) > mostKeywords {
		keywords = append(keywords[:mostKeywords-1], fmt.Sprintf("%d more", len(keywords)-mostKeywords+1))
	}
	if len(keywords) > 0 {
		phrases = append(phrases, "keywords removed: "+strings.Join(keywords, ", "))
	}
	return cmp.Or(strings.Join(phrases, "; "), "nothing")
}

func losses(r *section.Run) *table.Table {
	servers := visited(r)
	t := &table.Table{Title: "What is lost on the way", Detail: true, Columns: []table.Column{
		table.Label("host"), table.Label("server").AsHeadings(), table.Label("loss"), table.Label("keyword"),
		table.Figure("times", "count"), table.Label("first at"), table.Figure("characters kept", "kept"),
	}}
	for _, s := range servers {
		for _, run := range s.Hosts {
			for _, loss := range run.Losses {
				kept := table.Blank
				if loss.Kept != nil {
					kept = table.Count(*loss.Kept)
				}
				t.Add(hostCell(run), section.ServerCell(servers, s), table.Text(loss.Kind), table.ClippedName(loss.Keyword),
					table.Count(loss.Count), table.ClippedName(loss.Example), kept)
			}
		}
	}
	return t
}

func results(r *section.Run) *table.Table {
	servers := visited(r)
	t := &table.Table{Title: "What arrives of each result", Detail: len(servers) > section.ManyServers, Columns: []table.Column{
		table.Label("host"), table.Label("tool").AsHeadings(), table.Label("server"), table.Label("form"),
		table.Figure("tokens", "tokens"), table.Figure("of the result", "kept_percent"), table.Label("note"),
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
					t.Note("Where Codex's model writes code, that code picks the form. This one picks structuredContent, if there is any.")
				}
			}
		}
	}
	return t
}

func arrived(result record.HostResult) []table.Cell {
	if result.Arrival == nil {
		return []table.Cell{table.Blank, table.NotMeasured, table.Blank, table.Text(result.Error)}
	}
	rest := ""
	switch {
	case result.Cut && result.InFile:
		rest = "the rest is put in a file"
	case result.Cut:
		rest = "the rest is cut"
	case result.PictureArrives != nil && *result.PictureArrives:
		rest = "its picture arrives too"
	case result.PictureArrives != nil:
		rest = "its picture does not arrive"
	}
	kept := section.ShareOf(result.KeptPercent, 100)
	if result.KeptPercent < 1 { // the host's own words can match a few by chance
		kept.Text = "under 1%"
	}
	return []table.Cell{table.Text(result.Form), table.Count(result.Tokens), kept, table.Text(rest)}
}
