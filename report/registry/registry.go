// Package registry builds the report tables that count the servers in an MCP registry.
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

// Sections lists the tables of a registry crawl.
var Sections = []section.Section{
	{ID: "registry-servers", Make: serversByInstall, Topic: section.Registry, Rank: 26},
	{ID: "registry-packages", Make: packagesByRegistry, Topic: section.Registry, Rank: 27},
	{ID: "registry-transports", Make: packagesByTransport, Topic: section.Registry},
	{ID: "registry-remotes", Make: remotesByTransport, Topic: section.Registry, Rank: 28},
}

// registryTable returns a function that builds the table for one of the registry's counts.
func registryTable(title string, category table.Column, unit string,
	pick func(*record.Registry) map[string]int) func(*section.Run) *table.Table {
	return func(r *section.Run) *table.Table {
		if r.Shown.Registry == nil || r.Shown.Registry.Pages == 0 {
			return nil
		}
		stack := &chart.Stack{Title: title, Unit: unit}
		heading := unit
		if !r.Shown.Registry.Complete { // mark both the title and the heading, because a table or chart may be shared on its own
			stack.Title += " (incomplete crawl)"
			heading += " so far"
		}
		t := &table.Table{
			Title: stack.Title, Chart: stack,
			Columns: []table.Column{category, table.Figure(heading, heading), table.Figure("share", "percent")},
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
		finding := func(n int, singular, plural string) string {
			claim := plural
			if n == 1 {
				claim = singular
			}
			all := show.Plural(total, strings.TrimSuffix(unit, "s")) + strings.TrimPrefix(heading, unit)
			return fmt.Sprintf("Of %s, %s (%s) %s.", all, show.Count(n), table.Share(n, total).Text, claim)
		}
		if unit == "servers" {
			withoutPackages := tally[record.RemotesOnly] + tally[record.Neither]
			t.Headlines = []string{finding(withoutPackages, "has no package to install", "have no package to install")}
		} else {
			top := stat.LargestFirst(tally)[0]
			t.Recaps = []string{finding(tally[top], "uses "+top, "use "+top)}
		}
		t.ChartTitle = t.Sentences()[0]
		return t
	}
}

var (
	serversByInstall = registryTable("Servers by distribution method", table.Label("offers").Titled("distributed as"), "servers",
		func(r *record.Registry) map[string]int { return r.ByInstall })
	packagesByRegistry = registryTable("Packages by registry", table.Label("registry"), "packages",
		func(r *record.Registry) map[string]int { return r.PackagesByRegistry })
	packagesByTransport = registryTable("Packages by transport", table.Label("transport"), "packages",
		func(r *record.Registry) map[string]int { return r.PackagesByTransport })
	remotesByTransport = registryTable("Remote endpoints by transport", table.Label("transport"), "remotes",
		func(r *record.Registry) map[string]int { return r.RemotesByTransport })
)
