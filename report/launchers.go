package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/chart"
)

const nearEmptyNote = "Around a near-empty server the figure is the launcher's own cost; elsewhere it has that server's noise too."

func (r *Report) isNearEmpty(t *record.Target) bool {
	return isIncident(t) && strings.HasPrefix(r.recorded(t).Server, "near-empty-")
}

// direct finds the launch of the same server, on the same runtime, that has no launcher in front of it.
func (r *Report) direct(target *record.Target) *record.Target {
	switch {
	case target.Direct:
		return target
	case target.VersusDirect == nil || target.VersusDirect.Startup == nil:
		return nil
	}
	return r.whole.Target(target.VersusDirect.Reference)
}

func (r *Report) isLaunched(t *record.Target) bool {
	return !t.Direct && isSpawned(t) && r.direct(t) != nil
}

func network(t *record.Target) string { return t.Labels[record.LabelNetwork] }

func (r *Report) withNetwork(t *record.Target) string {
	if network(t) == "" || r.ownNames[t.Name] {
		return t.Name
	}
	return t.Name + " (" + network(t) + ")"
}

// networkCaveats say of each row that the writer has named what withNetwork says of the others.
func (r *Report) networkCaveats() (caveats []string) {
	ways := [][2]string{{"offline", "Offline, with no look-up in a registry: "}, {"registry", "With a look-up in the registry: "}}
	for _, way := range ways {
		named := r.having(func(t *record.Target) bool { return network(t) == way[0] && r.ownNames[t.Name] })
		if len(named) > 0 {
			caveats = append(caveats, way[1]+strings.Join(namesOf(named), ", ")+".")
		}
	}
	return caveats
}

func (r *Report) launchers() *table {
	intervals := &chart.Intervals{Title: "What each launcher adds to the direct launch", Unit: "ms"}
	t := &table{title: intervals.Title + ", round by round", chart: intervals, columns: []column{
		label("target"),
		figure("adds", "adds_ms"),
		figure("95% interval", "adds_low_ms", "adds_high_ms"),
		figure("memory added", "memory_difference_bytes").ifThereIsRoom(),
		figure("95% interval", "memory_low_bytes", "memory_high_bytes").ifThereIsRoom(),
		label("network"),
	}}
	for _, target := range r.having(r.isLaunched) {
		added, memory := inTime(target.VersusDirect.Startup), inSize(target.VersusDirect.Memory).cells()
		t.add(text(target.Name), added.cells()[0], added.cells()[1], memory[0], memory[1], text(network(target)))
		intervals.Rows = append(intervals.Rows, added.chartRow(r.withNetwork(target), target))
	}
	t.recaps, t.claim = r.launcherFindings(), largestDifference(intervals)
	if slices.ContainsFunc(r.having(r.isLaunched), r.isNearEmpty) {
		t.note(nearEmptyNote)
	}
	noteSharedPages(t, r.having(r.isLaunched))
	return t
}

// launcherFindings give the figures that people ask for: a launcher's own cost, and that of a look-up. Failing those, the largest.
func (r *Report) launcherFindings() (findings []string) {
	clear := r.having(func(t *record.Target) bool {
		return r.isLaunched(t) && inTime(t.VersusDirect.Startup).isClear() && t.VersusDirect.Startup.DifferenceMS > 0
	})
	sentence := func(t *record.Target) string {
		added, to := inTime(t.VersusDirect.Startup), "to every start of "+t.Server
		if r.isNearEmpty(t) {
			to = "by itself"
		}
		how := map[string]string{"offline": ", offline,", "registry": ", with its registry look-up,"}
		return fmt.Sprintf("%s%s adds %s %s (95%% interval %s).", t.Launcher, how[network(t)], show.MS(added.value), to, added.span())
	}
	for _, t := range clear {
		if r.isNearEmpty(t) || network(t) == "registry" {
			findings = append(findings, sentence(t))
		}
	}
	if findings == nil && len(clear) > 0 {
		byCost := func(a, b *record.Target) int {
			return cmp.Compare(a.VersusDirect.Startup.DifferenceMS, b.VersusDirect.Startup.DifferenceMS)
		}
		findings = []string{sentence(slices.MaxFunc(clear, byCost))}
	}
	return findings
}
