package mcpfine

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/textfile"
	"github.com/mcpfine/mcpfine/report/chart"
	"github.com/mcpfine/mcpfine/run/suite"
)

// Figure is one chart or table, and the file to write it to.
type Figure struct {
	File    string
	Options ReportOptions
}

var formatOfEnding = map[string]string{
	".svg": "svg", ".png": "png", ".pdf": "pdf", ".md": "markdown", ".csv": "csv", ".tex": "latex", ".txt": "text", ".html": "html",
}

var formatOfMethod = map[string]string{"markdown": "method", "latex": "method-latex"}

// ReadFigures returns the figures that a suite file lists. Their paths are resolved relative to the file's folder.
func ReadFigures(path string) (figures []Figure, err error) {
	listed, err := suite.Figures(path)
	for i, f := range listed {
		options := ReportOptions{
			Format: formatOfEnding[strings.ToLower(filepath.Ext(f.File))], Chart: f.Chart, Title: f.Title, Labels: f.Labels,
			Columns: f.Columns, Select: f.Select, Sort: f.Sort, Reverse: f.Reverse, Top: f.Top, Width: f.Width, Theme: f.Theme,
		}
		if f.Table != "" {
			options.Tables = []string{f.Table}
		}
		if f.Method {
			options.Format = formatOfMethod[options.Format]
		}
		problem := options.Validate()
		if options.Format == "" || !f.Method && (f.Chart != "") != slices.Contains(chart.Formats, options.Format) {
			problem = errors.New("the file name must end in .svg, .png or .pdf for a chart; .md or .tex for a method; " +
				"or .md, .csv, .tex, .txt or .html for a table")
		}
		if problem != nil {
			return nil, fmt.Errorf("%s: figure %d: %w", path, i+1, problem)
		}
		if !filepath.IsAbs(f.File) {
			f.File = filepath.Join(filepath.Dir(path), f.File)
		}
		figures = append(figures, Figure{f.File, options})
	}
	return figures, err
}

// Write renders the figure from a run. If that fails, an existing file is left unchanged.
func (f Figure) Write(run *record.Run) error {
	var content bytes.Buffer
	err := WriteReport(&content, run, f.Options)
	if err == nil {
		err = errors.Join(os.MkdirAll(filepath.Dir(f.File), 0o755), textfile.Write(f.File, content.Bytes()))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", f.File, err)
	}
	return nil
}
