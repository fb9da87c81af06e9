package report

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
)

var pointNouns = map[string]string{record.OfCommits: "commit", record.OfVersions: "version", record.OfRuns: "run"}

func (r *Report) pointAt(ref, series string) record.Point {
	for _, p := range r.run.History.Points {
		if p.Ref == ref && p.Series == series {
			return p
		}
	}
	return record.Point{Ref: ref, Label: ref}
}

// steps is the table for release notes.
func (r *Report) steps() *table {
	h := r.run.History
	if h == nil {
		return nil
	}
	t := &table{title: "What changed, and where", columns: []column{
		label(pointNouns[h.Of]),
		label("server").asHeadings(),
		label("metric"),
		figure("before", "base"),
		figure("after", "head"),
		figure("change", "percent"),
		figure("95% interval", "interval_low_percent", "interval_high_percent"),
		label("why").underItsRow(),
	}}
	for _, step := range h.Steps {
		p := r.pointAt(step.Ref, step.Series)
		why := slices.DeleteFunc([]string{show.Clip(p.Subject, 100), step.Cause}, func(s string) bool { return s == "" })
		if step.Between > 0 {
			why = append(why, fmt.Sprintf("it may be in any of the %s after %s", show.Plural(step.Between+1, pointNouns[h.Of]),
				r.pointAt(step.Since, step.Series).Label))
		}
		percent, interval := changeCells(step.Change)
		t.add(cell{text: p.Label, plain: p.Ref}, text(step.Series), r.metricLabel(step.Metric), r.amount(step.Metric, step.Base),
			r.amount(step.Metric, step.Head), percent, interval, text(strings.Join(why, ": ")))
		if step.Rounds > 0 {
			t.note("Each step in time or memory was confirmed against the point before it, in fresh paired rounds.")
		}
	}
	return t
}

func (r *Report) historyInASentence() string {
	h := r.run.History
	measured, stepped := map[string]bool{}, map[string]bool{}
	for _, p := range h.Points {
		if p.Target != "" {
			measured[p.Ref] = true
		}
	}
	for _, step := range h.Steps {
		stepped[step.Ref] = true
	}
	sentence := "No metric stepped in " + show.Plural(h.Length, pointNouns[h.Of])
	if len(stepped) > 0 {
		sentence = fmt.Sprintf("A metric stepped at %d of %s", len(stepped), show.Plural(h.Length, pointNouns[h.Of]))
	}
	if len(measured) < h.Length {
		sentence += fmt.Sprintf(", of which %d were measured", len(measured))
	}
	return sentence + "."
}

// history lists every point that was tried.
func (r *Report) history() *table {
	h := r.run.History
	if h == nil {
		return nil
	}
	t := &table{title: "Each " + pointNouns[h.Of] + ", from the oldest", columns: []column{
		label(pointNouns[h.Of]), label("server").asHeadings(), label("date"),
	}}
	shown := []string{record.MetricStartup, record.MetricMemory, record.MetricTokens, record.MetricSessionTokens, record.MetricInstallSize}
	for _, name := range shown {
		t.columns = append(t.columns, figure(r.metrics.Named(name).Label, name))
	}
	t.columns = append(t.columns, label("dependencies"), label("skipped").underItsRow())
	for _, p := range slices.SortedStableFunc(slices.Values(h.Points),
		func(a, b record.Point) int { return strings.Compare(a.Series, b.Series) }) {
		cells := []cell{{text: p.Label, plain: p.Ref}, text(p.Series), blank}
		if h.Of != record.OfRuns && !p.Date.IsZero() {
			cells[2] = text(p.Date.Format(time.DateOnly))
		}
		for _, name := range shown {
			cells = append(cells, of(r.valueAt(p, name), func(value *float64) cell { return r.amount(name, *value) }))
		}
		t.add(append(cells, text(p.Dependencies), text(show.Clip(p.Skipped, 400)))...)
	}
	if r.run.Verdict.Passed() {
		t.headlines = []string{r.historyInASentence()}
	}
	if !h.TimesCompare {
		t.note("Times and memory are from different runs, and are not comparable. Tokens and sizes are exact.")
	}
	if h.Length > len(h.Points) {
		t.note("The range was searched by halving, which misses a change that is undone again between two of these points.")
	}
	for _, name := range shown {
		if t.chart == nil {
			t.chart, t.claim = r.trend(name), r.stepsInASentence(name)
		}
	}
	return t
}

func (r *Report) valueAt(p record.Point, name string) *float64 {
	if target := r.whole.Target(p.Target); target != nil && p.Target != "" {
		return r.metrics.Named(name).Value(target)
	}
	return nil
}

func (r *Report) stepsInASentence(name string) string {
	h, subject := r.run.History, "The "+r.metrics.Named(name).Label
	var steps []string
	for _, step := range h.Steps {
		if step.Metric == name {
			percent, _ := changeCells(step.Change)
			steps = append(steps, fmt.Sprintf("%s (%s)", r.pointAt(step.Ref, step.Series).Label, cmp.Or(percent.text, "from zero")))
		}
	}
	switch {
	case r.metrics.Named(name).Samples != nil && !h.TimesCompare:
		return subject + " of different runs is not comparable."
	case len(steps) == 0:
		return "No step was found in the " + r.metrics.Named(name).Label + "."
	case len(steps) > 3:
		return fmt.Sprintf("%s stepped %d times.", subject, len(steps))
	}
	return subject + " stepped at " + strings.Join(steps, " and ") + "."
}

// trend is one metric's chart, with its steps marked. It is nil if no point has the metric.
func (r *Report) trend(name string) chart.Chart {
	h, m := r.run.History, r.metrics.Named(name)
	lines := &chart.Lines{Title: "The " + m.Label + " of each " + pointNouns[h.Of], Parameter: pointNouns[h.Of], Unit: "tokens",
		Ticks: map[float64]string{}}
	scale := 1.0
	switch m.Unit {
	case metric.Bytes:
		lines.Unit, scale = "MB", 1e-6
	case metric.Milliseconds:
		lines.Unit = "ms"
	}
	for _, p := range h.Points {
		value := r.valueAt(p, name)
		if value == nil {
			continue
		}
		point := chart.Point{X: float64(p.Index), Y: scale * *value}
		if name == record.MetricStartup {
			point.Interval = r.whole.Target(p.Target).Startup.IntervalMS
		}
		for _, step := range h.Steps {
			if step.Ref == p.Ref && step.Series == p.Series && step.Metric == name {
				percent, _ := changeCells(step.Change)
				point.Mark = cmp.Or(percent.text, "step")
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

// trendOf makes the table of one metric's chart.
func trendOf(name string) func(*Report) *table {
	return func(r *Report) *table {
		if r.run.History == nil {
			return nil
		}
		noun, title := pointNouns[r.run.History.Of], r.metrics.Named(name).Label
		t := &table{title: "The " + title + " of each " + noun, chart: r.trend(name), claim: r.stepsInASentence(name), detail: true,
			columns: []column{label(noun), label("server"), figure(title, name)}}
		for _, p := range r.run.History.Points {
			if value := r.valueAt(p, name); value != nil {
				t.add(cell{text: p.Label, plain: p.Ref}, text(p.Series), r.amount(name, *value))
			}
		}
		return t
	}
}
