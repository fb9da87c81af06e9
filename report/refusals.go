package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/refusal"
)

func (r *Report) heldToTheRules() []server {
	return r.servers(func(t *record.Target) string {
		if t.Refusals == nil {
			return ""
		}
		return fmt.Sprint(*t.Refusals)
	})
}

var shortRefusers = map[string]string{refusal.Strict: "strict OpenAI-style", refusal.TypeScript: "TypeScript client"}

// providers shows each server against each of those who refuse tools.
func (r *Report) providers() *table {
	t := &table{title: "Tools that would be refused", detail: true, columns: []column{label("server")}}
	for _, by := range refusal.Refusers() {
		title := cmp.Or(shortRefusers[by], by)
		t.columns = append(t.columns, figure(title, strings.ToLower(strings.NewReplacer(" ", "_", "-", "_").Replace(title))))
	}
	for _, s := range r.heldToTheRules() {
		cells := []cell{text(s.label)}
		for _, by := range refusal.Refusers() {
			refused := count(s.Refusals.ToolsBy[by])
			if slices.ContainsFunc(s.Refusals.Faults, func(f record.Refusal) bool { return f.Tool == "" && slices.Contains(f.By, by) }) {
				refused.text += ", and too many"
			}
			cells = append(cells, refused)
		}
		t.add(cells...)
		t.detail = t.detail && (len(s.Refusals.Faults) == 0 || r.tokensAreAside())
		t.note("One refused tool can fail every request. The rules are from SDKs and public reports, as of " + s.Refusals.RulesOf + ".")
	}
	return t
}

func refusalTable(title string) *table {
	return &table{title: title, columns: []column{
		label("tool"), label("server").asHeadings(), label("id").inCSVAlone(), label("fault"), label("refused by"),
		label("edit").underItsRow(),
	}}
}

func (t *table) addRefusals(faults []record.Refusal, server cell) {
	for _, f := range faults {
		t.add(text(cmp.Or(f.Tool, "(all)")), server, text(f.ID), text(f.Path+" "+f.Fault), text(strings.Join(f.By, ", ")), text(f.Edit))
	}
}

// refusals is detail, since the warnings have said the first of them.
func (r *Report) refusals() *table {
	t, servers := refusalTable("Why each would be refused"), r.heldToTheRules()
	t.detail = true
	for _, s := range servers {
		t.addRefusals(s.Refusals.Faults, serverCell(servers, s))
	}
	return t
}

func (r *Report) newlyRefused() *table {
	t := refusalTable("Newly refused")
	for _, c := range r.comparisons() {
		t.addRefusals(c.Refused, r.comparisonCell(c))
	}
	return t
}
