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

// csvText escapes text so that a spreadsheet does not run it as a formula.
func csvText(text string) string {
	text = show.Inert(text)
	if strings.IndexAny(strings.TrimSpace(text), "=+-@") == 0 {
		return "'" + text
	}
	return text
}

// CSV writes plain numbers, with their units in the column names. A value that was not measured is left empty.
func CSV(t *table.Table, w io.Writer) error {
	if t.WithHidden != nil {
		t = t.WithHidden
	}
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

// csvHeadings returns the CSV column names for one column of the table.
func csvHeadings(c table.Column) (headings []string) {
	if !c.Numeric() {
		return []string{csvText(cmp.Or(c.Plain, c.Title))}
	}
	for _, key := range c.Keys {
		headings = append(headings, csvText(key))
	}
	return headings
}

// csvFields returns one field for each name that csvHeadings returns.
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
