package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/stat"
	"github.com/mcpfine/mcpfine/report/chart"
)

func (r *Report) catalogues() []server {
	return r.servers(func(t *record.Target) string {
		if t.Tools == nil {
			return ""
		}
		return fmt.Sprint(t.Tools.Count, t.Tools.ByKey, textTokens(t.Instructions), listingTokens(t.Resources), listingTokens(t.Prompts),
			len(t.Tools.Rendered))
	})
}

// tokensAreAside is true of a run that counted catalogues only to show them beside start-up times.
func (r *Report) tokensAreAside() bool {
	return len(r.having(isTimed)) > 0 && len(r.having(func(t *record.Target) bool { return t.Prompts != nil })) == 0
}

func textTokens(t *record.Text) cell {
	return of(t, func(t *record.Text) cell { return count(t.Tokens) })
}

func listingTokens(l *record.Listing) cell {
	return of(l, func(l *record.Listing) cell { return count(l.Tokens) })
}

func (r *Report) tokenTotals() *table {
	t := &table{
		title:  fmt.Sprintf("Tokens in tools/list (%s)", r.run.Encoding),
		detail: r.tokensAreAside(),
		columns: []column{
			label("server"),
			figure("tools", "tools"),
			figure("all keys", "tokens"),
			figure("passed on", "model_tokens"),
			figure("loads first", "deferred_tokens"),
			figure("removable", "removable_tokens"),
		},
		notes: []string{
			"Hosts pass on each tool's name, description and inputSchema, counted here as compact JSON; a model's own form can be " +
				"a tenth of that or twice as much, and --model counts it. " +
				"A host that defers tools loads names and instructions first. " + tokenizerCaveat,
		},
	}
	for _, s := range r.catalogues() {
		t.add(text(s.label), count(s.Tools.Count), count(s.Tools.Tokens), count(s.Tools.ModelTokens),
			count(s.Tools.DeferredTokens), count(s.Tools.RemovableTokens))
		if s.Instructions == nil {
			t.note("A saved reply has no instructions, so none are counted for it.")
		}
	}
	r.noteFilters(t)
	return t
}

// filters says which catalogues are not counted whole.
func (r *Report) filters() (sentences []string) {
	for _, s := range r.catalogues() {
		if s.Tools.LeftOut > 0 {
			sentences = append(sentences,
				fmt.Sprintf("A filter leaves out %s of %s.", show.Plural(s.Tools.LeftOut, "more tool"), r.shorten(s.label)))
		}
	}
	return sentences
}

func (r *Report) noteFilters(t *table) {
	for _, sentence := range r.filters() {
		t.note(sentence)
	}
}

func (r *Report) otherListings() *table {
	t := &table{title: "Tokens in the instructions and other listings", detail: r.tokensAreAside(), columns: []column{
		label("server"),
		figure("instructions", "instructions_tokens"),
		figure("resources", "resource_list_tokens"),
		figure("templates", "template_list_tokens"),
		figure("prompts", "prompt_list_tokens"),
	}}
	for _, s := range r.catalogues() {
		if s.Instructions != nil {
			t.add(text(s.label), textTokens(s.Instructions),
				listingTokens(s.Resources), listingTokens(s.ResourceTemplates), listingTokens(s.Prompts))
		}
	}
	return t
}

const otherKeys = "other keys"

// keyColumns picks the heaviest keys across tallies, and one more for all the rest if there are many.
func keyColumns(tallies []map[string]int) (keys []string, columns []column) {
	const most = 7
	total := map[string]int{}
	for _, tally := range tallies {
		for key, tokens := range tally {
			total[key] += tokens
		}
	}
	keys = stat.LargestFirst(total)
	if len(keys) > most {
		keys = append(keys[:most-1], otherKeys)
	}
	for _, key := range keys {
		columns = append(columns, figure(show.Clip(key, 30), key))
	}
	return keys, columns
}

// keyCells spreads a tally over the keys, so that the cells sum to its total.
func keyCells(keys []string, tally map[string]int) (cells []cell, values []float64) {
	counts := make([]int, len(keys))
	for key, tokens := range tally {
		i := slices.Index(keys, key)
		if i < 0 {
			i = len(keys) - 1 // otherKeys
		}
		counts[i] += tokens
	}
	for _, tokens := range counts {
		cells = append(cells, count(tokens))
		values = append(values, float64(tokens))
	}
	return cells, values
}

