package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/mcpfine/mcpfine/report/chart"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

// figure puts a table's chart under its finding. One that stands alone carries the table's caveats.
func (r *Report) figure(t *table.Table, alone bool) chart.Figure {
	f := chart.Figure{Chart: t.Chart, Title: r.Shorten(t.Chart.Subject()), Rename: r.rename}
	if t.Claim != "" {
		f.Title, f.Subtitle = strings.TrimSuffix(t.Claim, "."), f.Title
	}
	if t.OwnTitle {
		f.Title, f.Subtitle = t.Title, ""
	}
	if alone {
		f.Notes = t.Caveats
	}
	if alone && t.ChartNote != "" {
		f.Notes = append([]string{r.Shorten(t.ChartNote)}, f.Notes...)
	}
	for _, target := range r.Whole.Targets {
		if !slices.Contains(f.Servers, section.ServerOf(target)) {
			f.Servers = append(f.Servers, section.ServerOf(target))
		}
	}
	return f
}

func (r *Report) style() chart.Style {
	width, _ := points(r.Options.Width) // the options have been checked
	return chart.Style{Width: width, Theme: r.Options.Theme}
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
	t := r.table(r.Options.Chart)
	if t == nil || t.Chart == nil {
		return nil // New has said so
	}
	return r.drawAlone(w, t, cmp.Or(r.Options.Format, chart.Formats[0]))
}

func (r *Report) drawAlone(w io.Writer, t *table.Table, format string) error {
	figure := r.figure(t, true)
	figure.Lacks = func(letter rune) {
		r.warn(fmt.Sprintf("no font on this machine has %#U, so PNG and PDF show its code; "+
			"install such a font, use --label, or take the SVG", letter))
	}
	return chart.Write(w, figure, r.style(), format)
}
