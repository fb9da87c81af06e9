package report

import (
	"io"
	"strings"

	"github.com/mcpfine/mcpfine/report/format"
)

// WriteCSV writes the table that was asked for, or else the first table. A CSV file can only hold one.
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
