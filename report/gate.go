package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/stat"
	"github.com/mcpfine/mcpfine/report/chart"
)

func (r *Report) amount(name string, value float64) cell {
	return number(r.metrics.Named(name).Unit.Format(value), value)
}

func (r *Report) metricLabel(name string) cell { return text(r.metrics.Named(name).Label) }

func (r *Report) comparisons() []record.Comparison {
	if r.run.Gate == nil {
		return nil
	}
	return r.run.Gate.Comparisons
}

func (r *Report) comparisonCell(c record.Comparison) cell {
	if len(r.comparisons()) == 1 {
		return blank
	}
	return text(c.Name)
}

func (r *Report) changes() *table {
	t := &table{title: "Head against base", columns: []column{
		label("metric"),
		label("target"),
		figure("base", "base"),
		figure("head", "head"),
		figure("change", "percent"),
		figure("95% interval", "interval_low_percent", "interval_high_percent"),
		label("verdict"),
	}}
	for _, c := range r.comparisons() {
		for _, change := range c.Changes {
			percent, interval := changeCells(change)
			t.add(r.metricLabel(change.Metric), r.comparisonCell(c), r.amount(change.Metric, change.Base), r.amount(change.Metric, change.Head),
				percent, interval, text(changeVerdict(change)))
			if note := r.changeNote(change); note != "" {
				t.note(note)
			}
		}
	}
	r.changesChart(t)
	if all := r.comparisons(); len(all) == 1 && all[0].Base != "" {
		t.title = all[0].Head + " against " + all[0].Base
	}
	return t
}

// changesChart has the changes that are a share of something. An exact one is clear unless it is zero.
func (r *Report) changesChart(t *table) {
	intervals := &chart.Intervals{Title: "Head against base", Unit: "percent"}
	for _, c := range r.comparisons() {
		for _, change := range c.Changes {
			if change.Percent == nil {
				continue
			}
			percent, interval := changeCells(change)
			row := chart.IntervalRow{Value: *change.Percent, Interval: change.IntervalPercent, Text: percent.text}
			row.Label = strings.TrimPrefix(r.comparisonCell(c).text+": "+r.metrics.Named(change.Metric).Label, ": ")
			if interval.text != "" {
				row.Text += " (" + interval.text + ")"
			}
			found := []string{record.Regression, record.Improvement, record.WithinLimit, record.Changed}
			row.Clear = slices.Contains(found, change.Verdict) && !change.Advisory
			intervals.Rows = append(intervals.Rows, row)
		}
	}
	if len(intervals.Rows) > 0 {
		t.chart, t.claim = intervals, largestDifference(intervals)
	}
}

func changeCells(change record.Change) (percent, interval cell) {
	if change.Percent != nil {
		percent = number(show.Change(*change.Percent), *change.Percent)
	}
	if bounds := change.IntervalPercent; len(bounds) == 2 {
		interval = number(show.Change(bounds[0])+" to "+show.Change(bounds[1]), bounds...)
	}
	return percent, interval
}

func changeVerdict(change record.Change) string {
	switch {
	case change.Advisory:
		return change.Verdict + " (advisory)"
	case change.Verdict == record.NoChange && change.DetectablePercent != 0:
		return "none found; " + show.Change(change.DetectablePercent) + " would show"
	case change.Verdict == record.NoChange && change.Base != change.Head:
		return "none found"
	}
	return change.Verdict
}

func (r *Report) changeNote(change record.Change) string {
	m, compared := r.metrics.Named(change.Metric), "Times and memory"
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
		return fmt.Sprintf("%s are compared within each of %d rounds, so a change need not be the ratio of the medians.", compared,
			change.Rounds)
	}
	return ""
}

func signedCount(n int) string {
	if n == 0 {
		return "0"
	}
	return show.Signed(show.Count(n))
}

func (r *Report) toolChanges() *table {
	const most = 200 // keeps a pull-request comment within its size limit
	t := &table{title: "Tools that changed", columns: []column{
		label("tool"), label("target"), label("change"), figure("tokens", "tokens"), label("by key"),
	}}
	for _, c := range r.comparisons() {
		for _, tool := range c.Tools {
			if len(t.rows) == most {
				t.note(fmt.Sprintf("Only the first %d are shown; run.json has all.", most))
				break
			}
			keys := stat.LargestFirst(tool.ByKey)
			if tool.Tokens < 0 {
				slices.Reverse(keys)
			}
			for i, key := range keys {
				keys[i] = show.Clip(key, 30) + " " + signedCount(tool.ByKey[key])
			}
			tokens := number(signedCount(tool.Tokens), float64(tool.Tokens))
			t.add(text(show.Clip(tool.Name, 128)), r.comparisonCell(c), text(tool.Change), tokens, text(strings.Join(keys, ", ")))
		}
	}
	return t
}

func (r *Report) budgets() *table {
	if r.run.Gate == nil {
		return nil
	}
	t := &table{title: "Budgets", columns: []column{
		label("target"), label("metric"), figure("measured", "value"), figure("budget", "limit"), label("verdict"),
	}}
	for _, b := range r.run.Gate.Budgets {
		measured := of(b.Value, func(value *float64) cell { return r.amount(b.Metric, *value) })
		t.add(text(b.Target), r.metricLabel(b.Metric), measured, r.amount(b.Metric, b.Limit), text(b.Verdict))
	}
	return t
}
