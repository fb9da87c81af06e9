package report

import (
	"fmt"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/stat"
	"github.com/mcpfine/mcpfine/report/chart"
)

// registryTable makes the section for one of the registry's tallies.
func registryTable(title, kind, unit string, pick func(*record.Registry) map[string]int) func(*Report) *table {
	return func(r *Report) *table {
		if r.run.Registry == nil || r.run.Registry.Pages == 0 {
			return nil
		}
		stack := &chart.Stack{Title: title, Unit: unit}
		if !r.run.Registry.Complete { // in the title and the headings, since a table or chart travels alone
			stack.Title += " (incomplete crawl)"
			unit += " so far"
		}
		t := &table{title: stack.Title, chart: stack, columns: []column{label(kind), figure(unit, unit), figure("share", "percent")}}
		tally := pick(r.run.Registry)
		total := 0
		for _, n := range tally {
			total += n
		}
		for _, key := range stat.LargestFirst(tally) {
			n := tally[key]
			t.add(text(show.Clip(key, 60)), count(n), share(n, total))
			stack.Rows = append(stack.Rows, chart.StackRow{Label: key, Values: []float64{float64(n)}, Total: show.Count(n)})
		}
		if total == 0 {
			return t
		}
		t.add(text("total"), count(total))
		finding := func(n int, claim string) string {
			return fmt.Sprintf("Of %s %s, %s (%s) %s.", show.Count(total), unit, show.Count(n), share(n, total).text, claim)
		}
		if kind == "offers" {
			t.findings = []string{finding(tally[record.RemotesOnly]+tally[record.Neither], "have nothing to install")}
		} else {
			top := stat.LargestFirst(tally)[0]
			t.findings = []string{finding(tally[top], "are "+top)}
		}
		t.claim = t.findings[0]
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
