package format

import (
	"cmp"
	"encoding/csv"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/table"
)

// csvText keeps a spreadsheet from taking text for a formula.
func csvText(text string) string {
	text = show.Inert(text)
	if strings.IndexAny(strings.TrimSpace(text), "=+-@") == 0 {
		return "'" + text
	}
	return text
}

// CSV gives numbers bare, with units in the headings. What was not measured is empty.
func CSV(t *table.Table, w io.Writer) error {
	t = cmp.Or(t.WithHidden, t)
	rows := slices.DeleteFunc(slices.Clone(t.Rows), func(row []table.Cell) bool { return row[0].NotInCSV })
	records := make([][]string, 1+len(rows))
	for i, c := range t.Columns {
		records[0] = append(records[0], csvHeadings(c)...)
		for r, row := range rows {
			records[r+1] = append(records[r+1], csvFields(c, row[i])...)
		}
	}
	return csv.NewWriter(w).WriteAll(records)
}

func csvHeadings(c table.Column) (headings []string) {
	if !c.Numeric() {
		return []string{csvText(cmp.Or(c.Plain, c.Title))}
	}
	for _, key := range c.Keys {
		headings = append(headings, csvText(key))
	}
	return headings
}

// csvFields gives one field for each of the column's headings.
func csvFields(c table.Column, content table.Cell) []string {
	if !c.Numeric() {
		return []string{csvText(cmp.Or(content.Plain, content.Text))}
	}
	fields := make([]string, len(c.Keys))
	for i, value := range content.Values {
		fields[i] = strconv.FormatFloat(math.Round(value*1e6)/1e6, 'f', -1, 64)
	}
	return fields
}
