// Package registry has the sections of a tally of the registry.
package registry

import (
	"fmt"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/stat"
	"github.com/mcpfine/mcpfine/report/chart"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

// Sections are those of a tally of the registry.
var Sections = []section.Section{
	{ID: "registry-servers", Make: serversByInstall, Topic: section.Registry, Rank: 26},
	{ID: "registry-packages", Make: packagesByRegistry, Topic: section.Registry, Rank: 27},
	{ID: "registry-transports", Make: packagesByTransport, Topic: section.Registry},
	{ID: "registry-remotes", Make: remotesByTransport, Topic: section.Registry, Rank: 28},
}

// registryTable makes the section for one of the registry's tallies.
func registryTable(title, kind, unit string, pick func(*record.Registry) map[string]int) func(*section.Run) *table.Table {
	return func(r *section.Run) *table.Table {
		if r.Shown.Registry == nil || r.Shown.Registry.Pages == 0 {
			return nil
		}
		stack := &chart.Stack{Title: title, Unit: unit}
		if !r.Shown.Registry.Complete { // in the title and the headings, since a table or chart travels alone
			stack.Title += " (incomplete crawl)"
			unit += " so far"
		}
		t := &table.Table{
			Title: stack.Title, Chart: stack,
			Columns: []table.Column{table.Label(kind), table.Figure(unit, unit), table.Figure("share", "percent")},
		}
		tally := pick(r.Shown.Registry)
		total := 0
		for _, n := range tally {
			total += n
		}
		for _, key := range stat.LargestFirst(tally) {
			n := tally[key]
			t.Add(table.Text(show.Clip(key, 60)), table.Count(n), table.Share(n, total))
			stack.Rows = append(stack.Rows, chart.StackRow{Label: key, Values: []float64{float64(n)}, Total: show.Count(n)})
		}
		if total == 0 {
			return t
		}
		t.Add(table.Rest("total"), table.Count(total))
		finding := func(n int, claim string) string {
			all := show.Plural(total, strings.TrimSuffix(unit, "s"))
			return fmt.Sprintf("Of %s, %s (%s) %s.", all, show.Count(n), table.Share(n, total).Text, claim)
		}
		if kind == "offers" {
			t.Findings = []string{finding(tally[record.RemotesOnly]+tally[record.Neither], "have nothing to install")}
		} else {
			top := stat.LargestFirst(tally)[0]
			t.Findings = []string{finding(tally[top], "are "+top)}
		}
		t.Claim = t.Findings[0]
		return t
	}
}

var (
	serversByInstall = registryTable("Servers by what there is to install", "offers", "servers",
		func(r *record.Registry) map[string]int { return r.ByInstall })
	packagesByRegistry = registryTable("Packages by registry", "registry", "packages",
		func(r *record.Registry) map[string]int { return r.PackagesByRegistry })
	packagesByTransport = registryTable("Packages by transport", "transport", "packages",
		func(r *record.Registry) map[string]int { return r.PackagesByTransport })
	remotesByTransport = registryTable("Remotes by transport", "transport", "remotes",
		func(r *record.Registry) map[string]int { return r.RemotesByTransport })
)
