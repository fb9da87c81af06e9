// Package toollist has the sections on tokens: catalogues, results and what can be removed from them.
package toollist

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/stat"
	"github.com/mcpfine/mcpfine/launcher/hosts"
	"github.com/mcpfine/mcpfine/report/chart"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

// Sections are those of catalogues and results.
var Sections = []section.Section{
	{ID: "tokens", Make: tokenTotals, Topic: section.Tools, Answers: []string{record.ViewTap}},
	{ID: "rendered", Make: rendered, Topic: section.Tools, Answers: []string{record.ViewSession}},
	{ID: "ranking", Make: ranking, Topic: section.Tools, Answers: []string{record.ViewSetup}},
	{
		ID: "providers", Make: providers, Topic: section.Tools, AlsoUnder: section.Topics{section.Check},
		Answers: []string{record.ViewSetup},
	},
	{ID: "refusals", Make: refusals, Topic: section.Tools, AlsoUnder: section.Topics{section.Check}},
	{ID: "tokens-by-key", Make: tokensByKey, Topic: section.Tools, Rank: 15, Spare: 11, Answers: []string{record.ViewSuite}},
	{ID: "tools", Make: tokensByTool, Topic: section.Tools, Spare: 17},
	{ID: "treemap", Make: treemap, Topic: section.Tools, Rank: 18},
	{ID: "descriptions", Make: descriptions, Topic: section.Tokens, Spare: 3},
	{ID: "unseen", Make: unseen, Topic: section.Tools, Rank: 17, Spare: 8},
	{ID: "paths", Make: paths, Topic: section.Tools, Answers: []string{record.ViewTap, record.ViewSetup}},
	{ID: "savings", Make: safeSavings, Topic: section.Tools, Rank: 16, Answers: []string{record.ViewTap}},
	{ID: "choices", Make: choices, Topic: section.Tools, Spare: 15},
	{ID: "places", Make: places, Topic: section.Tools},
	{ID: "context", Make: contextCost, Topic: section.Tools, Answers: []string{record.ViewTap, record.ViewSetup}},
	{ID: "listings", Make: otherListings, Topic: section.Tools, Spare: 2},
	{ID: "resources", Make: resourceBodies, Topic: section.Tokens, Spare: 4, Answers: []string{record.ViewSuite}},
	{
		ID: "calls", Make: callResults, Topic: section.Calls, AlsoUnder: section.Topics{section.Check, section.Session},
		Answers: []string{record.ViewTap},
	},
	{
		ID: "result-paths", Make: resultPaths, Topic: section.Calls, AlsoUnder: section.Topics{section.Check, section.Session},
		Answers: []string{record.ViewSession, record.ViewTap},
	},
	{
		ID: "result-savings", Make: resultSavings, Topic: section.Calls, AlsoUnder: section.Topics{section.Check, section.Session},
		Answers: []string{record.ViewSession, record.ViewTap},
	},
}

// tokensAreAside is true of a run that counted catalogues only to show them beside start-up times.
func tokensAreAside(r *section.Run) bool {
	return len(r.Having(section.IsTimed)) > 0 && len(r.Having(func(t *record.Target) bool { return t.Prompts != nil })) == 0
}

func tokenTotals(r *section.Run) *table.Table {
	t := &table.Table{
		Title:  fmt.Sprintf("Tokens in tools/list (%s)", r.Shown.Encoding),
		Detail: tokensAreAside(r),
		Columns: []table.Column{
			table.Label("server"),
			table.Figure("tools", "tools"),
			table.Figure("all keys", "tokens"),
			table.Figure("passed on", "model_tokens"),
			table.Figure("loads first", "deferred_tokens"),
			table.Figure("removable", "removable_tokens"),
			table.Figure("in its host", "host_tokens"),
		},
		Notes: []string{
			"Hosts pass on each tool's name, description and inputSchema, counted here as compact JSON; a model's own form can be " +
				"a tenth of that or twice as much, and --model counts it. " +
				"A host that defers tools loads names and instructions first. " + section.TokenizerCaveat,
		},
	}
	for _, s := range r.Catalogues() {
		t.Add(table.Text(s.Label), table.Count(s.Tools.Count), table.Count(s.Tools.Tokens), table.Count(s.Tools.ModelTokens),
			table.Count(s.Tools.DeferredTokens), table.Count(s.Tools.RemovableTokens), byRule(t, s.Tools.ByRule))
		if s.Instructions == nil {
			t.Note("A saved reply has no instructions, so none are counted for it.")
		}
		if s.Settled != nil {
			t.Note(howLongWatched(s.Settled))
		}
	}
	r.NoteFilters(t)
	return t
}

func otherListings(r *section.Run) *table.Table {
	t := &table.Table{Title: "Tokens in the instructions and other listings", Detail: tokensAreAside(r), Columns: []table.Column{
		table.Label("server"),
		table.Figure("instructions", "instructions_tokens"),
		table.Figure("resources", "resource_list_tokens"),
		table.Figure("templates", "template_list_tokens"),
		table.Figure("prompts", "prompt_list_tokens"),
	}}
	for _, s := range r.Catalogues() {
		if s.Instructions != nil {
			t.Add(table.Text(s.Label), section.TextTokens(s.Instructions),
				section.ListingTokens(s.Resources), section.ListingTokens(s.ResourceTemplates), section.ListingTokens(s.Prompts))
		}
	}
	return t
}

