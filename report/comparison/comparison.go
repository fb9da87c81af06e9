// Package comparison builds the report sections for comparisons and budgets.
package comparison

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/stat"
	"github.com/mcpfine/mcpfine/report/chart"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
	"github.com/mcpfine/mcpfine/report/toollist"
	"github.com/mcpfine/mcpfine/report/why"
)

// Budgets is the section shown for any run that has a budget.
var Budgets = []section.Section{
	{
		ID: "budgets", Make: budgets, Topic: section.Notes,
		Answers: []string{
			record.ViewCompare, record.ViewReview, record.ViewSession, record.ViewWhy, record.ViewHosts, record.ViewSetup, record.ViewSuite,
		},
	},
}

// Sections are the sections of a comparison.
var Sections = []section.Section{
	{ID: "changes", Make: changes, Topic: section.Compare, Rank: 2, Answers: []string{record.ViewCompare}},
	{ID: "breaking", Make: breaking, Topic: section.Compare, Answers: []string{record.ViewCompare}},
	{ID: "causes", Make: why.Causes, Topic: section.Compare, Answers: []string{record.ViewCompare}},
	{ID: "newly-refused", Make: toollist.NewlyRefused, Topic: section.Compare, Answers: []string{record.ViewCompare}},
	{ID: "tool-changes", Make: toolChanges, Topic: section.Compare, Answers: []string{record.ViewCompare}},
	{ID: "other-changes", Make: otherChanges, Topic: section.Compare, Answers: []string{record.ViewCompare}},
}

// Amount returns a cell with a value in the unit of the named metric.
func Amount(r *section.Run, name string, value float64) table.Cell {
	return table.Number(r.Metrics.Named(name).Unit.Format(value), value)
}

// MetricLabel returns a cell with the title of the named metric.
func MetricLabel(r *section.Run, name string) table.Cell {
	m := r.Metrics.Named(name)
	return table.Cell{Text: m.Label, Plain: m.PlainLabel()}
}

// changes builds the table of metrics. Its "change" column always agrees with the base and head columns. The verdict and the chart
// use the change within paired rounds, which can differ, so that estimate is shown with its interval.
func changes(r *section.Run) *table.Table {
	intervalHeading := "95% interval"
	if hasPerRoundChanges(r) {
		intervalHeading = "paired (95% interval)"
	}
	t := &table.Table{Title: "Head compared with base", Columns: []table.Column{
		table.Label("metric"),
		table.Label("target"),
		table.Figure("base", "base"),
		table.Figure("head", "head"),
		table.Figure("change", "percent"),
		table.Figure(intervalHeading, "interval_low_percent", "interval_high_percent"),
		table.Label("verdict"),
	}}
	for _, c := range r.Comparisons() {
		for _, change := range c.Changes {
			_, interval := ChangeCells(change)
			if isPerRound(change) {
				interval.Text = estimateText(change)
			}
			overall := change
			overall.Percent = change.PercentOfFigures()
			percent, _ := ChangeCells(overall)
			label := MetricLabel(r, change.Metric)
			label.OnlyInCSV = repeatsMemory(change)
			t.Add(label, r.ComparisonCell(c), Amount(r, change.Metric, change.Base),
				Amount(r, change.Metric, change.Head), percent, interval, verdictCell(change))
			if note := changeNote(r, change); note != "" {
				t.Note(note)
			}
		}
	}
	if hasPerRoundChanges(r) {
		t.Note(`The verdict uses the "paired" change, which compares launches from the same round to cancel out noise.`)
	}
	if slices.ContainsFunc(r.Comparisons(), func(c record.Comparison) bool {
		return excludesWaits(r.Shown.Target(c.BaseID), r.Shown.Target(c.HeadID))
	}) {
		t.Note("The machine was busy, so the paired startup time excludes the time spent waiting for a CPU core.")
	}
	changesChart(r, t)
	if all := r.Comparisons(); len(all) == 1 && all[0].Base != "" {
		base, head := strings.TrimPrefix(r.Shorten(all[0].Base), "base: "), strings.TrimPrefix(r.Shorten(all[0].Head), "head: ")
		t.Title = "Changes from base (" + base + ") to head (" + head + ")"
	}
	return t
}

