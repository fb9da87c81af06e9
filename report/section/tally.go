package section

import (
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/stat"
	"github.com/mcpfine/mcpfine/report/table"
)

const otherKeys = "other keys"

// KeyColumns returns a column for each of the JSON keys with the most tokens. If there are many, the last column sums up the rest.
func KeyColumns(tallies []map[string]int) (keys []string, columns []table.Column) {
	const most = 7
	total := map[string]int{}
	for _, tally := range tallies {
		for key, tokens := range tally {
			total[key] += tokens
		}
	}
	keys = stat.LargestFirst(total)
	if len(keys) > most {
		keys = append(keys[:most-1], otherKeys)
	}
	for _, key := range keys {
		columns = append(columns, table.Figure(show.Clip(key, 30), key))
	}
	return keys, columns
}

// KeyCells returns a cell for each key from KeyColumns. The cells add up to the tally's total.
func KeyCells(keys []string, tally map[string]int) (cells []table.Cell, values []float64) {
	counts := make([]int, len(keys))
	for key, tokens := range tally {
		i := slices.Index(keys, key)
		if i < 0 {
			i = len(keys) - 1 // otherKeys
		}
		counts[i] += tokens
	}
	for _, tokens := range counts {
		cells = append(cells, table.Count(tokens))
		values = append(values, float64(tokens))
	}
	return cells, values
}

// TallyText lists the largest entries of a tally.
func TallyText(tally map[string]int, most int) string {
	keys := stat.LargestFirst(tally)
	var entries []string
	for _, key := range keys[:min(most, len(keys))] {
		entries = append(entries, show.Clip(key, 30)+" "+show.Count(tally[key]))
	}
	return strings.Join(entries, ", ")
}