func tokensByKey(r *section.Run) *table.Table {
	servers := r.Catalogues()
	var tallies []map[string]int
	for _, s := range servers {
		tallies = append(tallies, s.Tools.ByKey)
	}
	keys, columns := section.KeyColumns(tallies)
	if len(keys) == 0 {
		return nil
	}
	stack := &chart.Stack{Title: "Tokens in tools/list, by key", Unit: "tokens", Series: keys}
	t := &table.Table{
		Title:   stack.Title,
		Chart:   stack,
		Detail:  tokensAreAside(r),
		Columns: slices.Concat([]table.Column{table.Label("server"), table.Figure("total", "tokens")}, columns),
	}
	for _, s := range servers {
		cells, values := section.KeyCells(keys, s.Tools.ByKey)
		t.Add(append([]table.Cell{table.Text(s.Label), table.Count(s.Tools.Tokens)}, cells...)...)
		stack.Rows = append(stack.Rows, chart.StackRow{Label: s.Label, Values: values, Total: show.Count(s.Tools.Tokens)})
	}
	if r.ShowsOneScreen() { // which has no room for the models' own table
		for _, model := range r.Models() {
			t.Note(spanOfModel(model, servers))
		}
	}
	t.Recaps = []string{catalogueFinding(servers)}
	t.Claim = section.SpanOfBars("The catalogue", " tokens", stack)
	return t
}

func catalogueFinding(servers []section.Server) string {
	byTokens := func(a, b section.Server) int { return a.Tools.Tokens - b.Tools.Tokens }
	light, heavy := slices.MinFunc(servers, byTokens), slices.MaxFunc(servers, byTokens)
	tools := show.Plural(heavy.Tools.Count, "tool")
	finding := fmt.Sprintf("%s lists %s in %s", heavy.Label, tools, show.Plural(heavy.Tools.Tokens, "token"))
	if heavy.Tools.LeftOut > 0 {
		finding = "As filtered, " + finding
	}
	if light.Tools.Tokens == heavy.Tools.Tokens {
		key := stat.LargestFirst(heavy.Tools.ByKey)[0]
		return fmt.Sprintf("%s, %s of them in %s.", finding, table.Share(heavy.Tools.ByKey[key], heavy.Tools.Tokens).Text, key)
	}
	gap := heavy.Tools.Tokens - light.Tools.Tokens
	return fmt.Sprintf("%s, %s more than %s: %s.", finding, show.Count(gap), light.Label, partsOfAGap(heavy.Tools.ByKey, light.Tools.ByKey))
}

// partsOfAGap names the keys that differ most, in either direction, and the rest together, so that the parts sum to the gap.
func partsOfAGap(heavy, light map[string]int) string {
	const most = 3
	excess, sizes := maps.Clone(heavy), map[string]int{}
	for key, tokens := range light {
		excess[key] -= tokens
	}
	for key, tokens := range excess {
		sizes[key] = max(tokens, -tokens)
	}
	var parts []string
	rest := 0
	for _, key := range stat.LargestFirst(sizes) {
		if len(parts) < most && excess[key] != 0 {
			parts = append(parts, section.SignedCount(excess[key])+" in "+show.Clip(key, 30))
		} else {
			rest += excess[key]
		}
	}
	if rest != 0 {
		parts = append(parts, section.SignedCount(rest)+" in the other keys")
	}
	return strings.Join(parts, ", ")
}

func tokensByTool(r *section.Run) *table.Table {
	servers := r.Catalogues()
	t := &table.Table{
		Title:  "Heaviest tools",
		Detail: tokensAreAside(r) || len(servers) > section.ManyServers,
		Columns: []table.Column{
			table.Label("tool"),
			table.Label("server"),
			table.Figure("all keys", "tokens"),
			table.Figure("share", "percent"),
			table.Figure("passed on", "model_tokens"),
			table.Figure("gpt-oss", record.MetricRendered+"gpt-oss"),
			table.Label("heaviest keys").IfThereIsRoom(),
		},
	}
	for _, s := range servers {
		byTool := cmp.Or(s.Tools.Rendering("gpt-oss"), &record.Rendering{}).ByTool
		items := section.HeaviestItems(s.Tools)
		restTokens, restModelTokens := s.Tools.Tokens, s.Tools.ModelTokens
		for _, item := range items[:min(r.Top, len(items))] {
			t.Add(table.ClippedName(item.Name), section.ServerCell(servers, s), table.Count(item.Tokens),
				table.Share(item.Tokens, s.Tools.Tokens),
				table.Count(item.ModelTokens), table.CountIfAny(byTool[item.Name]), table.Text(section.TallyText(item.ByKey, 2)))
			restTokens -= item.Tokens
			restModelTokens -= item.ModelTokens
		}
		if len(items) > r.Top {
			rest := fmt.Sprintf("(%s more)", show.Count(len(items)-r.Top))
			t.Add(table.Rest(rest), section.ServerCell(servers, s), table.Count(restTokens), table.Share(restTokens, s.Tools.Tokens),
				table.Count(restModelTokens))
		}
	}
	heaviestToolsChart(r, t, servers)
	return t
}

// byRule says in a note what the figure holds.
func byRule(t *table.Table, rule *record.HostRule) table.Cell {
	if rule == nil {
		return table.Blank
	}
	way := " gives the model every definition from the start."
	if rule.Defers {
		way = " defers tools, and adds a definition only when the model fetches it."
	}
	t.Note(hosts.ByID(rule.Host).Name + way + " The last column is what it loads first, by that rule; mcpfine hosts measures it.")
	return table.Count(rule.Tokens)
}

func howLongWatched(settled *record.Settled) string {
	if settled.WatchedMS == 0 {
		return "A list that is not declared to change was counted at once; --settle 3s waits for tools that come later."
	}
	return fmt.Sprintf("The list was watched for %.1f s after the start; --settle changes that.", settled.WatchedMS/1000)
}
