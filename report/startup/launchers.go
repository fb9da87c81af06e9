package startup

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/chart"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

const (
	nearEmptyNote = "A near-empty server has no SDK and no tools, so its rows best show the launcher's own cost."
	perRoundNote  = "Launcher costs are measured round by round, so they may not equal the gap between two medians."
)

// nameWithNetwork returns the target's name, followed by "(offline)" or "(registry)" unless the user chose the name.
func nameWithNetwork(r *section.Run, t *record.Target) string {
	if section.Network(t) == "" || r.OwnNames[t.Name] {
		return t.Name
	}
	return t.Name + " (" + section.Network(t) + ")"
}

// networkKinds maps a target's network label to its name in the chart's legend.
var networkKinds = map[string]string{"offline": chart.Offline, "registry": chart.AsksRegistry}

func addsMS(t *record.Target) float64 { return t.VersusDirect.Startup.DifferenceMS }

// chartLabel returns a label such as "npx, TypeScript SDK v1", or the name that the user chose.
func chartLabel(r *section.Run, t *record.Target) string {
	if r.OwnNames[t.Name] {
		return t.Name
	}
	return t.Launcher + ", " + r.ReadableServer(t)
}

// launchers returns a table of the time and memory that each launcher adds, slowest first unless the user chose an order.
func launchers(r *section.Run) *table.Table {
	intervals := &chart.Intervals{Title: "Time added by each launcher, compared with starting the server directly", Unit: "ms"}
	t := &table.Table{Title: "Launcher overhead, compared with starting the server directly", Chart: intervals, Columns: []table.Column{
		table.Label("target"),
		table.Figure("time added", "adds_ms"),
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
		row := added.ChartRow(chartLabel(r, target), target)
		row.Text, row.Kind = added.Cells()[0].Text, networkKinds[section.Network(target)]
		if added.IncludesZero() {
			row.Text = "not significant"
		}
		intervals.Rows = append(intervals.Rows, row)
	}
	// The chart has no legend if all rows are of one kind, so its title names the kind.
	if kind := commonKind(intervals.Rows); kind != "" {
		intervals.Title += " (" + kind + ")"
	}
	typical := typicalLaunches(r)
	t.Recaps, t.ChartTitle = launcherFindings(r, typical), launcherClaim(typical)
	if key := r.Key(launched); key != "" {
		t.Note(key)
	}
	if slices.ContainsFunc(launched, r.IsNearEmpty) {
		t.Note(nearEmptyNote + " " + perRoundNote)
	}
	section.NoteSharedPages(t, launched)
	return t
}

// commonKind returns the kind that all rows share, or "" if they differ.
func commonKind(rows []chart.IntervalRow) string {
	if len(rows) == 0 || slices.ContainsFunc(rows, func(row chart.IntervalRow) bool { return row.Kind != rows[0].Kind }) {
		return ""
	}
	return rows[0].Kind
}

func byAdded(a, b *record.Target) int { return cmp.Compare(addsMS(a), addsMS(b)) }

// typicalLaunches returns one target for each launcher that adds a significant amount of time, so that every sentence in a report
// quotes the same figure for that launcher. It prefers a near-empty server, which has the least noise, and otherwise takes the
// target with the median overhead.
func typicalLaunches(r *section.Run) (typical []*record.Target) {
	significant := r.InRecordedOrder(r.Having(func(t *record.Target) bool {
		return r.IsLaunched(t) && section.InTime(t.VersusDirect.Startup).IsSignificant() && addsMS(t) > 0
	}))
	key := func(t *record.Target) [2]string { return [2]string{t.Launcher, section.Network(t)} }
	groups := map[[2]string][]*record.Target{}
	for _, t := range significant {
		groups[key(t)] = append(groups[key(t)], t)
	}
	for _, t := range significant {
		group := slices.SortedStableFunc(slices.Values(groups[key(t)]), byAdded)
		chosen := slices.IndexFunc(group, r.IsNearEmpty)
		if chosen < 0 {
			chosen = (len(group) - 1) / 2
		}
		if t == group[chosen] {
			typical = append(typical, t)
		}
	}
	return typical
}

// addsAbout returns a phrase such as "npx adds about 330 ms", rounded to two significant figures.
func addsAbout(t *record.Target) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(addsMS(t), 'g', 2, 64), 64)
	figure := strconv.FormatFloat(rounded, 'f', -1, 64)
	if rounded >= 1000 {
		figure = show.Count(int64(rounded))
	}
	return t.Launcher + " adds about " + figure + " ms"
}

func checksRegistry(t *record.Target) bool { return section.Network(t) == "registry" }

// launcherClaim returns the chart's title. It names the slowest launcher that does not check a registry, and the slowest that does.
func launcherClaim(typical []*record.Target) string {
	var local, online []*record.Target
	for _, t := range typical {
		if checksRegistry(t) {
			online = append(online, t)
		} else {
			local = append(local, t)
		}
	}
	var sentences []string
	if len(local) > 0 {
		sentences = append(sentences, addsAbout(slices.MaxFunc(local, byAdded))+" to every launch.")
	}
	if len(online) > 0 {
		sentences = append(sentences, "With a registry lookup, "+addsAbout(slices.MaxFunc(online, byAdded))+".")
	}
	if len(sentences) == 0 {
		return "No launcher adds a significant amount of startup time."
	}
	return strings.Join(sentences, " ")
}

// launcherFindings returns a sentence for each launcher that was measured with a near-empty server or with a registry lookup.
// If there are none, it describes the slowest launcher.
func launcherFindings(r *section.Run, typical []*record.Target) (findings []string) {
	conditions := map[string]string{"offline": "measured offline; ", "registry": "including its registry lookup; "}
	sentence := func(t *record.Target) string {
		launch := "every launch"
		if !r.IsNearEmpty(t) {
			launch += " of " + r.ReadableServer(t)
		}
		return fmt.Sprintf("%s to %s (%s95%% confidence interval %s).", addsAbout(t), launch, conditions[section.Network(t)],
			section.InTime(t.VersusDirect.Startup).Span())
	}
	for _, t := range typical {
		if r.IsNearEmpty(t) || checksRegistry(t) {
			findings = append(findings, sentence(t))
		}
	}
	if len(findings) == 0 && len(typical) > 0 {
		return []string{sentence(slices.MaxFunc(typical, byAdded))}
	}
	return findings
}
