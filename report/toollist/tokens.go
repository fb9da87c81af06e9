// Package toollist contains the report sections on tokens: tool lists, results, and what can be removed from them.
package toollist

import (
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

// Sections contains the sections on tool lists and results.
var Sections = []section.Section{
	{ID: "tokens", Make: tokenTotals, Topic: section.Tools, Answers: []string{record.ViewTap}},
	{ID: "plan", Make: plan, Topic: section.Tools, Answers: []string{record.ViewTap, record.ViewSetup}},
	{ID: "plan-edits", Make: planEdits, Topic: section.Tools, Answers: []string{record.ViewTap, record.ViewSetup}},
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
	{ID: "choices", Make: optionalSavings, Topic: section.Tools, Spare: 15},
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

// The names of the three ways to count a tool list.
const (
	fullJSON    = "full JSON"
	sentToModel = "sent to the model"
	sentUpFront = "sent up front"
)

// hasModelTokens reports whether the tokens sent to the model were counted. Old records may lack the count, which then reads as zero.
func hasModelTokens(tools *record.Tools) bool { return tools.ModelTokens > 0 || tools.Tokens == 0 }

// modelTokensCell returns a cell for a count that a record only has if it has the tokens sent to the model.
func modelTokensCell(tools *record.Tools, count int) table.Cell {
	if !hasModelTokens(tools) {
		return table.NotMeasured
	}
	return table.Count(count)
}

// tokensAreSecondary reports whether the run counted tool lists only to show them next to startup times.
func tokensAreSecondary(r *section.Run) bool {
	return len(r.Having(section.IsTimed)) > 0 && len(r.Having(func(t *record.Target) bool { return t.Prompts != nil })) == 0
}

func tokenTotals(r *section.Run) *table.Table {
	t := &table.Table{
		Title:  fmt.Sprintf("Tokens in tools/list (%s)", r.Shown.Encoding),
		Detail: tokensAreSecondary(r),
		Columns: []table.Column{
			table.Label("server"),
			table.Figure("tools", "tools"),
			table.Figure(fullJSON, "tokens"),
			table.Figure(sentToModel, "model_tokens"),
			table.Figure(sentUpFront, "deferred_tokens"),
			table.Figure("removable from JSON", "removable_tokens"),
			table.Figure("sent by its host", "host_tokens"),
		},
		Headlines: totalsHeadlines(r),
		Notes: []string{
			"Sent to the model: each tool's name, description and inputSchema, as compact JSON.",
			"Sent up front: an estimate for hosts with tool search, which send only names and instructions.",
			"A model's real count differs, because providers reformat or drop parts of a schema. Use --model NAME to get it.",
		},
	}
	for _, s := range r.ToolLists() {
		t.Add(table.Text(s.Label), table.Count(s.Tools.Count), table.Count(s.Tools.Tokens), modelTokensCell(s.Tools, s.Tools.ModelTokens),
			modelTokensCell(s.Tools, s.Tools.DeferredTokens), table.Count(s.Tools.RemovableTokens), byRule(t, s.Tools.ByRule))
		if s.Instructions == nil {
			t.Note("A saved tools/list reply does not include the server instructions, so they are not counted.")
		}
		if s.Settled != nil {
			t.Note(waitNote(r, s.Settled))
		}
		if len(r.ToolLists()) <= section.ManyServers {
			t.Findings = append(t.Findings, notForTheModel(s)...)
		}
	}
	r.NoteFilters(t)
	return t
}

// notForTheModel describes what a server sends that some or all hosts keep from the model.
func notForTheModel(s section.Server) (sentences []string) {
	appOnly, appTokens, widgetBytes := 0, 0, 0
	for _, item := range s.Tools.Items {
		if item.AppOnly {
			appOnly, appTokens = appOnly+1, appTokens+item.ModelTokens
		}
	}
	if appOnly > 0 {
		sentences = append(sentences, fmt.Sprintf("%s has %s with %s. Claude Code and Codex hide such tools from the model, so they "+
			"send at most %s.", s.Label, show.Plural(appOnly, "app-only tool"), show.Plural(appTokens, "token"),
			show.Count(s.Tools.ModelTokens-appTokens)))
	}
	for _, p := range s.Payloads {
		if p.Kind == record.KindResource && strings.HasPrefix(p.Name, "ui://") {
			widgetBytes += p.BinaryBytes
		}
	}
	var transfers []string
	if s.Tools.IconBytes > 0 {
		transfers = append(transfers, show.Bytes(int64(s.Tools.IconBytes))+" of icons")
	}
	if widgetBytes > 0 {
		transfers = append(transfers, show.Bytes(int64(widgetBytes))+" of ui:// resources")
	}
	if transfers != nil {
		sentences = append(sentences, fmt.Sprintf("%s also transfers %s, which no model reads.", s.Label, strings.Join(transfers, " and ")))
	}
	return sentences
}

func otherListings(r *section.Run) *table.Table {
	t := &table.Table{Title: "Tokens in the instructions and other lists", Detail: tokensAreSecondary(r), Columns: []table.Column{
		table.Label("server"),
		table.Figure("instructions", "instructions_tokens"),
		table.Figure("resources", "resource_list_tokens"),
		table.Figure("templates", "template_list_tokens"),
		table.Figure("prompts", "prompt_list_tokens"),
		table.Figure("skills", "skill_list_tokens"),
	}}
	for _, s := range r.ToolLists() {
		if s.Instructions != nil {
			skills := table.Blank
			if s.Skills != nil {
				skills = section.ListingTokens(s.Skills)
			}
			t.Add(table.Text(s.Label), section.TextTokens(s.Instructions),
				section.ListingTokens(s.Resources), section.ListingTokens(s.ResourceTemplates), section.ListingTokens(s.Prompts), skills)
		}
	}
	hasTokens := func(c table.Cell) bool { return len(c.Values) > 0 && c.Values[0] > 0 }
	if !slices.ContainsFunc(slices.Concat(t.Rows...), hasTokens) {
		t.Detail = true
	}
	return t
}

func tokensByKey(r *section.Run) *table.Table {
	servers := r.ToolLists()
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
		Detail:  tokensAreSecondary(r),
		Columns: slices.Concat([]table.Column{table.Label("server"), table.Figure("total", "tokens")}, columns),
	}
	for _, s := range servers {
		cells, values := section.KeyCells(keys, s.Tools.ByKey)
		t.Add(append([]table.Cell{table.Text(s.Label), table.Count(s.Tools.Tokens)}, cells...)...)
		stack.Rows = append(stack.Rows, chart.StackRow{Label: s.Label, Values: values, Total: show.Count(s.Tools.Tokens)})
	}
	if r.ShowsOneScreen() { // the one-screen summary has no room for the table of models
		for _, model := range r.Models() {
			t.Note(spanOfModel(model, servers))
		}
	}
	t.Recaps = []string{sizeFinding(servers)}
	t.ChartTitle = section.SpanOfBars("The tool list", " tokens", stack)
	return t
}

// sizeFinding describes the largest tool list, and how it differs from the smallest.
func sizeFinding(servers []section.Server) string {
	byTokens := func(a, b section.Server) int { return a.Tools.Tokens - b.Tools.Tokens }
	smallest, largest := slices.MinFunc(servers, byTokens), slices.MaxFunc(servers, byTokens)
	tools := show.Plural(largest.Tools.Count, "tool")
	finding := fmt.Sprintf("%s lists %s in %s of JSON", largest.Label, tools, show.Plural(largest.Tools.Tokens, "token"))
	if largest.Tools.LeftOut > 0 {
		finding = "After filtering, " + finding
	}
	if smallest.Tools.Tokens == largest.Tools.Tokens {
		key := stat.LargestFirst(largest.Tools.ByKey)[0]
		return fmt.Sprintf("%s, %s of them in %s.", finding, table.Share(largest.Tools.ByKey[key], largest.Tools.Tokens).Text, key)
	}
	gap := largest.Tools.Tokens - smallest.Tools.Tokens
	return fmt.Sprintf("%s, %s more than %s: %s.", finding, show.Count(gap), smallest.Label,
		describeGap(largest.Tools.ByKey, smallest.Tools.ByKey))
}

// describeGap names the keys whose token counts differ most, in either direction. It sums the rest, so the parts add up to the gap.
func describeGap(largest, smallest map[string]int) string {
	const most = 3
	excess, sizes := maps.Clone(largest), map[string]int{}
	for key, tokens := range smallest {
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
	servers := r.ToolLists()
	t := &table.Table{
		Title:  "Largest tools",
		Detail: tokensAreSecondary(r) || len(servers) > section.ManyServers,
		Columns: []table.Column{
			table.Label("tool"),
			table.Label("server").AsHeadings(),
			table.Figure(fullJSON, "tokens"),
			table.Figure("share", "percent"),
			table.Figure(sentToModel, "model_tokens"),
			table.Figure("gpt-oss", record.MetricRendered+"gpt-oss"),
			table.Label("heaviest keys").Titled("largest keys").IfThereIsRoom(),
		},
	}
	for _, s := range servers {
		var byTool map[string]int
		if rendering := s.Tools.Rendering("gpt-oss"); rendering != nil {
			byTool = rendering.ByTool
		}
		items := section.LargestItems(s.Tools)
		restTokens, restModelTokens := s.Tools.Tokens, s.Tools.ModelTokens
		for _, item := range items[:min(r.Top, len(items))] {
			t.Add(table.ClippedName(item.Name), section.ServerCell(servers, s), table.Count(item.Tokens),
				table.Share(item.Tokens, s.Tools.Tokens),
				modelTokensCell(s.Tools, item.ModelTokens), table.CountIfAny(byTool[item.Name]),
				table.Text(section.TallyText(item.ByKey, 2)))
			restTokens -= item.Tokens
			restModelTokens -= item.ModelTokens
		}
		if len(items) > r.Top {
			rest := fmt.Sprintf("(%s more)", show.Count(len(items)-r.Top))
			t.Add(table.Rest(rest), section.ServerCell(servers, s), table.Count(restTokens), table.Share(restTokens, s.Tools.Tokens),
				modelTokensCell(s.Tools, restModelTokens))
		}
	}
	largestToolsChart(r, t, servers)
	return t
}

// byRule returns the cell for the tokens that the server's host sends up front, and adds a note that explains the figure.
func byRule(t *table.Table, rule *record.HostRule) table.Cell {
	if rule == nil {
		return table.Blank
	}
	behavior := " sends every tool definition up front."
	if rule.Defers {
		behavior = " uses tool search, so it sends a definition only when the model asks for it."
	}
	t.Note(hosts.ByID(rule.Host).Name + behavior + " The last column estimates what it sends up front; run mcpfine hosts to measure that.")
	return table.Count(rule.Tokens)
}

func waitNote(r *section.Run, settled *record.Settled) string {
	if settled.WatchedMS == 0 {
		return "If the server adds tools after startup, use --settle 3s to wait for them."
	}
	longest := 0.0
	for _, t := range r.Shown.Targets {
		if t.Settled != nil {
			longest = max(longest, t.Settled.WatchedMS)
		}
	}
	return fmt.Sprintf("The tools were counted up to %.1f s after startup, in case any are added late. --settle changes that.",
		longest/1000)
}
