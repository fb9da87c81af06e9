package report

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/report/format"
	"github.com/mcpfine/mcpfine/report/method"
)

// WriteCSV writes one table, since CSV holds no more: the one asked for, or else the first.
func (r *Report) WriteCSV(w io.Writer) error {
	tables := r.chosen(false)
	if len(tables) == 0 {
		return nil
	}
	return format.CSV(tables[0], w)
}

// WriteLaTeX writes the tables that were asked for, or else the main ones.
func (r *Report) WriteLaTeX(w io.Writer) error {
	var floats []string
	for _, t := range r.chosen(true) {
		floats = append(floats, format.LaTeX(t, r.style().Width))
	}
	_, err := io.WriteString(w, strings.Join(floats, "\n"))
	return err
}

func (r *Report) whereTheRestIs() string {
	more := fmt.Sprintf("There are %d more tables", len(r.tables)-len(r.chosen(true)))
	if r.Options.Dir == "" {
		return more + ": --detail shows them, and --out DIR writes them with their charts."
	}
	return fmt.Sprintf("%s, and the charts, in %s.", more, filepath.Join(r.Options.Dir, "report.html"))
}

// WriteText writes the report for a terminal 100 columns wide.
func (r *Report) WriteText(w io.Writer, colour bool) error {
	terminal := format.Terminal{Colour: colour}
	var blocks []string
	var opening []string
	if r.ShowsOneScreen() {
		opening = []string{method.WhatWasMeasured(r.Run)}
	}
	for _, t := range r.chosen(true) {
		opening = append(opening, t.Headlines...)
	}
	opening = append(opening, method.Opening(r.Run)...)
	if headline := r.Shown.Verdict.Headline; headline != "" {
		opening = slices.Insert(opening, 0, headline)
	}
	for i, sentence := range opening {
		opening[i] = format.Paragraph(sentence)
	}
	if len(opening) > 0 {
		opening[0] = terminal.Bold(opening[0])
		blocks = append(blocks, strings.Join(opening, "\n")+"\n")
	}
	for _, t := range r.chosen(true) {
		blocks = append(blocks, terminal.Table(t, !r.ShowsOneScreen()))
	}
	if r.ShowsOneScreen() {
		blocks = append(blocks, format.Paragraph(r.whereTheRestIs())+"\n")
	}
	_, err := io.WriteString(w, strings.Join(blocks, "\n"))
	return err
}
