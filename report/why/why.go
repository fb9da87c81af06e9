// Package why has the report sections for the startup breakdown and for the optimizations that were tried.
package why

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/why/label"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/chart"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

// Sections lists the tables for a startup profile and its optimizations.
var Sections = []section.Section{
	{ID: "why", Make: startupParts, Topic: section.Profile, Rank: 4, Answers: []string{record.ViewWhy}},
	{ID: "why-kinds", Make: startupKinds, Topic: section.Profile, Rank: 13, Answers: []string{record.ViewWhy}},
	{ID: "best-remedies", Make: bestRemedies, Topic: section.Why},
	{ID: "remedies", Make: remedies, Topic: section.Why, Rank: 5, Answers: []string{record.ViewWhy}},
}

// startupParts lists the longest parts of each target's startup, and sums the rest in one row.
func startupParts(r *section.Run) *table.Table {
	explained := r.Having(section.IsProfiled)
	flame := &chart.Flame{Title: "Startup time by import chain"}
	t := &table.Table{Title: "Startup time breakdown", Chart: flame, Detail: len(explained) > section.ManyServers, Columns: []table.Column{
		table.Label("part"),
		table.Label("target").AsHeadings(),
		table.Label("kind"),
		table.Figure("time", "ms"),
		table.Figure("share", "percent"),
		table.Figure("files", "files").OnlyInCSV(),
		table.Figure("finding", "finding_ms").OnlyInCSV(),
		table.Figure("reading", "reading_ms").OnlyInCSV(),
		table.Figure("compiling", "compiling_ms").OnlyInCSV(),
		table.Label("imported by"),
	}}
	for _, target := range explained {
		total := target.Startup.MedianMS
		shown := withRestFolded(target.Why.Parts, r.Top)
		for _, p := range shown {
			time := table.MS(p.MS)
			time.Bar = p.MS / slices.MaxFunc(shown, byTime).MS
			name := partCell(p.Name, p.Kind)
			name.IsRest = p.Kind == ""
			t.Add(name, section.TargetCell(explained, target), table.Cell{Text: kindName(p.Kind), Plain: p.Kind}, time,
				section.ShareOf(p.MS, total),
				table.CountIfAny(p.Files), table.MS(p.FindingMS), table.MS(p.ReadingMS), table.MS(p.CompilingMS), importers(p))
		}
		if len(explained) <= section.ManyServers {
			t.Headlines = append(t.Headlines, startupHeadline(target))
		}
		if slices.ContainsFunc(shown, func(p record.StartPart) bool { return inBuildOutput().MatchString(p.Via) }) {
			t.Note("To see which line of your source imports each dependency, build the server with source maps.")
		}
		if target.Why.Coarse != "" {
			t.Note(fmt.Sprintf("The breakdown for %s is limited: %s.", target.Name, label.Coarse(target.Why.Coarse)))
		}
		flame.Panels = append(flame.Panels, chart.FlamePanel{Label: target.Name, Frames: relabeled(target.Why.Flame)})
	}
	if len(explained) > 0 {
		t.ChartTitle = startupClaim(slices.MaxFunc(explained, section.ByMedian))
	}
	if note := overheadNote(explained); note != "" {
		t.Note(note)
	}
	return t
}

var inBuildOutput = lazy.Regexp(`^(dist|build|out)/`)

func byTime(a, b record.StartPart) int { return cmp.Compare(a.MS, b.MS) }

// importers shows a part's import chain. It omits npm scopes, and the part's own name at the end, which the row already shows.
func importers(p record.StartPart) table.Cell {
	return table.Cell{Text: scope().ReplaceAllString(strings.TrimSuffix(p.Via, " > "+p.Name), "> "), Plain: p.Via}
}

var scope = lazy.Regexp(`> @[^/ ]+/`)

// withRestFolded returns the first top parts, followed by one part that sums the rest.
func withRestFolded(parts []record.StartPart, top int) []record.StartPart {
	if len(parts) <= top+1 {
		return parts
	}
	rest := record.StartPart{Name: fmt.Sprintf("(%d more)", len(parts)-top)}
	for _, p := range parts[top:] {
		rest.MS, rest.Files = rest.MS+p.MS, rest.Files+p.Files
		rest.FindingMS += p.FindingMS
		rest.ReadingMS += p.ReadingMS
		rest.CompilingMS += p.CompilingMS
	}
	return append(slices.Clone(parts[:top]), rest)
}