// repeatsMemory reports whether a change is for the memory after a few seconds, and adds nothing to the memory at startup.
func repeatsMemory(change record.Change) bool {
	return change.Metric == record.MetricSettledMemory && (change.Verdict == record.NoChange || change.Verdict == record.Changed)
}

// isPerRound reports whether a change's Percent was estimated within paired rounds, and is not just the ratio of Head to Base.
func isPerRound(change record.Change) bool {
	if change.Percent == nil {
		return false
	}
	return change.DetectablePercent != 0 || show.Change(*change.Percent) != show.Change(*change.PercentOfFigures())
}

func hasPerRoundChanges(r *section.Run) bool {
	return slices.ContainsFunc(r.Comparisons(), func(c record.Comparison) bool { return slices.ContainsFunc(c.Changes, isPerRound) })
}

// estimateText formats a change with its confidence interval, if it has one, as in "-4.0% (-6.1% to -2.2%)".
func estimateText(change record.Change) string {
	percent, interval := ChangeCells(change)
	if interval.Text == "" {
		return percent.Text
	}
	return percent.Text + " (" + interval.Text + ")"
}

// changesChart charts the changes that have a percentage. A change in an exact metric is significant unless it is zero.
func changesChart(r *section.Run, t *table.Table) {
	intervals := &chart.Intervals{Title: "Head compared with base", Unit: "percent"}
	if hasPerRoundChanges(r) {
		intervals.Title += " (timings and memory are paired by round)"
	}
	for _, c := range r.Comparisons() {
		for _, change := range c.Changes {
			if change.Percent == nil || repeatsMemory(change) {
				continue
			}
			row := chart.IntervalRow{Value: *change.Percent, Interval: change.IntervalPercent, Text: estimateText(change)}
			row.Label = strings.TrimPrefix(r.ComparisonCell(c).Text+": "+r.Metrics.Named(change.Metric).Label, ": ")
			found := []string{record.Regression, record.Improvement, record.WithinLimit, record.Changed}
			row.Significant = slices.Contains(found, change.Verdict) && !change.Advisory
			intervals.Rows = append(intervals.Rows, row)
		}
	}
	if len(intervals.Rows) > 0 {
		t.Chart, t.ChartTitle = intervals, section.LargestDifference(intervals)
	}
}

// ChangeCells returns the cells for a change's percentage and confidence interval. A cell is blank if the change has no such value.
func ChangeCells(change record.Change) (percent, interval table.Cell) {
	if change.Percent != nil {
		percent = table.Number(show.Change(*change.Percent), *change.Percent)
	}
	if bounds := change.IntervalPercent; len(bounds) == 2 {
		interval = table.Number(show.Change(bounds[0])+" to "+show.Change(bounds[1]), bounds...)
	}
	return percent, interval
}

// verdictTexts has the display text for the stored verdicts that are not clear by themselves.
var verdictTexts = map[string]string{
	record.WithinLimit:  "within threshold",
	record.Inconclusive: "too few rounds",
	record.Unconfirmed:  "not significant",
	record.InDoubt:      "inconclusive",
}

// verdictCell returns the verdict for display. The CSV value uses the verdict as it is stored in the record.
func verdictCell(change record.Change) table.Cell {
	cell := table.Cell{Text: cmp.Or(verdictTexts[change.Verdict], change.Verdict), Plain: change.Verdict}
	switch {
	case change.Note != "":
		return table.Text(change.Note)
	case change.Advisory:
		cell.Text += " (advisory)"
		cell.Plain += " (advisory)"
	case change.Verdict == record.NoChange && change.DetectablePercent != 0:
		cell.Text = "no significant change (could detect " + show.Percent(math.Abs(change.DetectablePercent)/100) + ")"
	case change.Verdict == record.NoChange && change.Base != change.Head:
		cell.Text = "no significant change"
	}
	return cell
}

