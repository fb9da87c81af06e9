package report

import (
	"errors"
	"io"
	"slices"

	"github.com/mcpfine/mcpfine/internal/input"
	"github.com/mcpfine/mcpfine/report/chart"
	"github.com/mcpfine/mcpfine/report/export"
	"github.com/mcpfine/mcpfine/report/section"
)

// DefaultTop is the default for Options.Top.
const DefaultTop = 10

// Options say how a run is shown.
type Options struct {
	// Format is one of Formats. The default is text, which Colour makes fit for a terminal.
	Format string
	Colour bool
	// Dir, if given, also gets the record, the report, and each table and chart.
	Dir string
	// Warn, if set, is told of anything that was drawn or saved otherwise than one would expect.
	Warn func(message string)
	// Detail puts every table into the text.
	Detail bool
	// Tables, if given, are the ids of the only tables to show.
	Tables []string
	// Select, if given, picks targets by name or id, in its order; * matches anything. Sort is one of SortKeys,
	// or a model that was counted. It puts the least first, unless Reverse is set.
	Select  []string
	Sort    string
	Reverse bool
	// Reference, if given, names the target that the others are held against, in place of the record's.
	Reference string
	// Top bounds the rows for one server in a list that is sorted by weight.
	Top int
	// Tools names the tools to unfold by path, and Depth says how far.
	Tools []string
	Depth int

	// Chart, if given, is the id of the one chart to write, in the Format svg, png or pdf.
	Chart string
	// Title, if set, heads the one chart or table, or the page. An empty one leaves the title out.
	Title *string
	// Columns are those of the one table, in order, each by its heading or its name in CSV.
	Columns []string
	// Labels rename targets, servers, headings and series.
	Labels map[string]string
	// Width, such as 8.5cm, is that of charts and of LaTeX tables. Theme is light, dark or transparent.
	Width, Theme string
}

// Validate checks all that can be checked without the run. Its errors name an option by its flag.
func (o Options) Validate() error {
	_, badWidth := points(o.Width)
	return errors.Join(
		o.validatePiece(),
		badWidth,
		input.OneOf("--theme", chart.Themes, o.Theme),
		input.OneOf("--chart", tableIDs(), o.Chart),
		input.OneOf("--table", tableIDs(), o.Tables...),
		input.AtLeast("--top", o.Top, 0),
		input.AtLeast("--depth", o.Depth, 0))
}

func (o Options) validatePiece() error {
	switch {
	case o.Chart != "" && len(o.Tables)+len(o.Columns) > 0:
		return errors.New("--chart goes with neither --table nor --columns; ask for one piece at a time")
	case o.Chart != "":
		return input.OneOf("the --format of a chart", slices.Concat(chart.Formats, MethodFormats), o.Format)
	case slices.Contains(chart.Formats, o.Format):
		return errors.New("--format " + o.Format + " is for a chart; name one with --chart, such as startup")
	case len(o.Columns) > 0 && len(o.Tables) != 1:
		return errors.New("--columns are those of one table; name it with --table")
	}
	return input.OneOf("--format", Formats(), o.Format)
}

// CheckSort refuses a key that a run with these models does not have.
func (o Options) CheckSort(models []string) error {
	return input.OneOf("--sort", slices.Concat(section.SortKeys, slices.Compact(slices.Sorted(slices.Values(models)))), o.Sort)
}

type writer struct {
	name  string
	write func(*Report, io.Writer) error
}

var formats = []writer{
	{"text", func(r *Report, w io.Writer) error { return r.WriteText(w, r.Options.Colour) }},
	{"json", (*Report).WriteJSON},
	{"markdown", (*Report).WriteMarkdown},
	{"csv", (*Report).WriteCSV},
	{"html", (*Report).WriteHTML},
	{"latex", (*Report).WriteLaTeX},
	{"method", (*Report).WriteMethod},
	{"method-latex", (*Report).writeMethodInLaTeX},
	{"junit", (*Report).writeJUnit},
	{"benchstat", func(r *Report, w io.Writer) error { return export.Benchstat(r.Run, w) }},
	{"github-benchmark", func(r *Report, w io.Writer) error { return export.GitHubBenchmark(r.Run, w) }},
	{"pprof", func(r *Report, w io.Writer) error { return export.Pprof(r.Run, w) }},
}

// Formats names the formats, the default first.
func Formats() (names []string) {
	for _, f := range formats {
		names = append(names, f.name)
	}
	return names
}

// Write writes the report in its format.
func (r *Report) Write(w io.Writer) error {
	if r.Options.Chart != "" && !slices.Contains(MethodFormats, r.Options.Format) {
		return r.writeChart(w)
	}
	return r.writeAs(r.Options.Format, w)
}

func (r *Report) writeAs(name string, w io.Writer) error {
	return formats[max(0, slices.Index(Formats(), name))].write(r, w)
}

// piece is the id of the one chart or table that is asked for, if there is one.
func (o Options) piece() string {
	if len(o.Tables) == 1 {
		return o.Tables[0]
	}
	return o.Chart
}

func (r *Report) writeJUnit(w io.Writer) error { return export.JUnit(r.Run, r.findings, w) }
