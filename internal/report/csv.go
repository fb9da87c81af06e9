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
	if text = show.Inert(text); strings.IndexAny(strings.TrimSpace(text), "=+-@") == 0 {
		return "'" + text
	}
	return text
}

// writeCSV gives numbers bare, with units in the headings. What was not measured is empty.
func (t *table) writeCSV(w io.Writer) error {
	records := make([][]string, 1+len(t.rows))
	for i, c := range t.columns {
		for _, key := range c.keys {
			records[0] = append(records[0], csvText(key))
		}
		if !c.numeric() {
			records[0] = append(records[0], csvText(c.title))
		}
		for r, row := range t.rows {
			fields := make([]string, max(1, len(c.keys)))
			if !c.numeric() {
				fields[0] = csvText(cmp.Or(row[i].plain, row[i].text))
			} else {
				for v, value := range row[i].values {
					fields[v] = strconv.FormatFloat(math.Round(value*1e6)/1e6, 'f', -1, 64)
				}
			}
			records[r+1] = append(records[r+1], fields...)
		}
	}
	return csv.NewWriter(w).WriteAll(records)
}
