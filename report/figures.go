package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/chart"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

// figure returns a table's chart, titled with its finding. A standalone figure also includes the table's caveats.
func (r *Report) figure(t *table.Table, standalone bool) chart.Figure {
	f := chart.Figure{Chart: t.Chart, Title: r.Shorten(t.Chart.Subject()), Rename: r.rename}
	if t.ChartTitle != "" {
		f.Title, f.Subtitle = t.ChartTitle, f.Title
		if !strings.Contains(t.ChartTitle, ". ") { // a title of one sentence needs no period
			f.Title = strings.TrimSuffix(t.ChartTitle, ".")
		}
	}
	if t.OwnTitle {
		f.Title, f.Subtitle = t.Title, ""
	}
	if _, isFlame := t.Chart.(*chart.Flame); isFlame {
		f.Notes = r.unprofiledNotes()
	}
	if standalone && t.ChartNote != "" {
		f.Notes = append(f.Notes, r.Shorten(t.ChartNote))
	}
	if standalone {
		f.Notes = append(f.Notes, t.Caveats...)
	}
	for _, target := range r.Whole.Targets {
		if !slices.Contains(f.Servers, section.ServerOf(target)) {
			f.Servers = append(f.Servers, section.ServerOf(target))
		}
	}
	return f
}

// unprofiledNotes returns a note for the flame graphs if some timed targets were not profiled, and therefore have no graph.
func (r *Report) unprofiledNotes() []string {
	timed, profiled := r.InRecordedOrder(r.Having(section.IsSpawned)), r.Having(section.IsProfiled)
	if len(profiled) >= len(timed) {
		return nil
	}
	note := fmt.Sprintf("Flame graphs are shown for %d of the %d timed targets, because this run did not profile the rest.",
		len(profiled), len(timed))
	if slowest := slices.MaxFunc(timed, section.ByMedian); !section.IsProfiled(slowest) {
		note += fmt.Sprintf(" The slowest target, %s (%s), was not profiled.", r.Shorten(slowest.Name), show.MS(slowest.Startup.MedianMS))
	}
	return []string{note}
}

func (r *Report) style() chart.Style {
	width, _ := points(r.Options.Width) // the options have already been validated
	return chart.Style{Width: width, Theme: r.Options.Theme}
}

var pointsIn = map[string]float64{"cm": 72 / 2.54, "mm": 72 / 25.4, "in": 72, "pt": 1, "px": 0.75}

// points converts a width such as "8.5cm" to points. It returns 0 for an empty string.
func points(width string) (float64, error) {
	if width == "" {
		return 0, nil
	}
	digits := strings.TrimRightFunc(width, unicode.IsLetter)
	value, _ := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	value *= pointsIn[strings.ToLower(width[len(digits):])]
	if !(value >= chart.MinWidth && value <= chart.MaxWidth) {
		return 0, fmt.Errorf("--width %s is not between 5cm and 140cm; use a number followed by cm, mm, in, pt or px, such as 8.5cm", width)
	}
	return value, nil
}

func (r *Report) writeChart(w io.Writer) error {
	t := r.table(r.Options.Chart)
	if t == nil || t.Chart == nil {
		return nil // New has already returned an error for this
	}
	return r.drawAlone(w, t, cmp.Or(r.Options.Format, chart.Formats[0]))
}

// drawAlone writes a table's chart as a file of its own.
func (r *Report) drawAlone(w io.Writer, t *table.Table, format string) error {
	figure := r.figure(t, true)
	figure.OnMissingGlyph = func(character rune) {
		r.warn(fmt.Sprintf("no font on this machine contains %#U, so PNG and PDF charts show its escape code instead; "+
			"install a font that contains it, replace the name with --label, or use the SVG chart", character))
	}
	return chart.Write(w, figure, r.style(), format)
}
