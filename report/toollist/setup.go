package toollist

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/launcher/hosts"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

// ConfigSections contains the sections that cover all the servers in a host's config.
var ConfigSections = []section.Section{
	{ID: "setup", Make: setup, Topic: section.Tools, Rank: 8, Answers: []string{record.ViewSetup}},
	{ID: "collisions", Make: collisions, Topic: section.Tools, Answers: []string{record.ViewReview, record.ViewSetup}},
}

// setup returns the summary table of the servers in a host's config.
func setup(r *section.Run) *table.Table {
	counted := r.Having(section.HasTools)
	if r.Shown.Config == "" || len(counted) == 0 {
		return nil
	}
	t := &table.Table{Title: "Servers in " + r.Shown.Config, Columns: []table.Column{
		table.Label("server"),
		table.Figure("tools", "tools"),
		table.Figure(section.FullJSON, "tokens"),
		table.Figure("share", "percent"),
		table.Figure(sentToModel, "model_tokens"),
		table.Figure("startup", "median_ms"),
		table.Label("note"),
	}}
	var tools, tokens, modelTokens, failed int
	for _, target := range counted {
		tools += target.Tools.Count
		tokens += target.Tools.Tokens
		modelTokens += target.Tools.ModelTokens
	}
	for _, target := range r.Shown.Targets {
		switch {
		case target.Skipped != "":
			t.Add(table.Text(target.Name), table.Blank, table.Blank, table.Blank, table.Blank, table.Blank, table.Text("skipped"))
		case target.Tools == nil:
			failed++
			t.Add(table.Text(target.Name), table.Blank, table.NotMeasured, table.Blank, table.Blank, table.Blank, table.Text("failed"))
		default:
			note := table.Blank
			if section.IsTimed(target) && target.IsConnection() {
				note = table.Text("time to connect")
			}
			t.Add(table.Text(target.Name), table.Count(target.Tools.Count), table.Count(target.Tools.Tokens),
				table.Share(target.Tools.Tokens, tokens),
				modelTokensCell(target.Tools, target.Tools.ModelTokens), section.Median(target.Startup), note)
		}
	}
	slowest := table.Blank
	var notes []string
	if timed := r.Having(section.IsTimed); len(timed) > 0 {
		slowest = section.Median(slices.MaxFunc(timed, section.ByMedian).Startup)
		notes = append(notes, "slowest startup")
	}
	which := "measured"
	if hidden := len(r.Whole.Targets) - len(r.Shown.Targets); hidden > 0 {
		which = "selected"
		notes = append(notes, fmt.Sprintf("excludes %d not selected", hidden))
	}
	if failed > 0 {
		notes = append(notes, fmt.Sprintf("excludes %d that failed", failed))
	}
	total := table.NotMeasured
	if !slices.ContainsFunc(counted, func(target *record.Target) bool { return !hasModelTokens(target.Tools) }) {
		total = table.Count(modelTokens)
		t.Headlines = setupHeadlines(r, len(counted), which, tools, modelTokens)
	}
	t.Add(table.Rest("total"), table.Count(tools), table.Count(tokens), table.Blank, total, slowest,
		table.Text(strings.Join(notes, "; ")))
	t.Recaps = []string{fmt.Sprintf("The %s %s %s, with %s in the full JSON.", show.Plural(len(counted), which+" server"),
		verbFor(len(counted), "list"), show.Plural(tools, "tool"), show.Plural(tokens, "token"))}
	host := hosts.ByID(r.Shown.Targets[0].Labels[record.LabelHost])
	if effects := host.ToolCount(tools); effects != "" {
		t.Findings = append(t.Findings, fmt.Sprintf("%s is too many for %s: %s.", show.Plural(tools, "tool"),
			cmp.Or(host.Name, "some hosts"), effects))
	}
	r.NoteFilters(t)
	return t
}

func collisions(r *section.Run) *table.Table {
	if r.Shown.Config == "" {
		return nil
	}
	owners := map[string][]string{}
	for _, target := range r.Having(section.HasTools) {
		for _, item := range target.Tools.Items {
			owners[item.Name] = append(owners[item.Name], target.Name)
		}
	}
	t := &table.Table{Title: "Duplicate tool names", Columns: []table.Column{table.Label("tool"), table.Label("listed by")}}
	for _, name := range slices.Sorted(maps.Keys(owners)) {
		if len(owners[name]) > 1 {
			t.Add(table.ClippedName(name), table.Text(strings.Join(owners[name], ", ")))
		}
	}
	return t
}
