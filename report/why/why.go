// Package why has the sections on the parts of a start, and on remedies.
package why

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/chart"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

// Sections are those of a profile and its remedies.
var Sections = []section.Section{
	{ID: "why", Make: startParts, Topic: section.Profile, Rank: 4, Answers: []string{record.ViewWhy}},
	{ID: "why-kinds", Make: startKinds, Topic: section.Profile, Rank: 13, Answers: []string{record.ViewWhy}},
	{ID: "best-remedies", Make: bestRemedies, Topic: section.Why},
	{ID: "remedies", Make: remedies, Topic: section.Why, Rank: 5, Answers: []string{record.ViewWhy}},
}

// startParts lists the longest parts of each start, and the rest in one row.
func startParts(r *section.Run) *table.Table {
	explained := r.Having(section.IsExplained)
	flame := &chart.Flame{Title: "Where the start-up goes, by chain of imports"}
	t := &table.Table{Title: "Where the start-up goes", Chart: flame, Detail: len(explained) > section.ManyServers, Columns: []table.Column{
		table.Label("part"),
		table.Label("target").AsHeadings(),
		table.Label("kind"),
		table.Figure("time", "ms"),
		table.Figure("share", "percent"),
		table.Figure("files", "files").InCSVAlone(),
		table.Figure("finding", "finding_ms").InCSVAlone(),
		table.Figure("reading", "reading_ms").InCSVAlone(),
		table.Figure("compiling", "compiling_ms").InCSVAlone(),
		table.Label("imported by"),
	}}
	for _, target := range explained {
		total := target.Startup.MedianMS
		shown := withRestFolded(target.Why.Parts, r.Top)
		for _, p := range shown {
			time := table.MS(p.MS)
			time.Bar = p.MS / slices.MaxFunc(shown, byTime).MS
			t.Add(table.Cell{Text: p.Name, IsRest: p.Kind == ""}, section.TargetCell(explained, target), table.Text(p.Kind), time,
				section.ShareOf(p.MS, total),
				table.CountIfAny(p.Files), table.MS(p.FindingMS), table.MS(p.ReadingMS), table.MS(p.CompilingMS), importers(p))
		}
		if len(explained) <= section.ManyServers {
			t.Headlines = append(t.Headlines, startInASentence(target))
		}
		if target.Why.Coarse != "" {
			t.Note(fmt.Sprintf("The parts of %s are coarse: %s.", target.Name, target.Why.Coarse))
		}
		flame.Panels = append(flame.Panels, chart.FlamePanel{Label: target.Name, Frames: target.Why.Flame})
	}
	if len(explained) == 1 {
		t.Claim = startInASentence(explained[0])
	} else if len(explained) > 1 {
		t.Claim = startInASentence(slices.MaxFunc(explained, section.ByMedian))
	}
	if note := overheadNote(explained); note != "" {
		t.Note(note)
	}
	return t
}

func byTime(a, b record.StartPart) int { return cmp.Compare(a.MS, b.MS) }

// importers leaves the part itself off the end of its chain, since the row names it, and the scopes off npm's names.
func importers(p record.StartPart) table.Cell {
	return table.Cell{Text: scope().ReplaceAllString(strings.TrimSuffix(p.Via, " > "+p.Name), "> "), Plain: p.Via}
}

var scope = lazy.Regexp(`> @[^/ ]+/`)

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

func startInASentence(t *record.Target) string {
	largest, ms := t.Why.LargestKind()
	total := t.Startup.MedianMS
	what := section.KindInASentence[largest]
	var beforeRunning float64
	for _, p := range t.Why.Parts {
		if p.Kind == record.PartPackage {
			beforeRunning += p.FindingMS + p.ReadingMS + p.CompilingMS
		}
	}
	if largest == record.PartPackage && t.Why.Files > 0 {
		what = fmt.Sprintf("loading %s of packages: %s to find, read and compile them, and %s to run them",
			show.Plural(t.Why.Files, "file"), show.MS(beforeRunning), show.MS(ms-beforeRunning))
	}
	return fmt.Sprintf("%s starts in %s. %s of that is %s.", t.Name, show.MS(total), show.Percent(ms/total), what)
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
	return "The total is the median of launches without the profiler, and the shares are from launches with it. Its overhead was " +
		overhead + "."
}