// largestKind returns the kind of part that takes the most time, a phrase for it that can start a sentence, and its time.
// The phrase names the launcher, because a version manager's shim does not appear in the command that the user typed.
func largestKind(why *record.Why) (kind, phrase string, ms float64) {
	kind, ms = why.LargestKind()
	phrase = kindPhrases[kind]
	if i := slices.IndexFunc(why.Parts, func(p record.StartPart) bool { return p.Kind == kind }); i >= 0 && kind == record.PartLauncher {
		phrase += " (" + why.Parts[i].Name + ")"
	}
	return kind, phrase, ms
}

// startupClaim returns a chart title that states what takes the largest share of a target's startup.
func startupClaim(t *record.Target) string {
	_, phrase, ms := largestKind(t.Why)
	if ms == 0 {
		return ""
	}
	return fmt.Sprintf("%s takes %s of %s's startup (%s of %s).", phrase, show.Percent(ms/t.Startup.MedianMS), t.Name, show.MS(ms),
		show.MS(t.Startup.MedianMS))
}

// startupHeadline gives a target's startup time and says what takes the largest share of it.
func startupHeadline(t *record.Target) string {
	largest, phrase, ms := largestKind(t.Why)
	total := t.Startup.MedianMS
	headline := fmt.Sprintf("%s starts in %s.", t.Name, show.MS(total))
	if t.IsConnection() {
		headline = fmt.Sprintf("A new connection to %s takes %s.", t.Name, show.MS(total))
	}
	if ms == 0 {
		return headline
	}
	var beforeRunning float64
	for _, p := range t.Why.Parts {
		if p.Kind == record.PartPackage {
			beforeRunning += p.FindingMS + p.ReadingMS + p.CompilingMS
		}
	}
	details := ""
	if largest == record.PartPackage && t.Why.Files > 0 {
		details = fmt.Sprintf(": %s to find, read and compile %s, and %s to run the code",
			show.MS(beforeRunning), show.Plural(t.Why.Files, "file"), show.MS(ms-beforeRunning))
	}
	return fmt.Sprintf("%s %s takes %s of that time%s.", headline, phrase, show.Percent(ms/total), details)
}

func overheadNote(explained []*record.Target) string {
	var percents []float64
	for _, t := range explained {
		if overhead := t.Why.Overhead; overhead != nil && overhead.Ratio != nil {
			percents = append(percents, 100*(*overhead.Ratio-1))
		}
	}
	if len(percents) == 0 {
		return ""
	}
	overhead := show.Change(slices.Min(percents))
	if len(percents) > 1 {
		overhead += " to " + show.Change(slices.Max(percents))
	}
	return "The total is the median of launches without the profiler. The shares come from separate, profiled launches " +
		"(profiler overhead: " + overhead + ")."
}

// startupKinds compares the startup of several targets by kind of part.
func startupKinds(r *section.Run) *table.Table {
	explained := r.Having(section.IsProfiled)
	if len(explained) < 2 {
		return nil
	}
	stack := &chart.Stack{Title: "Startup time by category", Unit: "ms", Series: chart.KindNames()}
	t := &table.Table{
		Title: stack.Title, Chart: stack, Columns: []table.Column{table.Label("target"), table.Figure("startup", "median_ms")},
	}
	for _, kind := range record.PartKinds() {
		t.Columns = append(t.Columns, table.Figure(chart.KindName(kind), kind+"_ms"))
	}
	for _, target := range explained {
		sums, total := target.Why.ByKind(), target.Startup.MedianMS
		cells, row := []table.Cell{table.Text(target.Name), table.MS(total)}, chart.StackRow{Label: target.Name, Total: show.MS(total)}
		for _, kind := range record.PartKinds() {
			row.Values = append(row.Values, sums[kind])
			if sums[kind] > 0 {
				cells = append(cells, table.MS(sums[kind]))
			} else {
				cells = append(cells, table.Blank)
			}
		}
		t.Add(cells...)
		stack.Rows = append(stack.Rows, row)
	}
	var coarse []*record.Target
	for _, target := range r.InRecordedOrder(explained) {
		if target.Why.Coarse != "" {
			coarse = append(coarse, target)
		}
	}
	if len(coarse) > 0 {
		t.ChartNote = "Dependencies are counted as own code for " + strings.Join(section.NamesOf(coarse), ", ") +
			", because mcpfine could not time them separately."
		t.Note(t.ChartNote)
	}
	t.ChartTitle = startupClaim(slices.MaxFunc(explained, section.ByMedian))
	if sentence := startupFinding(r, explained); sentence != "" {
		t.Findings = []string{sentence}
	}
	return t
}

// startupFinding compares the startup of two targets. With many targets any pair would be arbitrary, so it summarizes them instead.
func startupFinding(r *section.Run, explained []*record.Target) string {
	if len(explained) > section.ManyServers && !r.ComparesSDKs() {
		return dependencyFinding(explained)
	}
	return describeGap(pairToCompare(r.InRecordedOrder(explained)))
}

