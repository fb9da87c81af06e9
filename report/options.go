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

// Options controls how a run is shown.
type Options struct {
	// Format is one of Formats. The default is text.
	Format string
	// Colour adds terminal styles to text, and TerminalWidth is the number of columns to wrap it to (100 by default).
	Colour        bool
	TerminalWidth int
	// Dir, if set, is a folder that also receives the record, the report, and every table and chart.
	Dir string
	// Warn, if set, is called when something could not be drawn or saved as requested.
	Warn func(message string)
	// Detail shows every table in text output.
	Detail bool
	// Tables, if set, has the ids of the only tables to show.
	Tables []string
	// Select, if set, picks targets by name or id, in the order given; * matches anything. Sort is one of SortKeys,
	// or the name of a model that was counted. It puts the smallest first, unless Reverse is set.
	Select  []string
	Sort    string
	Reverse bool
	// Reference, if set, names the target that the others are compared with, overriding the record's.
	Reference string
	// Top is the number of rows per server in lists of the largest tools or packages.
	Top int
	// Tools names the tools whose tokens are broken down by JSON path, and Depth is the number of levels.
	Tools []string
	Depth int

	// Chart, if set, is the id of a single chart to write, in the Format svg, png or pdf.
	Chart string
	// Title, if set, replaces the title of the single chart or table, or of the page. An empty string removes the title.
	Title *string
	// Columns selects and orders the columns of a single table, by heading or CSV name.
	Columns []string
	// Labels renames targets, servers, headings and series.
	Labels map[string]string
	// Width is the width of charts and LaTeX tables, such as 8.5cm. Theme is light, dark or transparent.
	Width, Theme string
}

// Validate checks everything that can be checked without the run. Its errors refer to options by their flags.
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
		return errors.New("--chart cannot be combined with --table or --columns; ask for one at a time")
	case o.Chart != "":
		return input.OneOf("the --format of a chart", slices.Concat(chart.Formats, MethodFormats), o.Format)
	case slices.Contains(chart.Formats, o.Format):
		return errors.New("--format " + o.Format + " is for charts; choose one with --chart, such as --chart startup")
	case len(o.Columns) > 0 && len(o.Tables) != 1:
		return errors.New("--columns needs exactly one --table")
	}
	return input.OneOf("--format", Formats(), o.Format)
}

// CheckSort returns an error unless Sort is one of the sort keys or of the given models.
func (o Options) CheckSort(models []string) error {
	return input.OneOf("--sort", slices.Concat(section.SortKeys, slices.Compact(slices.Sorted(slices.Values(models)))), o.Sort)
}

type writer struct {
	name  string
	write func(*Report, io.Writer) error
}

var formats = []writer{
	{"text", (*Report).WriteText},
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

// Formats returns the names of the formats, with the default first.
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

// piece returns the id of the single chart or table that the user asked for, or "".
func (o Options) piece() string {
	if len(o.Tables) == 1 {
		return o.Tables[0]
	}
	return o.Chart
}

func (r *Report) writeJUnit(w io.Writer) error { return export.JUnit(r.Run, r.findings, w) }