// startKinds sets several starts side by side.
func startKinds(r *section.Run) *table.Table {
	explained := r.Having(section.IsExplained)
	if len(explained) < 2 {
		return nil
	}
	stack := &chart.Stack{Title: "Start-up by kind of part", Unit: "ms", Series: record.PartKinds()}
	t := &table.Table{
		Title: stack.Title, Chart: stack, Columns: []table.Column{table.Label("target"), table.Figure("start-up", "median_ms")},
	}
	for _, kind := range stack.Series {
		t.Columns = append(t.Columns, table.Figure(kind, kind+"_ms"))
	}
	for _, target := range explained {
		sums, total := target.Why.ByKind(), target.Startup.MedianMS
		cells, row := []table.Cell{table.Text(target.Name), table.MS(total)}, chart.StackRow{Label: target.Name, Total: show.MS(total)}
		for _, kind := range stack.Series {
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
	coarse := section.NamesOf(slices.DeleteFunc(r.InRecordedOrder(explained), func(t *record.Target) bool { return t.Why.Coarse == "" }))
	if len(coarse) > 0 {
		t.ChartNote = "Packages count as own code for " + strings.Join(coarse, ", ") + ", where they could not be told apart."
		t.Note(t.ChartNote)
	}
	t.Claim = section.LargestPart(stack)
	if sentence := findingOnStarts(r, explained); sentence != "" {
		t.Findings = []string{sentence}
	}
	return t
}

// findingOnStarts contrasts two starts, unless they would be an arbitrary pair among many.
func findingOnStarts(r *section.Run, explained []*record.Target) string {
	if len(explained) > section.ManyServers && !r.SurveysSDKs() {
		return startsSpentOnPackages(explained)
	}
	return gapInASentence(contrasted(r.InRecordedOrder(explained)))
}

// startsSpentOnPackages counts only the starts whose packages could be told apart.
func startsSpentOnPackages(explained []*record.Target) string {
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
	if known == 0 {
		return ""
	}
	return fmt.Sprintf("Loading packages takes over half of %d of %s.", mostly, show.Plural(known, "start"))
}

// contrasted is the first Python server and the first Node one, or else the first two.
func contrasted(explained []*record.Target) (a, b *record.Target) {
	first := func(runtime string) int {
		return slices.IndexFunc(explained, func(t *record.Target) bool { return t.Why.Runtime == runtime })
	}
	python, node := first("python"), first("node")
	if python >= 0 && node >= 0 {
		return explained[python], explained[node]
	}
	return explained[0], explained[1]
}

// gapInASentence names every kind of part that makes up a twentieth of the gap, in either direction.
func gapInASentence(a, b *record.Target) string {
	if a.Part != b.Part || a.IsConnection() != b.IsConnection() {
		return ""
	}
	if a.Startup.MedianMS < b.Startup.MedianMS {
		a, b = b, a
	}
	if len(a.Startup.IntervalMS) != 2 || len(b.Startup.IntervalMS) != 2 || a.Startup.IntervalMS[0] <= b.Startup.IntervalMS[1] {
		return "" // the gap is between the medians, and their intervals do not bear it out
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
		clause := show.Signed(show.MS(difference)) + " in " + section.KindInASentence[kind]
		if difference > 0 && (kind == record.PartPackage || kind == record.PartRuntime) && b.Why.Coarse == "" {
			clause += fmt.Sprintf(" (%s, against %s)", longestOf(a.Why, kind), longestOf(b.Why, kind))
		}
		clauses = append(clauses, clause)
	}
	// The gap itself is left to the table of paired differences, whose estimate is not that of two medians.
	return fmt.Sprintf("%s starts in %s, and %s in %s: %s.", a.Name, show.MS(a.Startup.MedianMS), b.Name, show.MS(b.Startup.MedianMS),
		strings.Join(clauses, "; "))
}

func longestOf(why *record.Why, kind string) string {
	const most = 3
	var named []string
	for _, p := range why.Parts {
		if p.Kind == kind && len(named) < most {
			named = append(named, p.Name+" "+show.MS(p.MS))
		}
	}
	return cmp.Or(strings.Join(named, ", "), "none")
}

func Causes(r *section.Run) *table.Table {
	t := &table.Table{Title: "What takes longer in head", Columns: slices.Concat(
		[]table.Column{table.Label("part"), table.Label("target").AsHeadings(), table.Label("kind")},
		section.DifferenceColumns("adds", "", "ms"),
		[]table.Column{table.Label("imported by")},
	)}
	for _, c := range r.Comparisons() {
		head := r.Whole.Target(c.HeadID)
		if head == nil {
			continue
		}
		for _, cause := range head.Causes[:min(len(head.Causes), r.Top)] {
			kind, adds := cause.Kind, section.InTime(&cause.TimeDifference).Cells()
			if cause.New {
				kind += ", newly loaded"
			}
			t.Add(table.Text(cause.Name), r.ComparisonCell(c), table.Text(kind), adds[0], adds[1],
				importers(record.StartPart{Name: cause.Name, Via: cause.Via}))
		}
	}
	return t
}