// dependencyFinding counts the servers that spend most of their startup loading dependencies. It skips those with a limited breakdown.
func dependencyFinding(explained []*record.Target) string {
	var known, mostly int
	for _, t := range explained {
		if t.Why.Coarse != "" {
			continue
		}
		known++
		if t.Why.ByKind()[record.PartPackage] > t.Startup.MedianMS/2 {
			mostly++
		}
	}
	switch {
	case known == 0:
		return ""
	case mostly == 0:
		return "No profiled server spends more than half of its startup loading dependencies."
	}
	return fmt.Sprintf("Loading dependencies takes more than half of the startup time for %d of %s.", mostly,
		show.Plural(known, "profiled server"))
}

// pairToCompare returns the first Python server and the first Node server, or else the first two targets.
func pairToCompare(explained []*record.Target) (a, b *record.Target) {
	first := func(runtime string) int {
		return slices.IndexFunc(explained, func(t *record.Target) bool { return t.Why.Runtime == runtime })
	}
	python, node := first("python"), first("node")
	if python >= 0 && node >= 0 {
		return explained[python], explained[node]
	}
	return explained[0], explained[1]
}

// describeGap explains why one target starts slower than another. It names each kind of part that differs by at least 5% of the gap.
func describeGap(a, b *record.Target) string {
	if a.Part != b.Part || a.IsConnection() != b.IsConnection() {
		return ""
	}
	if a.Startup.MedianMS < b.Startup.MedianMS {
		a, b = b, a
	}
	if len(a.Startup.IntervalMS) != 2 || len(b.Startup.IntervalMS) != 2 || a.Startup.IntervalMS[0] <= b.Startup.IntervalMS[1] {
		return "" // The confidence intervals are missing or overlap, so the gap may be noise.
	}
	gap, slow, fast := a.Startup.MedianMS-b.Startup.MedianMS, a.Why.ByKind(), b.Why.ByKind()
	kinds := record.PartKinds()
	slices.SortStableFunc(kinds, func(x, y string) int { return cmp.Compare(slow[y]-fast[y], slow[x]-fast[x]) })
	var clauses []string
	for _, kind := range kinds {
		difference := slow[kind] - fast[kind]
		if math.Abs(difference) < gap/20 {
			continue
		}
		clause := strings.ToLower(kindPhrases[kind][:1]) + kindPhrases[kind][1:] + " " + show.Signed(show.MS(difference))
		if difference > 0 && (kind == record.PartPackage || kind == record.PartRuntime) && b.Why.Coarse == "" {
			clause += fmt.Sprintf(" (%s vs. %s)", longestOf(a.Why, kind), longestOf(b.Why, kind))
		}
		clauses = append(clauses, clause)
	}
	// The total gap is left to the table of paired differences, whose estimate is not the difference between two medians.
	return fmt.Sprintf("%s starts in %s and %s in %s. The difference comes from: %s.", a.Name, show.MS(a.Startup.MedianMS),
		b.Name, show.MS(b.Startup.MedianMS), strings.Join(clauses, "; "))
}

// longestOf lists the three longest parts of one kind with their times.
func longestOf(why *record.Why, kind string) string {
	const most = 3
	var named []string
	for _, p := range why.Parts {
		if p.Kind == kind && len(named) < most {
			named = append(named, label.Part(p.Name, p.Kind)+" "+show.MS(p.MS))
		}
	}
	return cmp.Or(strings.Join(named, ", "), "none")
}

// Causes lists the parts of startup that are new or slower in head.
func Causes(r *section.Run) *table.Table {
	t := &table.Table{Title: "Parts of startup that are slower in head", Columns: slices.Concat(
		[]table.Column{table.Label("part"), table.Label("target").AsHeadings(), table.Label("kind")},
		section.DifferenceColumns("added time", "", "ms"),
		[]table.Column{table.Label("imported by")},
	)}
	for _, c := range r.Comparisons() {
		head := r.Whole.Target(c.HeadID)
		if head == nil {
			continue
		}
		for _, cause := range head.Causes[:min(len(head.Causes), r.Top)] {
			kind, adds := table.Cell{Text: kindName(cause.Kind), Plain: cause.Kind}, section.InTime(&cause.TimeDifference).Cells()
			if cause.New {
				kind.Text += ", newly loaded"
				kind.Plain += ", newly loaded"
			}
			t.Add(partCell(cause.Name, cause.Kind), r.ComparisonCell(c), kind, adds[0], adds[1],
				importers(record.StartPart{Name: cause.Name, Via: cause.Via}))
		}
	}
	return t
}