func (r *Report) tokensByKey() *table {
	servers := r.catalogues()
	var tallies []map[string]int
	for _, s := range servers {
		tallies = append(tallies, s.Tools.ByKey)
	}
	keys, columns := keyColumns(tallies)
	if len(keys) == 0 {
		return nil
	}
	stack := &chart.Stack{Title: "Tokens in tools/list, by key", Unit: "tokens", Series: keys}
	t := &table{
		title:   stack.Title,
		chart:   stack,
		detail:  r.tokensAreAside(),
		columns: slices.Concat([]column{label("server"), figure("total", "tokens")}, columns),
	}
	for _, s := range servers {
		cells, values := keyCells(keys, s.Tools.ByKey)
		t.add(append([]cell{text(s.label), count(s.Tools.Tokens)}, cells...)...)
		stack.Rows = append(stack.Rows, chart.StackRow{Label: s.label, Values: values, Total: show.Count(s.Tools.Tokens)})
	}
	if r.showsOneScreen() { // which has no room for the models' own table
		for _, model := range r.models() {
			t.note(spanOfModel(model, servers))
		}
	}
	t.recaps = []string{catalogueFinding(servers)}
	t.claim = spanOfBars("The catalogue", " tokens", stack)
	return t
}

func catalogueFinding(servers []server) string {
	byTokens := func(a, b server) int { return a.Tools.Tokens - b.Tools.Tokens }
	light, heavy := slices.MinFunc(servers, byTokens), slices.MaxFunc(servers, byTokens)
	tools := show.Plural(heavy.Tools.Count, "tool")
	finding := fmt.Sprintf("%s lists %s in %s", heavy.label, tools, show.Plural(heavy.Tools.Tokens, "token"))
	if heavy.Tools.LeftOut > 0 {
		finding = "As filtered, " + finding
	}
	if light.Tools.Tokens == heavy.Tools.Tokens {
		key := stat.LargestFirst(heavy.Tools.ByKey)[0]
		return fmt.Sprintf("%s, %s of them in %s.", finding, share(heavy.Tools.ByKey[key], heavy.Tools.Tokens).text, key)
	}
	gap := heavy.Tools.Tokens - light.Tools.Tokens
	return fmt.Sprintf("%s, %s more than %s: %s.", finding, show.Count(gap), light.label, partsOfAGap(heavy.Tools.ByKey, light.Tools.ByKey))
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
			parts = append(parts, signedCount(excess[key])+" in "+show.Clip(key, 30))
		} else {
			rest += excess[key]
		}
	}
	if rest != 0 {
		parts = append(parts, signedCount(rest)+" in the other keys")
	}
	return strings.Join(parts, ", ")
}

// manyServers is how many servers make a list for each too long for the terminal.
const manyServers = 3

// serverCell names the server only where a table has several.
func serverCell(servers []server, s server) cell {
	if len(servers) == 1 {
		return blank
	}
	return text(s.label)
}

func (r *Report) tokensByTool() *table {
	servers := r.catalogues()
	t := &table{
		title:  "Heaviest tools",
		detail: r.tokensAreAside() || len(servers) > manyServers,
		columns: []column{
			label("tool"),
			label("server"),
			figure("all keys", "tokens"),
			figure("share", "percent"),
			figure("passed on", "model_tokens"),
			figure("gpt-oss", record.MetricRendered+"gpt-oss"),
			label("heaviest keys").ifThereIsRoom(),
		},
	}
	for _, s := range servers {
		byTool := cmp.Or(s.Tools.Rendering("gpt-oss"), &record.Rendering{}).ByTool
		items := heaviestItems(s.Tools)
		restTokens, restModelTokens := s.Tools.Tokens, s.Tools.ModelTokens
		for _, item := range items[:min(r.Top, len(items))] {
			t.add(clippedName(item.Name), serverCell(servers, s), count(item.Tokens), share(item.Tokens, s.Tools.Tokens),
				count(item.ModelTokens), countIfAny(byTool[item.Name]), text(tallyText(item.ByKey, 2)))
			restTokens -= item.Tokens
			restModelTokens -= item.ModelTokens
		}
		if len(items) > r.Top {
			rest := fmt.Sprintf("(%s more)", show.Count(len(items)-r.Top))
			t.add(text(rest), serverCell(servers, s), count(restTokens), share(restTokens, s.Tools.Tokens), count(restModelTokens))
		}
	}
	r.heaviestToolsChart(t, servers)
	return t
}

// tallyText writes the heaviest entries of a tally.
func tallyText(tally map[string]int, most int) string {
	keys := stat.LargestFirst(tally)
	var entries []string
	for _, key := range keys[:min(most, len(keys))] {
		entries = append(entries, show.Clip(key, 30)+" "+show.Count(tally[key]))
	}
	return strings.Join(entries, ", ")
}
