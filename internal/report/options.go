package report

import (
	"errors"
	"io"
	"slices"

	"github.com/mcpfine/mcpfine/internal/input"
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
}

// Validate checks all that can be checked without the run. Its errors name an option by its flag.
func (o Options) Validate() error {
	return errors.Join(
		input.OneOf("--format", Formats(), o.Format),
		input.OneOf("--table", tableIDs(), o.Tables...),
		input.AtLeast("--top", o.Top, 0),
		input.AtLeast("--depth", o.Depth, 0))
}

// CheckSort refuses a key that a run with these models does not have.
func (o Options) CheckSort(models []string) error {
	return input.OneOf("--sort", slices.Concat(SortKeys, slices.Compact(slices.Sorted(slices.Values(models)))), o.Sort)
}

type format struct {
	name  string
	write func(*Report, io.Writer) error
}

var formats = []format{
	{"text", func(r *Report, w io.Writer) error { return r.WriteText(w, r.Colour) }},
	{"json", (*Report).WriteJSON},
	{"markdown", (*Report).WriteMarkdown},
	{"csv", (*Report).WriteCSV},
	{"html", (*Report).WriteHTML},
	{"junit", (*Report).WriteJUnit},
	{"benchstat", (*Report).WriteBenchstat},
	{"github-benchmark", (*Report).WriteGitHubBenchmark},
	{"pprof", (*Report).WritePprof},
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
	return formats[max(0, slices.Index(Formats(), r.Format))].write(r, w)
}
