package report

import (
	"cmp"
	"encoding/csv"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/mcpfine/mcpfine/internal/show"
)

// WriteCSV writes one table, since CSV holds no more: the one asked for, or else the first.
func (r *Report) WriteCSV(w io.Writer) error {
	tables := r.chosen(false)
	if len(tables) == 0 {
		return nil
	}
	return tables[0].writeCSV(w)
}

// csvText keeps a spreadsheet from taking text for a formula.
func csvText(text string) string {
	text = show.Inert(text)
	if strings.IndexAny(strings.TrimSpace(text), "=+-@") == 0 {
		return "'" + text
	}
	return text
}

// writeCSV gives numbers bare, with units in the headings. What was not measured is empty.
func (t *table) writeCSV(w io.Writer) error {
	t = cmp.Or(t.withHidden, t)
	records := make([][]string, 1+len(t.rows))
	for i, c := range t.columns {
		records[0] = append(records[0], c.csvHeadings()...)
		for r, row := range t.rows {
			records[r+1] = append(records[r+1], c.csvFields(row[i])...)
		}
	}
	return csv.NewWriter(w).WriteAll(records)
}

func (c column) csvHeadings() (headings []string) {
	if !c.numeric() {
		return []string{csvText(cmp.Or(c.plain, c.title))}
	}
	for _, key := range c.keys {
		headings = append(headings, csvText(key))
	}
	return headings
}

// csvFields gives one field for each of the column's headings.
func (c column) csvFields(content cell) []string {
	if !c.numeric() {
		return []string{csvText(cmp.Or(content.plain, content.text))}
	}
	fields := make([]string, len(c.keys))
	for i, value := range content.values {
		fields[i] = strconv.FormatFloat(math.Round(value*1e6)/1e6, 'f', -1, 64)
	}
	return fields
}
