// Package comparison has the sections of a comparison, and that of the budgets.
package comparison

import (
	"fmt"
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

// Budgets is the section that any run with a budget has.
var Budgets = []section.Section{
	{
		ID: "budgets", Make: budgets, Topic: section.Notes,
		Answers: []string{
			record.ViewCompare, record.ViewReview, record.ViewSession, record.ViewWhy, record.ViewHosts, record.ViewSetup, record.ViewSuite,
		},
	},
}

// Sections are those of a comparison.
var Sections = []section.Section{
	{ID: "changes", Make: changes, Topic: section.Compare, Rank: 2, Answers: []string{record.ViewCompare}},
	{ID: "breaking", Make: breaking, Topic: section.Compare, Answers: []string{record.ViewCompare}},
	{ID: "causes", Make: why.Causes, Topic: section.Compare, Answers: []string{record.ViewCompare}},
	{ID: "newly-refused", Make: toollist.NewlyRefused, Topic: section.Compare, Answers: []string{record.ViewCompare}},
	{ID: "tool-changes", Make: toolChanges, Topic: section.Compare, Answers: []string{record.ViewCompare}},
	{ID: "other-changes", Make: otherChanges, Topic: section.Compare, Answers: []string{record.ViewCompare}},
}

func Amount(r *section.Run, name string, value float64) table.Cell {
	return table.Number(r.Metrics.Named(name).Unit.Format(value), value)
}

func MetricLabel(r *section.Run, name string) table.Cell {
	m := r.Metrics.Named(name)
	return table.Cell{Text: m.Label, Plain: m.PlainLabel()}
}

func changes(r *section.Run) *table.Table {
	t := &table.Table{Title: "Head against base", Columns: []table.Column{
		table.Label("metric"),
		table.Label("target"),
		table.Figure("base", "base"),
		table.Figure("head", "head"),
		table.Figure("change", "percent"),
		table.Figure("95% interval", "interval_low_percent", "interval_high_percent"),
		table.Label("verdict"),
	}}
	for _, c := range r.Comparisons() {
		for _, change := range c.Changes {
			change.Percent = change.PercentOfFigures()
			percent, interval := ChangeCells(change)
			t.Add(MetricLabel(r, change.Metric), r.ComparisonCell(c), Amount(r, change.Metric, change.Base),
				Amount(r, change.Metric, change.Head),
				percent, interval, table.Text(changeVerdict(change)))
			if note := changeNote(r, change); note != "" {
				t.Note(note)
			}
		}
	}
	changesChart(r, t)
	if all := r.Comparisons(); len(all) == 1 && all[0].Base != "" {
		t.Title = all[0].Head + " against " + all[0].Base
	}
	return t
}

// changesChart has the changes that are a share of something. An exact one is clear unless it is zero.
func changesChart(r *section.Run, t *table.Table) {
	intervals := &chart.Intervals{Title: "Head against base", Unit: "percent"}
	for _, c := range r.Comparisons() {
		for _, change := range c.Changes {
			if change.Percent == nil {
				continue
			}
			percent, interval := ChangeCells(change)
			row := chart.IntervalRow{Value: *change.Percent, Interval: change.IntervalPercent, Text: percent.Text}
			row.Label = strings.TrimPrefix(r.ComparisonCell(c).Text+": "+r.Metrics.Named(change.Metric).Label, ": ")
			if interval.Text != "" {
				row.Text += " (" + interval.Text + ")"
			}
			found := []string{record.Regression, record.Improvement, record.WithinLimit, record.Changed}
			row.Clear = slices.Contains(found, change.Verdict) && !change.Advisory
			intervals.Rows = append(intervals.Rows, row)
		}
	}
	if len(intervals.Rows) > 0 {
		t.Chart, t.Claim = intervals, section.LargestDifference(intervals)
	}
}

func ChangeCells(change record.Change) (percent, interval table.Cell) {
	if change.Percent != nil {
		percent = table.Number(show.Change(*change.Percent), *change.Percent)
	}
	if bounds := change.IntervalPercent; len(bounds) == 2 {
		interval = table.Number(show.Change(bounds[0])+" to "+show.Change(bounds[1]), bounds...)
	}
	return percent, interval
}

func changeVerdict(change record.Change) string {
	switch {
	case change.Note != "":
		return change.Note
	case change.Advisory:
		return change.Verdict + " (advisory)"
	case change.Verdict == record.NoChange && change.DetectablePercent != 0:
		return "none found; " + show.Change(change.DetectablePercent) + " would show"
	case change.Verdict == record.NoChange && change.Base != change.Head:
		return "none found"
	}
	return change.Verdict
}

func changeNote(r *section.Run, change record.Change) string {
	m, compared := r.Metrics.Named(change.Metric), "Times and memory"
	if m.Measurement == "load" || m.Measurement == "session" {
		compared = "Calls"
	}
	switch {
	case m.Unsteady:
		return "A " + m.Label + " depends on the network, and decides nothing."
	case change.Advisory:
		return "Times and memory from a saved run are unpaired, and may be from another machine. " +
			"They decide nothing unless --gate-saved is given."
	case change.DetectablePercent != 0:
		return fmt.Sprintf("%s are compared within each of %d rounds. The change is between the medians; the interval and the verdict "+
			"are from the rounds.", compared,
			change.Rounds)
	}
	return ""
}

func breaking(r *section.Run) *table.Table {
	t := &table.Table{Title: "Breaking changes", Columns: []table.Column{
		table.Label("of"), table.Label("target"), table.Label("kind"), table.Label("path"), table.Label("change"), table.Label("example"),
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
		table.Label("tool"), table.Label("target"), table.Label("change"), table.Figure("tokens", "tokens"), table.Label("by key"),
		table.Label("details"),
	}}
	for _, c := range r.Comparisons() {
		for _, tool := range c.Tools {
			if len(t.Rows) == most {
				t.Note(fmt.Sprintf("Only the first %d are shown; run.json has all.", most))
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
		t.Add(table.Text(b.Target), MetricLabel(r, b.Metric), measured, Amount(r, b.Metric, b.Limit), table.Text(b.Verdict))
	}
	return t
}
