package toollist

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/refusal"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

func heldToTheRules(r *section.Run) []section.Server {
	return r.Servers(func(t *record.Target) string {
		if t.Refusals == nil {
			return ""
		}
		return fmt.Sprint(*t.Refusals)
	})
}

var shortRefusers = map[string]string{refusal.Strict: "strict OpenAI-style", refusal.TypeScript: "TypeScript client"}

// providers shows each server against each of those who refuse tools. Several servers with no fault share a row.
func providers(r *section.Run) *table.Table {
	t := &table.Table{Title: "Tools that would be refused", Detail: true, Columns: []table.Column{table.Label("server")}}
	for _, by := range refusal.Refusers() {
		title := cmp.Or(shortRefusers[by], by)
		t.Columns = append(t.Columns, table.Figure(title, strings.ToLower(strings.NewReplacer(" ", "_", "-", "_").Replace(title))))
	}
	servers := heldToTheRules(r)
	faultless := len(slices.DeleteFunc(slices.Clone(servers), func(s section.Server) bool { return len(s.Refusals.Faults) > 0 }))
	for _, s := range servers {
		cells := []table.Cell{{Text: s.Label, InCSVAlone: faultless > 1 && len(s.Refusals.Faults) == 0}}
		for _, by := range refusal.Refusers() {
			refused := table.Count(s.Refusals.ToolsBy[by])
			if slices.ContainsFunc(s.Refusals.Faults, func(f record.Refusal) bool { return f.Tool == "" && slices.Contains(f.By, by) }) {
				refused.Text += ", and too many"
			}
			cells = append(cells, refused)
		}
		t.Add(cells...)
		t.Detail = t.Detail && (len(s.Refusals.Faults) == 0 || tokensAreAside(r))
		t.Note("One refused tool can fail every request. The rules are from SDKs and public reports, as of " + s.Refusals.RulesOf + ".")
	}
	if faultless > 1 {
		together := table.Cell{Text: fmt.Sprintf("(%d with no fault)", faultless), IsRest: true, NotInCSV: true}
		t.Add(append([]table.Cell{together}, slices.Repeat([]table.Cell{table.Count(0)}, len(refusal.Refusers()))...)...)
	}
	return t
}

func refusalTable(title string) *table.Table {
	return &table.Table{Title: title, Columns: []table.Column{
		table.Label("tool"), table.Label("server").AsHeadings(), table.Label("id").InCSVAlone(), table.Label("fault"),
		table.Label("refused by"),
		table.Label("edit").UnderItsRow(),
	}}
}

func addRefusals(t *table.Table, faults []record.Refusal, server table.Cell) {
	for _, f := range faults {
		t.Add(table.Text(cmp.Or(f.Tool, "(all)")), server, table.Text(f.ID), table.Text(f.Path+" "+f.Fault),
			table.Text(strings.Join(f.By, ", ")), table.Text(f.Edit))
	}
}

// refusals is detail, since the warnings have said the first of them.
func refusals(r *section.Run) *table.Table {
	t, servers := refusalTable("Why each would be refused"), heldToTheRules(r)
	t.Detail = true
	for _, s := range servers {
		addRefusals(t, s.Refusals.Faults, section.ServerCell(servers, s))
	}
	return t
}

func NewlyRefused(r *section.Run) *table.Table {
	t := refusalTable("Newly refused")
	for _, c := range r.Comparisons() {
		addRefusals(t, c.Refused, r.ComparisonCell(c))
	}
	return t
}
