// Package smoke builds the report tables for a smoke test.
package smoke

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

// Sections lists the tables of a smoke test.
var Sections = []section.Section{
	{ID: "smoke", Make: problems, Topic: section.Smoke, Rank: 19, Answers: []string{record.ViewCompare}},
	{ID: "smoke-servers", Make: servers, Topic: section.Smoke},
	{ID: "smoke-hosts", Make: hosts, Topic: section.Smoke},
	{ID: "smoke-untested", Make: untested, Topic: section.Smoke},
	{ID: "smoke-findings", Make: findings, Topic: section.Smoke},
	{ID: "smoke-tools", Make: tools, Topic: section.Smoke},
}

// tested returns the targets that had a smoke test, without the base of a comparison.
func tested(r *section.Run) []*record.Target {
	return r.Having(func(t *record.Target) bool { return t.Smoke != nil && t.Side != record.Base })
}

// problems lists each problem once, with the tools that have it, an example and the fix.
func problems(r *section.Run) *table.Table {
	targets := tested(r)
	t := &table.Table{Title: "What happens when the backend fails", IsList: true, KeepsOrder: true, Detail: len(targets) > 1}
	t.Columns = []table.Column{
		table.Label("problem"), table.Label("target").AsHeadings(), table.Label("example").UnderItsRow(), table.Label("fix").UnderItsRow(),
	}
	for _, target := range targets {
		smoke := target.Smoke
		groups := slices.Concat(record.GroupFindings(smoke.Findings), record.GroupFindings(smoke.Warnings))
		for i, group := range groups {
			first := group[0]
			var example, advice string
			if first.Fails() {
				example = exampleOf(group)
			}
			if first.Fails() && (i == 0 || groups[i-1][0].ID != first.ID) {
				advice = fix(first.ID, target.Identity)
			}
			t.Add(table.Text(describe(group, len(smoke.Tools))), section.TargetCell(targets, target), table.Text(example),
				table.Text(advice))
		}
		if len(groups) > 0 {
			t.Recaps = append(t.Recaps, target.Name+": "+groups[0].Sentence(len(smoke.Tools))+".")
		}
	}
	return t
}

// describe returns a group's sentence, its id and status, and its tools.
func describe(group record.SmokeGroup, tools int) string {
	first, text := group[0], group.Sentence(tools)
	status := first.ID
	switch {
	case first.ID == record.SmokeHiddenFailure:
		status = "warning only"
	case first.Allowed:
		status += ", allowed"
	case first.Old:
		status += ", also in base"
	}
	text += " (" + status + ")"
	if len(group) == 1 || len(group) == tools {
		return text
	}
	var names []string
	for _, f := range group {
		names = append(names, f.Tool)
	}
	return text + ": " + show.FirstNames(names, 3)
}

