package startup

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/chart"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

func comparedTargets(r *section.Run) []*record.Target {
	return r.Having(func(t *record.Target) bool {
		return t.Versus != nil && t.Versus.Startup != nil && r.Whole.Target(t.Versus.Reference) != nil
	})
}

func referenceOf(r *section.Run, t *record.Target) *record.Target {
	return r.Whole.Target(t.Versus.Reference)
}

// againstReference starts a table of differences. A merged run, or one with URLs, has several references, and a column for them.
func againstReference(r *section.Run, what string, columns ...[]table.Column) *table.Table {
	compared := comparedTargets(r)
	reference := table.Column{Title: "reference"}
	t := &table.Table{Title: what + " against a reference, round by round"}
	isOther := func(other *record.Target) bool { return other.Versus.Reference != compared[0].Versus.Reference }
	if len(compared) > 0 && !slices.ContainsFunc(compared, isOther) {
		t.Title = what + " against " + referenceOf(r, compared[0]).Name + ", round by round"
		reference = reference.InCSVAlone()
	}
	t.Columns = slices.Concat([]table.Column{table.Label("target"), reference}, slices.Concat(columns...))
	return t
}

// repeatsLaunchers is true if every difference from the reference is also one from a direct launch.
func repeatsLaunchers(r *section.Run) bool {
	return !slices.ContainsFunc(comparedTargets(r), func(t *record.Target) bool {
		return t.VersusDirect == nil || t.VersusDirect.Reference != t.Versus.Reference
	})
}

func versus(r *section.Run) *table.Table {
	ratio := []table.Column{table.Figure("ratio", "ratio", "ratio_low", "ratio_high").IfThereIsRoom()}
	t := againstReference(r, "Start-up", section.DifferenceColumns("difference", "", "ms"), ratio)
	t.Detail = repeatsLaunchers(r)
	intervals := &chart.Intervals{Title: t.Title, Unit: "ms"}
	for _, target := range comparedTargets(r) {
		d := section.InTime(target.Versus.Startup)
		t.Add(slices.Concat([]table.Cell{table.Text(target.Name), table.Text(referenceOf(r, target).Name)}, d.Cells(),
			[]table.Cell{section.RatioCell(target.Versus.Startup)})...)
		intervals.Rows = append(intervals.Rows, d.ChartRow(target.Name, target))
		if d.HasInterval() && len(comparedTargets(r)) <= 2 && !t.Detail {
			t.Headlines = append(t.Headlines, startSentence(target.Name, referenceOf(r, target).Name, d))
		}
	}
	t.Chart, t.Claim = intervals, cmp.Or(cmp.Or(t.Headlines...), section.LargestDifference(intervals))
	return t
}

func startSentence(name, reference string, d *section.Difference) string {
	if d.HoldsZero() {
		return fmt.Sprintf("There is %s in start-up between %s and %s (95%% interval %s).", table.NoClearDifference, name, reference,
			d.Span())
	}
	direction, nearer, further := "later", *d.Low, *d.High
	if d.Value < 0 {
		direction, nearer, further = "sooner", -*d.High, -*d.Low
	}
	return fmt.Sprintf("%s starts %s %s than %s (95%% interval %s).",
		name, show.MS(math.Abs(d.Value)), direction, reference, show.Span(show.MS(nearer), show.MS(further)))
}

func versusCost(r *section.Run) *table.Table {
	t := againstReference(r, "CPU and memory", section.DifferenceColumns("CPU", "cpu_", "ms"),
		section.DifferenceColumns("memory", "memory_", "bytes"))
	t.Detail = repeatsLaunchers(r) || len(comparedTargets(r)) > section.ManyServers
	for _, target := range comparedTargets(r) {
		if v := target.Versus; v.CPU != nil || v.Memory != nil {
			t.Add(slices.Concat([]table.Cell{table.Text(target.Name), table.Text(referenceOf(r, target).Name)},
				section.InTime(v.CPU).Cells(),
				section.InSize(v.Memory).Cells())...)
			section.NoteSharedPages(t, []*record.Target{target, referenceOf(r, target)})
		}
	}
	return t
}
