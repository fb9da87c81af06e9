package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/launcher/hosts"
)

func hasTools(t *record.Target) bool { return t.Tools != nil }

// setup is the one table for all the servers in a host's config.
func (r *Report) setup() *table {
	counted := r.having(hasTools)
	if r.run.Config == "" || len(counted) == 0 {
		return nil
	}
	t := &table{title: "The servers in " + r.run.Config, columns: []column{
		label("server"),
		figure("tools", "tools"),
		figure("tokens", "tokens"),
		figure("share", "percent"),
		figure("passed on", "model_tokens"),
		figure("start-up", "median_ms"),
		label("note"),
	}}
	var tools, tokens, modelTokens, failed int
	for _, target := range counted {
		tools += target.Tools.Count
		tokens += target.Tools.Tokens
		modelTokens += target.Tools.ModelTokens
	}
	for _, target := range r.run.Targets {
		switch {
		case target.Skipped != "":
			t.add(text(target.Name), blank, blank, blank, blank, blank, text("skipped"))
		case target.Tools == nil:
			failed++
			t.add(text(target.Name), blank, notMeasured, blank, blank, blank, text("failed"))
		default:
			note := blank
			if isTimed(target) && target.IsConnection() {
				note = text("a new connection")
			}
			t.add(text(target.Name), count(target.Tools.Count), count(target.Tools.Tokens), share(target.Tools.Tokens, tokens),
				count(target.Tools.ModelTokens), median(target.Startup), note)
		}
	}
	slowest := blank
	var notes []string
	if timed := r.having(isTimed); len(timed) > 0 {
		slowest = median(slices.MaxFunc(timed, byMedian).Startup)
		notes = append(notes, "the slowest start")
	}
	which := "measured"
	if hidden := len(r.whole.Targets) - len(r.run.Targets); hidden > 0 {
		which = "selected"
		notes = append(notes, fmt.Sprintf("without the %d not selected", hidden))
	}
	if failed > 0 {
		notes = append(notes, fmt.Sprintf("without the %d that failed", failed))
	}
	t.add(text("total"), count(tools), count(tokens), blank, count(modelTokens), slowest, text(strings.Join(notes, "; ")))
	t.recaps = []string{fmt.Sprintf("The %s %s list %s in %s.",
		show.Plural(len(counted), "server"), which, show.Plural(tools, "tool"), show.Plural(tokens, "token"))}
	host := hosts.ByID(r.run.Targets[0].Labels[record.LabelHost])
	if effects := host.ToolCount(tools); effects != "" {
		t.findings = append(t.findings, "That is too many for "+cmp.Or(host.Name, "some hosts")+": "+effects+".")
	}
	r.noteFilters(t)
	return t
}

func (r *Report) collisions() *table {
	if r.run.Config == "" {
		return nil
	}
	owners := map[string][]string{}
	for _, target := range r.having(hasTools) {
		for _, item := range target.Tools.Items {
			owners[item.Name] = append(owners[item.Name], target.Name)
		}
	}
	t := &table{title: "Tool names that collide", columns: []column{label("tool"), label("listed by")}}
	for _, name := range slices.Sorted(maps.Keys(owners)) {
		if len(owners[name]) > 1 {
			t.add(clippedName(name), text(strings.Join(owners[name], ", ")))
		}
	}
	return t
}
