// Package history builds the report sections for mcpfine history.
package history

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/metric"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/chart"
	"github.com/mcpfine/mcpfine/report/comparison"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

// Sections are the sections of a history.
var Sections = []section.Section{
	{ID: "steps", Make: steps, Topic: section.History, Answers: []string{record.ViewHistory}},
	{ID: "history", Make: overTime, Topic: section.History, Rank: 3, Answers: []string{record.ViewHistory}},
	{ID: "history-tokens", Make: trendOf(record.MetricTokens), Topic: section.History},
	{ID: "history-memory", Make: trendOf(record.MetricMemory), Topic: section.History},
	{ID: "history-size", Make: trendOf(record.MetricInstallSize), Topic: section.History},
	{ID: "history-session", Make: trendOf(record.MetricSessionTokens), Topic: section.History},
}

func pointAt(r *section.Run, ref, series string) record.Point {
	for _, p := range r.Shown.History.Points {
		if p.Ref == ref && p.Series == series {
			return p
		}
	}
	return record.Point{Ref: ref, Label: ref}
}

// steps builds the table of significant changes, which is suitable for release notes.
func steps(r *section.Run) *table.Table {
	h := r.Shown.History
	if h == nil {
		return nil
	}
	t := &table.Table{Title: "Significant changes", Columns: []table.Column{
		table.Label(section.PointNouns[h.Of]),
		table.Label("server").AsHeadings(),
		table.Label("metric"),
		table.Figure("before", "base"),
		table.Figure("after", "head"),
		table.Figure("change", "percent"),
		table.Figure("95% interval", "interval_low_percent", "interval_high_percent"),
		table.Label("why").Titled("cause").UnderItsRow(),
	}}
	for _, step := range h.Steps {
		p := pointAt(r, step.Ref, step.Series)
		why := slices.DeleteFunc([]string{show.Clip(p.Subject, 100), step.Cause}, func(s string) bool { return s == "" })
		if step.Between > 0 {
			why = append(why, fmt.Sprintf("the change may be in any of the %s after %s",
				show.Plural(step.Between+1, section.PointNouns[h.Of]), pointAt(r, step.Since, step.Series).Label))
		}
		percent, interval := comparison.ChangeCells(step.Change)
		t.Add(table.Cell{Text: p.Label, Plain: p.Ref}, table.Text(step.Series), comparison.MetricLabel(r, step.Metric),
			comparison.Amount(r, step.Metric, step.Base),
			comparison.Amount(r, step.Metric, step.Head), percent, interval, table.Text(strings.Join(why, ": ")))
		if step.Rounds > 0 {
			t.Note("Each change in time or memory was confirmed against the previous " + section.PointNouns[h.Of] +
				" in new paired rounds. Its percentage is the typical change within one round, " +
				"so it can differ from the ratio of before and after.")
		}
	}
	return t
}

// summary returns one sentence on how many points had a significant change.
func summary(r *section.Run) string {
	h := r.Shown.History
	measured, stepped := map[string]bool{}, map[string]bool{}
	for _, p := range h.Points {
		if p.Target != "" {
			measured[p.Ref] = true
		}
	}
	for _, step := range h.Steps {
		stepped[step.Ref] = true
	}
	sentence := "None of the comparable metrics changed significantly in " + show.Plural(h.Length, section.PointNouns[h.Of])
	if len(stepped) > 0 {
		sentence = fmt.Sprintf("Metrics changed significantly in %d of %s", len(stepped), show.Plural(h.Length, section.PointNouns[h.Of]))
	}
	if len(measured) < h.Length {
		sentence += fmt.Sprintf(" (%d measured)", len(measured))
	}
	return sentence + "."
}

