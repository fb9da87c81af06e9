package startup

import (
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

// againstReference returns an empty table of differences from the reference target. A merged run, or a run that includes URLs,
// can have several references. In that case the table has a column for the reference.
func againstReference(r *section.Run, what string, columns ...[]table.Column) *table.Table {
	compared := comparedTargets(r)
	reference := table.Column{Title: "reference"}
	t := &table.Table{Title: what + " compared with each target's reference (paired by round)"}
	isOther := func(other *record.Target) bool { return other.Versus.Reference != compared[0].Versus.Reference }
	if len(compared) > 0 && !slices.ContainsFunc(compared, isOther) {
		t.Title = what + " compared with " + referenceOf(r, compared[0]).Name + " (paired by round)"
		reference = reference.OnlyInCSV()
	}
	t.Columns = slices.Concat([]table.Column{table.Label("target"), reference}, slices.Concat(columns...))
	return t
}

// repeatsLaunchers reports whether every target's reference is its direct launch, so the launcher table has the same figures.
func repeatsLaunchers(r *section.Run) bool {
	return !slices.ContainsFunc(comparedTargets(r), func(t *record.Target) bool {
		return t.VersusDirect == nil || t.VersusDirect.Reference != t.Versus.Reference
	})
}

// versus returns a table of each target's difference in startup time from the reference.
func versus(r *section.Run) *table.Table {
	ratio := []table.Column{table.Figure("ratio", "ratio", "ratio_low", "ratio_high").IfThereIsRoom()}
	t := againstReference(r, "Startup time", section.DifferenceColumns("difference", "", "ms"), ratio)
	t.Detail = repeatsLaunchers(r)
	t.Note("Differences compare launches from the same round, so they may not equal the gap between the medians.")
	intervals := &chart.Intervals{Title: t.Title, Unit: "ms"}
	for _, target := range comparedTargets(r) {
		d := section.InTime(target.Versus.Startup)
		t.Add(slices.Concat([]table.Cell{table.Text(target.Name), table.Text(referenceOf(r, target).Name)}, d.Cells(),
			[]table.Cell{section.RatioCell(target.Versus.Startup)})...)
		intervals.Rows = append(intervals.Rows, d.ChartRow(target.Name, target))
		if d.HasInterval() && len(comparedTargets(r)) <= 2 && !t.Detail {
			t.Headlines = append(t.Headlines, describeDifference(target.Name, referenceOf(r, target).Name, d))
		}
	}
	t.Chart, t.ChartTitle = intervals, section.LargestDifference(intervals)
	if len(t.Headlines) > 0 {
		t.ChartTitle = t.Headlines[0]
	}
	return t
}

// describeDifference returns a sentence that says how much faster or slower a target starts than its reference.
func describeDifference(name, reference string, d *section.Difference) string {
	if d.IncludesZero() {
		return fmt.Sprintf("There is %s in startup time between %s and %s (95%% confidence interval %s).",
			table.NotSignificant, name, reference, d.Span())
	}
	direction, nearer, further := "slower", *d.Low, *d.High
	if d.Value < 0 {
		direction, nearer, further = "faster", -*d.High, -*d.Low
	}
	return fmt.Sprintf("%s starts %s %s than %s (95%% confidence interval %s).",
		name, show.MS(math.Abs(d.Value)), direction, reference, show.Span(show.MS(nearer), show.MS(further)))
}

// versusCost returns a table of each target's difference in CPU time and memory from the reference.
func versusCost(r *section.Run) *table.Table {
	t := againstReference(r, "CPU time and memory", section.DifferenceColumns("CPU time", "cpu_", "ms"),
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