func changeNote(r *section.Run, change record.Change) string {
	m, compared := r.Metrics.Named(change.Metric), "Timings and memory"
	switch m.Measurement {
	case "load":
		compared = "Latency and throughput"
	case "session":
		compared = "Sessions"
	}
	switch {
	case m.Unsteady:
		return "The " + m.Label + " depends on the network, so it does not affect the verdict."
	case change.Advisory:
		return "Timings and memory from a saved run are not paired, and may come from another machine. " +
			"They only affect the verdict with --gate-saved."
	case isPerRound(change):
		return fmt.Sprintf("%s were measured in %s.", compared, show.Plural(change.Rounds, "paired round"))
	}
	return ""
}

func breaking(r *section.Run) *table.Table {
	t := &table.Table{Title: "Breaking changes", Columns: []table.Column{
		table.Label("of").Titled("name"), table.Label("target"), table.Label("kind"), table.Label("path"), table.Label("change"),
		table.Label("example"),
	}}
	for _, c := range r.Comparisons() {
		for i, b := range slices.Concat(c.Breaking, c.PossiblyBreaking) {
			change := b.Change()
			if i >= len(c.Breaking) {
				change = "possibly breaking: " + change
			}
			if b.Allowed {
				change += " (accepted)"
			}
			t.Add(table.Text(b.Subject()), r.ComparisonCell(c), table.Text(b.Kind), table.ClippedName(b.Path), table.Text(change),
				table.Text(exampleOf(b)))
		}
	}
	return t
}

func otherChanges(r *section.Run) *table.Table {
	t := &table.Table{Title: "Other changes", Columns: []table.Column{table.Label("change"), table.Label("target")}}
	for _, c := range r.Comparisons() {
		for _, text := range c.OtherChanges {
			t.Add(table.Text(text), r.ComparisonCell(c))
		}
	}
	return t
}

func toolChanges(r *section.Run) *table.Table {
	const most = 200 // keeps a pull-request comment within its size limit
	t := &table.Table{Title: "Tools that changed", Columns: []table.Column{
		table.Label("tool"), table.Label("target"), table.Label("change"), table.Figure("tokens", "tokens"),
		table.Label("by key").Titled("tokens by key"), table.Label("details"),
	}}
	for _, c := range r.Comparisons() {
		for _, tool := range c.Tools {
			if len(t.Rows) == most {
				t.Note(fmt.Sprintf("Only the first %d tools are shown. run.json lists them all.", most))
				break
			}
			keys := stat.LargestFirst(tool.ByKey)
			if tool.Tokens < 0 {
				slices.Reverse(keys)
			}
			for i, key := range keys {
				keys[i] = show.Clip(key, 30) + " " + section.SignedCount(tool.ByKey[key])
			}
			tokens := table.Number(section.SignedCount(tool.Tokens), float64(tool.Tokens))
			t.Add(table.Text(show.Clip(tool.Name, 128)), r.ComparisonCell(c), table.Text(tool.Change), tokens,
				table.Text(strings.Join(keys, ", ")), table.Text(strings.Trim(remarks(tool)+"; "+strings.Join(tool.Details, "; "), "; ")))
		}
	}
	return t
}

var budgetTexts = map[string]string{record.Pass: "passed", record.Fail: "failed"}

func budgets(r *section.Run) *table.Table {
	if r.Shown.Gate == nil {
		return nil
	}
	t := &table.Table{Title: "Budgets", Columns: []table.Column{
		table.Label("target"), table.Label("metric"), table.Figure("measured", "value"), table.Figure("budget", "limit"),
		table.Label("verdict"),
	}}
	for _, b := range r.Shown.Gate.Budgets {
		measured := table.Of(b.Value, func(value *float64) table.Cell { return Amount(r, b.Metric, *value) })
		verdict := table.Cell{Text: cmp.Or(budgetTexts[b.Verdict], b.Verdict), Plain: b.Verdict}
		t.Add(table.Text(b.Target), MetricLabel(r, b.Metric), measured, Amount(r, b.Metric, b.Limit), verdict)
	}
	return t
}

// excludesWaits reports whether the gate left a noticeable wait for a core out of the startup times.
func excludesWaits(base, head *record.Target) bool {
	return record.CanCompareUncontended(base, head) && head.Uncontended.MedianMS < 0.95*head.Startup.MedianMS
}