// overTime builds the table of every point that mcpfine tried to measure.
func overTime(r *section.Run) *table.Table {
	h := r.Shown.History
	if h == nil {
		return nil
	}
	t := &table.Table{Title: "Results by " + section.PointNouns[h.Of] + ", oldest first", Columns: []table.Column{
		table.Label(section.PointNouns[h.Of]), table.Label("server").AsHeadings(), table.Label("date"),
	}}
	shown := []string{record.MetricStartup, record.MetricMemory, record.MetricTokens, record.MetricSessionTokens, record.MetricInstallSize}
	for _, name := range shown {
		t.Columns = append(t.Columns, table.Figure(r.Metrics.Named(name).Label, name))
	}
	t.Columns = append(t.Columns, table.Label("dependencies"), table.Label("skipped").UnderItsRow())
	for _, p := range slices.SortedStableFunc(slices.Values(h.Points),
		func(a, b record.Point) int { return strings.Compare(a.Series, b.Series) }) {
		cells := []table.Cell{{Text: p.Label, Plain: p.Ref}, table.Text(p.Series), table.Blank}
		if h.Of != record.OfRuns && !p.Date.IsZero() {
			cells[2] = table.Text(p.Date.Format(time.DateOnly))
		}
		for _, name := range shown {
			cells = append(cells,
				table.Of(valueAt(r, p, name), func(value *float64) table.Cell { return comparison.Amount(r, name, *value) }))
		}
		t.Add(append(cells, table.Text(p.Dependencies), table.Text(show.Clip(p.Skipped, 400)))...)
	}
	if r.Shown.Verdict.Passed() {
		t.Headlines = []string{summary(r)}
	}
	if !h.TimesCompare {
		t.Note("Timings and memory come from different runs, so they are not comparable. Token counts and sizes are exact.")
	}
	if h.Length > len(h.Points) {
		t.Note("The range was bisected, so a change that was made and reverted between two of these rows would be missed.")
	}
	for _, name := range shown {
		if t.Chart == nil {
			t.Chart, t.ChartTitle = trend(r, name), describeSteps(r, name)
		}
	}
	return t
}

func valueAt(r *section.Run, p record.Point, name string) *float64 {
	if target := r.Whole.Target(p.Target); target != nil && p.Target != "" {
		return r.Metrics.Named(name).Value(target)
	}
	return nil
}

// describeSteps returns one sentence on where a metric changed.
func describeSteps(r *section.Run, name string) string {
	h, subject := r.Shown.History, "The "+r.Metrics.Named(name).Label
	var steps []string
	for _, step := range h.Steps {
		if step.Metric == name {
			percent, _ := comparison.ChangeCells(step.Change)
			steps = append(steps, fmt.Sprintf("%s (%s)", pointAt(r, step.Ref, step.Series).Label, cmp.Or(percent.Text, "from zero")))
		}
	}
	switch {
	case r.Metrics.Named(name).Samples != nil && !h.TimesCompare:
		return subject + " cannot be compared across separate runs."
	case len(steps) == 0:
		return subject + " did not change significantly."
	case len(steps) > 3:
		return fmt.Sprintf("%s changed %d times.", subject, len(steps))
	}
	return subject + " changed at " + strings.Join(steps, " and ") + "."
}

// trendTitle returns a title such as "Startup time by commit".
func trendTitle(label, noun string) string {
	return strings.ToUpper(label[:1]) + label[1:] + " by " + noun
}

// trend returns the chart of one metric, with its significant changes marked. It returns nil if no point has the metric.
func trend(r *section.Run, name string) chart.Chart {
	h, m := r.Shown.History, r.Metrics.Named(name)
	noun := section.PointNouns[h.Of]
	lines := &chart.Lines{Title: trendTitle(m.Label, noun), Parameter: noun, Unit: "tokens", Ticks: map[float64]string{}}
	scale := 1.0
	switch m.Unit {
	case metric.Bytes:
		lines.Unit, scale = "MB", 1e-6
	case metric.Milliseconds:
		lines.Unit = "ms"
	}
	for _, p := range h.Points {
		value := valueAt(r, p, name)
		if value == nil {
			continue
		}
		point := chart.Point{X: float64(p.Index), Y: scale * *value}
		if name == record.MetricStartup {
			point.Interval = r.Whole.Target(p.Target).Startup.IntervalMS
		}
		for _, step := range h.Steps {
			if step.Ref == p.Ref && step.Series == p.Series && step.Metric == name {
				percent, _ := comparison.ChangeCells(step.Change)
				point.Mark = cmp.Or(percent.Text, "from zero")
			}
		}
		lines.Ticks[point.X] = p.Label
		lines.Add(cmp.Or(p.Series, m.Label), point)
	}
	if len(lines.Ticks) == 0 {
		return nil
	}
	return lines
}

// trendOf returns a function that builds the table and chart of one metric.
func trendOf(name string) func(*section.Run) *table.Table {
	return func(r *section.Run) *table.Table {
		if r.Shown.History == nil {
			return nil
		}
		noun, title := section.PointNouns[r.Shown.History.Of], r.Metrics.Named(name).Label
		t := &table.Table{Title: trendTitle(title, noun), Chart: trend(r, name), ChartTitle: describeSteps(r, name), Detail: true,
			Columns: []table.Column{table.Label(noun), table.Label("server"), table.Figure(title, name)}}
		for _, p := range r.Shown.History.Points {
			if value := valueAt(r, p, name); value != nil {
				t.Add(table.Cell{Text: p.Label, Plain: p.Ref}, table.Text(p.Series), comparison.Amount(r, name, *value))
			}
		}
		return t
	}
}
