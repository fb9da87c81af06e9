package startup

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/chart"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

const nearEmptyNote = "Around a near-empty server the figure is the launcher's own cost; elsewhere it has that server's noise too."

func withNetwork(r *section.Run, t *record.Target) string {
	if section.Network(t) == "" || r.OwnNames[t.Name] {
		return t.Name
	}
	return t.Name + " (" + section.Network(t) + ")"
}

// ways are what a launcher's network is called in a chart's key.
var ways = map[string]string{"offline": chart.Offline, "registry": chart.AsksRegistry}

func addsMS(t *record.Target) float64 { return t.VersusDirect.Startup.DifferenceMS }

func readable(r *section.Run, t *record.Target) string {
	if r.OwnNames[t.Name] {
		return t.Name
	}
	return t.Launcher + ", " + r.ReadableServer(t)
}

// launchers has the costliest first, unless the writer has ordered the targets.
func launchers(r *section.Run) *table.Table {
	intervals := &chart.Intervals{Title: "What each launcher adds to the direct launch", Unit: "ms"}
	t := &table.Table{Title: intervals.Title + ", round by round", Chart: intervals, Columns: []table.Column{
		table.Label("target"),
		table.Figure("adds", "adds_ms"),
		table.Figure("95% interval", "adds_low_ms", "adds_high_ms"),
		table.Figure("memory added", "memory_difference_bytes").IfThereIsRoom(),
		table.Figure("95% interval", "memory_low_bytes", "memory_high_bytes").IfThereIsRoom(),
		table.Label("network"),
	}}
	launched := r.Having(r.IsLaunched)
	if !r.OwnOrder {
		slices.SortStableFunc(launched, func(a, b *record.Target) int { return cmp.Compare(addsMS(b), addsMS(a)) })
	}
	for _, target := range launched {
		added, memory := section.InTime(target.VersusDirect.Startup), section.InSize(target.VersusDirect.Memory).Cells()
		t.Add(table.Text(target.Name), added.Cells()[0], added.Cells()[1], memory[0], memory[1], table.Text(section.Network(target)))
		row := added.ChartRow(readable(r, target), target)
		row.Text, row.Kind = added.Cells()[0].Text, ways[section.Network(target)]
		if added.HoldsZero() {
			row.Text = "not clear"
		}
		intervals.Rows = append(intervals.Rows, row)
	}
	t.Recaps, t.Claim = launcherFindings(r), launcherClaim(r)
	if key := r.Key(launched); key != "" {
		t.Note(key)
	}
	if slices.ContainsFunc(launched, r.IsNearEmpty) {
		t.Note(nearEmptyNote)
	}
	section.NoteSharedPages(t, launched)
	return t
}

func clearlyAdding(r *section.Run) []*record.Target {
	return r.InRecordedOrder(r.Having(func(t *record.Target) bool {
		return r.IsLaunched(t) && section.InTime(t.VersusDirect.Startup).IsClear() && addsMS(t) > 0
	}))
}

func byAdded(a, b *record.Target) int { return cmp.Compare(addsMS(a), addsMS(b)) }

var asides = map[string]string{"offline": ", offline,", "registry": ", with its registry look-up,"}

// launcherClaim names the costliest launcher offline, and the costliest look-up.
func launcherClaim(r *section.Run) string {
	var clauses []string
	for _, network := range []string{"offline", "", "registry"} {
		those := slices.DeleteFunc(clearlyAdding(r), func(t *record.Target) bool { return section.Network(t) != network })
		if len(those) == 0 {
			continue
		}
		most, upTo := slices.MaxFunc(those, byAdded), ""
		if len(those) > 1 {
			upTo = "up to "
		}
		clauses = append(clauses, fmt.Sprintf("%s%s adds %s%s", most.Launcher, asides[network], upTo, show.MS(addsMS(most))))
	}
	if clauses == nil {
		return "No launcher clearly adds to a start."
	}
	return strings.Join(clauses, "; ") + "."
}

// launcherFindings give the figures that people ask for: a launcher's own cost, and that of a look-up. Failing those, the largest.
func launcherFindings(r *section.Run) (findings []string) {
	clear := clearlyAdding(r)
	sentence := func(t *record.Target) string {
		added, to := section.InTime(t.VersusDirect.Startup), "to every start of "+r.ReadableServer(t)
		if r.IsNearEmpty(t) {
			to = "to every start, by itself"
		}
		return fmt.Sprintf("%s%s adds %s %s (95%% interval %s).", t.Launcher, asides[section.Network(t)], show.MS(added.Value), to,
			added.Span())
	}
	for _, t := range clear {
		if r.IsNearEmpty(t) || section.Network(t) == "registry" {
			findings = append(findings, sentence(t))
		}
	}
	if findings == nil && len(clear) > 0 {
		findings = []string{sentence(slices.MaxFunc(clear, byAdded))}
	}
	return findings
}