func exampleOf(group record.SmokeGroup) string {
	const longest = 130
	first, text := group[0], show.Clip(group[0].Detail, longest)
	if first.Tokens != nil {
		quote := fmt.Sprintf(`the model reads (%s): %s`, show.Plural(*first.Tokens, "token"),
			cmp.Or(show.Clip(first.Text, longest), "nothing"))
		text = strings.TrimPrefix(text+"; "+quote, "; ")
	}
	switch {
	case text == "":
		return ""
	case len(group) > 1:
		return "For example, " + first.Tool + ": " + text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

// servers has one row for each server, with the number of tools that have each finding.
func servers(r *section.Run) *table.Table {
	targets := tested(r)
	t := &table.Table{Title: "Tools with problems when the backend fails", Detail: len(targets) == 1}
	t.Columns = []table.Column{table.Label("target"), table.Figure("tools", "tools"), table.Figure("tested", "tested")}
	for _, id := range record.SmokeIDs {
		t.Columns = append(t.Columns, table.Figure(id, strings.ReplaceAll(id, "-", "_")))
	}
	for _, target := range targets {
		smoke := target.Smoke
		row := []table.Cell{table.Text(target.Name), table.Count(len(smoke.Tools)), table.Count(smoke.Tested())}
		counts := map[string]int{}
		for _, f := range smoke.Findings {
			counts[f.ID]++
		}
		for _, id := range record.SmokeIDs {
			row = append(row, table.CountIfAny(counts[id]))
		}
		t.Add(row...)
	}
	t.Note("A tool is tested if it sent an HTTP request. The other columns count the tools with that finding, and are blank for none.")
	return t
}

func hosts(r *section.Run) *table.Table {
	targets := tested(r)
	t := &table.Table{Title: "Hosts that the server contacted", Detail: len(targets) > 1, Columns: []table.Column{
		table.Label("host"), table.Label("target").AsHeadings(), table.Label("contacted"),
	}}
	for _, target := range targets {
		for _, host := range target.Smoke.Hosts {
			var when []string
			if host.AtStartup {
				when = append(when, "at startup")
			}
			if host.Tools > 0 {
				when = append(when, "during the calls of "+show.Plural(host.Tools, "tool"))
			}
			text := strings.Join(when, ", and ")
			if host.NotHTTP {
				text += "; refused, because it is not HTTP"
			}
			t.Add(table.ClippedName(host.Host), section.TargetCell(targets, target), table.Text(text))
		}
	}
	return t
}

// untested groups the tools that were not tested by their reason.
func untested(r *section.Run) *table.Table {
	targets := tested(r)
	t := &table.Table{Title: "Not tested", Detail: len(targets) > 1, Columns: []table.Column{
		table.Label("tools"), table.Label("target").AsHeadings(), table.Label("reason"),
	}}
	for _, target := range targets {
		smoke, names := target.Smoke, map[string][]string{}
		var reasons []string
		for _, tool := range smoke.Tools {
			kind, _, hasQuote := strings.Cut(tool.NotTested, ": ")
			if kind != "" && names[kind] == nil {
				reasons = append(reasons, tool.NotTested)
			}
			names[kind] = append(names[kind], tool.Tool)
			if hasQuote {
				t.Note("If a tool rejected its generated arguments, give it better ones with --call. --table smoke-tools shows each error.")
			}
		}
		for _, reason := range reasons {
			kind, _, _ := strings.Cut(reason, ": ")
			if len(names[kind]) > 1 {
				reason = kind
			}
			t.Add(table.Text(show.FirstNames(names[kind], 3)), section.TargetCell(targets, target), table.Text(show.Clip(reason, 160)))
		}
		if count := smoke.Tested(); len(targets) == 1 && count > 0 && count < len(smoke.Tools) && r.Shown.Verdict.Outcome != record.Pass {
			t.Headlines = append(t.Headlines, fmt.Sprintf(
				"%d of the %d tools reached the backend, and the rest were only tested for crashes.",
				count, len(smoke.Tools)))
		}
	}
	return t
}

func findings(r *section.Run) *table.Table {
	targets := tested(r)
	t := &table.Table{Title: "Every finding of the smoke test", Detail: true, Columns: []table.Column{
		table.Label("tool"), table.Label("target").AsHeadings(), table.Label("id"), table.Label("problem"),
		table.Figure("tokens", "tokens"), table.Label("details").UnderItsRow(), table.Label("result").UnderItsRow(),
	}}
	for _, target := range targets {
		for _, f := range slices.Concat(target.Smoke.Findings, target.Smoke.Warnings) {
			tokens := table.Blank
			if f.Tokens != nil {
				tokens = table.Count(*f.Tokens)
			}
			t.Add(table.ClippedName(f.Tool), section.TargetCell(targets, target), table.Text(f.ID), table.Text(f.Message), tokens,
				table.Text(f.Detail), table.Text(f.Text))
		}
	}
	return t
}

func tools(r *section.Run) *table.Table {
	targets := tested(r)
	t := &table.Table{Title: "Every tool in the smoke test", Detail: true, Columns: []table.Column{
		table.Label("tool"), table.Label("target").AsHeadings(), table.Label("first request, or why it was not tested"),
		table.Label("arguments").UnderItsRow(),
	}}
	for _, target := range targets {
		for _, tool := range target.Smoke.Tools {
			outcome := "not tested: " + tool.NotTested
			if tool.NotTested == "" && len(tool.Requests) > 0 {
				outcome = tool.Requests[0].Method + " " + tool.Requests[0].URL
			}
			t.Add(table.ClippedName(tool.Tool), section.TargetCell(targets, target), table.Text(outcome),
				table.Text(string(tool.Arguments)))
		}
	}
	return t
}
