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

func checkedServers(r *section.Run) []section.Server {
	return r.Servers(func(t *record.Target) string {
		if t.Refusals == nil {
			return ""
		}
		return fmt.Sprint(*t.Refusals)
	})
}

var shortRefusers = map[string]string{refusal.Strict: "strict OpenAI-style", refusal.TypeScript: "TypeScript client"}

// providers shows how many of each server's tools each provider or client would reject. Servers without problems share one row.
func providers(r *section.Run) *table.Table {
	t := &table.Table{Title: "Tools that would be rejected", Detail: true, Columns: []table.Column{table.Label("server")}}
	for _, by := range refusal.Refusers() {
		title := cmp.Or(shortRefusers[by], by)
		t.Columns = append(t.Columns, table.Figure(title, strings.ToLower(strings.NewReplacer(" ", "_", "-", "_").Replace(title))))
	}
	servers := checkedServers(r)
	faultless := 0
	for _, s := range servers {
		if len(s.Refusals.Faults) == 0 {
			faultless++
		}
	}
	for _, s := range servers {
		cells := []table.Cell{{Text: s.Label, OnlyInCSV: faultless > 1 && len(s.Refusals.Faults) == 0}}
		for _, by := range refusal.Refusers() {
			refused := table.Count(s.Refusals.ToolsBy[by])
			if slices.ContainsFunc(s.Refusals.Faults, func(f record.Refusal) bool { return f.Tool == "" && slices.Contains(f.By, by) }) {
				refused.Text = "all (too many tools)"
			}
			cells = append(cells, refused)
		}
		t.Add(cells...)
		t.Detail = t.Detail && (len(s.Refusals.Faults) == 0 || tokensAreSecondary(r))
		t.Note("One rejected tool can make every request fail. " +
			"The rules come from SDKs and public reports, as of " + s.Refusals.RulesOf + ".")
	}
	if faultless > 1 {
		together := table.Cell{Text: fmt.Sprintf("(%d servers with no problems)", faultless), IsRest: true, NotInCSV: true}
		t.Add(append([]table.Cell{together}, slices.Repeat([]table.Cell{table.Count(0)}, len(refusal.Refusers()))...)...)
	}
	return t
}

func refusalTable(title string) *table.Table {
	return &table.Table{Title: title, Columns: []table.Column{
		table.Label("tool"), table.Label("server").AsHeadings(), table.Label("id").OnlyInCSV(), table.Label("fault").Titled("problem"),
		table.Label("refused by").Titled("rejected by"),
		table.Label("edit").Titled("fix").UnderItsRow(),
	}}
}

func addRefusals(t *table.Table, faults []record.Refusal, server table.Cell) {
	for _, f := range faults {
		t.Add(table.Text(cmp.Or(f.Tool, "(all)")), server, table.Text(f.ID), table.Text(f.Path+" "+f.Fault),
			table.Text(strings.Join(f.By, ", ")), table.Text(f.Edit))
	}
}

// refusals lists every problem. It is a detail table, because the warnings already show the first few.
func refusals(r *section.Run) *table.Table {
	t, servers := refusalTable("Why each tool would be rejected"), checkedServers(r)
	t.Detail = true
	for _, s := range servers {
		addRefusals(t, s.Refusals.Faults, section.ServerCell(servers, s))
	}
	return t
}

// NewlyRefused returns the table of problems that head has and base does not.
func NewlyRefused(r *section.Run) *table.Table {
	t := refusalTable("Newly rejected tools")
	for _, c := range r.Comparisons() {
		addRefusals(t, c.Refused, r.ComparisonCell(c))
	}
	return t
}
