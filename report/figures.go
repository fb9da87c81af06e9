package report

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/chart"
)

// figure puts a table's chart under its finding. One that stands alone carries the table's caveats.
func (r *Report) figure(t *table, alone bool) chart.Figure {
	f := chart.Figure{Chart: t.chart, Title: r.shorten(t.chart.Subject()), Rename: r.rename}
	if t.claim != "" {
		f.Title, f.Subtitle = strings.TrimSuffix(t.claim, "."), f.Title
	}
	if t.ownTitle {
		f.Title, f.Subtitle = t.title, ""
	}
	if alone {
		f.Notes = t.caveats
	}
	if alone && t.chartNote != "" {
		f.Notes = append([]string{r.shorten(t.chartNote)}, f.Notes...)
	}
	for _, target := range r.whole.Targets {
		if !slices.Contains(f.Servers, serverOf(target)) {
			f.Servers = append(f.Servers, serverOf(target))
		}
	}
	return f
}

// serverOf is what a target's colour goes by.
func serverOf(t *record.Target) string { return cmp.Or(t.Server, t.Name) }

func (r *Report) style() chart.Style {
	width, _ := points(r.Width) // the options have been checked
	return chart.Style{Width: width, Theme: r.Theme}
}

var pointsIn = map[string]float64{"cm": 72 / 2.54, "mm": 72 / 25.4, "in": 72, "pt": 1, "px": 0.75}

// points reads a width such as 8.5cm. It is 0 for none.
func points(width string) (float64, error) {
	if width == "" {
		return 0, nil
	}
	digits := strings.TrimRightFunc(width, unicode.IsLetter)
	value, _ := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	value *= pointsIn[strings.ToLower(width[len(digits):])]
	if !(value >= chart.LeastWidth && value <= chart.MostWidth) {
		return 0, fmt.Errorf("--width %s is not from 5cm to 140cm; write it with cm, mm, in, pt or px, as in 8.5cm", width)
	}
	return value, nil
}

func (r *Report) writeChart(w io.Writer) error {
	t := r.table(r.Chart)
	if t == nil || t.chart == nil {
		return nil // New has said so
	}
	return r.drawAlone(w, t, cmp.Or(r.Format, chart.Formats[0]))
}

func (r *Report) drawAlone(w io.Writer, t *table, format string) error {
	figure := r.figure(t, true)
	figure.Lacks = func(letter rune) {
		r.warn(fmt.Sprintf("no font on this machine has %#U, so PNG and PDF show its code; "+
			"install such a font, use --label, or take the SVG", letter))
	}
	return chart.Write(w, figure, r.style(), format)
}

// caveats are what a table or chart must say of the whole run when it is taken out of the report.
func (r *Report) caveats(needs string) (caveats []string) {
	if r.run.Interrupted {
		caveats = append(caveats, "The run was interrupted.")
	}
	switch first, _, _ := strings.Cut(needs, " "); first {
	case "startup", "profile", "why", "compare", "load", "session":
		if len(r.run.Parts) > 1 {
			caveats = append(caveats, mergedCaveat)
		}
		caveats = append(caveats, r.networkCaveats()...)
		return append(caveats, r.conditions()...)
	case "tools", "tokens":
		return append(append(caveats, r.filters()...), "Tokens are "+r.run.Encoding+" over compact JSON, unless a model is named.")
	}
	return caveats
}

// span says where some labelled values begin and end, which is true however close they are.
func span(subject string, labels, texts []string, values []float64) string {
	if len(values) == 0 {
		return ""
	}
	least, most := slices.Index(values, slices.Min(values)), slices.Index(values, slices.Max(values))
	switch {
	case len(values) == 1:
		return fmt.Sprintf("%s of %s is %s.", subject, labels[0], texts[0])
	case texts[least] == texts[most]:
		return fmt.Sprintf("%s is %s for each.", subject, texts[0])
	}
	return fmt.Sprintf("%s runs from %s for %s to %s for %s.", subject, texts[least], labels[least], texts[most], labels[most])
}

func spanOfDots(subject string, dots *chart.Dots) string {
	var labels, texts []string
	var values []float64
	for _, row := range dots.Rows {
		if !row.Faint {
			labels, texts, values = append(labels, row.Label), append(texts, show.MS(row.Median)), append(values, row.Median)
		}
	}
	return span(subject, labels, texts, values)
}

func spanOfBars(subject, unit string, stack *chart.Stack) string {
	var labels, texts []string
	var values []float64
	for _, row := range stack.Rows {
		labels, texts, values = append(labels, row.Label), append(texts, row.Total+unit), append(values, row.Sum())
	}
	return span(subject, labels, texts, values)
}

// largestPart speaks of the longest bar, and of its longest segment.
func largestPart(stack *chart.Stack) string {
	if len(stack.Rows) == 0 {
		return ""
	}
	row := slices.MaxFunc(stack.Rows, func(a, b chart.StackRow) int { return cmp.Compare(a.Sum(), b.Sum()) })
	if row.Sum() == 0 {
		return ""
	}
	most := slices.Index(row.Values, slices.Max(row.Values))
	return fmt.Sprintf(`The largest part of %s is "%s", with %s of its %s %s.`, row.Label, stack.Series[most],
		show.Percent(row.Values[most]/row.Sum()), show.Figure(row.Sum()), stack.Unit)
}

// largestDifference speaks only of one that is clear.
func largestDifference(intervals *chart.Intervals) string {
	clear := slices.DeleteFunc(slices.Clone(intervals.Rows), func(row chart.IntervalRow) bool { return !row.Clear })
	if len(clear) == 0 {
		return "No difference is clear."
	}
	row := slices.MaxFunc(clear, func(a, b chart.IntervalRow) int { return cmp.Compare(math.Abs(a.Value), math.Abs(b.Value)) })
	return fmt.Sprintf("The largest clear difference is that of %s: %s.", row.Label, row.Text)
}
