package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/stat"
	"github.com/mcpfine/mcpfine/report/chart"
)

func heaviestServer(servers []server) server {
	return slices.MaxFunc(servers, func(a, b server) int { return a.Tools.Tokens - b.Tools.Tokens })
}

// toolsByKey is the tools of some servers, each cut into its keys, from the heaviest.
func toolsByKey(servers []server) (keys []string, rows []chart.StackRow) {
	var tallies []map[string]int
	for _, s := range servers {
		tallies = append(tallies, s.Tools.ByKey)
	}
	keys, _ = keyColumns(tallies)
	for _, s := range servers {
		for _, item := range s.Tools.Items {
			_, values := keyCells(keys, item.ByKey)
			name := strings.TrimPrefix(serverCell(servers, s).text+": "+show.Clip(item.Name, longestName), ": ")
			rows = append(rows, chart.StackRow{Label: name, Values: values, Total: show.Count(item.Tokens)})
		}
	}
	slices.SortStableFunc(rows, func(a, b chart.StackRow) int { return cmp.Compare(b.Sum(), a.Sum()) })
	return keys, rows
}

// heaviestToolsChart draws the heaviest tools of all the servers together.
func (r *Report) heaviestToolsChart(t *table, servers []server) {
	keys, rows := toolsByKey(servers)
	if len(rows) > 0 {
		t.chart = &chart.Stack{Title: t.title, Unit: "tokens", Series: keys, Rows: rows[:min(len(rows), r.Top)]}
		t.claim = fmt.Sprintf("The heaviest tool is %s, with %s tokens.", rows[0].Label, rows[0].Total)
	}
}

// treemap is of the heaviest catalogue that is shown.
func (r *Report) treemap() *table {
	const mostTiles = 200
	if len(r.catalogues()) == 0 {
		return nil
	}
	s := heaviestServer(r.catalogues())
	keys, tiles := toolsByKey([]server{s})
	if len(tiles) == 0 {
		return nil
	}
	if len(tiles) > mostTiles {
		rest := chart.StackRow{Label: fmt.Sprintf("(%s more)", show.Count(len(tiles)-mostTiles)), Values: make([]float64, len(keys))}
		for _, tile := range tiles[mostTiles:] {
			for i, value := range tile.Values {
				rest.Values[i] += value
			}
		}
		rest.Total = show.Count(int(rest.Sum()))
		tiles = append(tiles[:mostTiles], rest)
	}
	_, columns := keyColumns([]map[string]int{s.Tools.ByKey})
	t := &table{title: "The catalogue of " + s.label + ", by tool and key", detail: true}
	t.columns = slices.Concat([]column{label("tool"), figure("total", "tokens")}, columns)
	t.chart = &chart.Treemap{Title: t.title, Keys: keys, Tiles: tiles}
	key := stat.LargestFirst(s.Tools.ByKey)[0]
	t.claim = fmt.Sprintf("%s of the %s tokens of %s are in %s.", share(s.Tools.ByKey[key], s.Tools.Tokens).text,
		show.Count(s.Tools.Tokens), s.label, key)
	for _, tile := range tiles {
		cells := []cell{text(tile.Label), count(int(tile.Sum()))}
		for _, value := range tile.Values {
			cells = append(cells, count(int(value)))
		}
		t.add(cells...)
	}
	return t
}

// removableChart shows how much of each catalogue the safe changes take away.
func removableChart(t *table, servers []server) {
	stack := &chart.Stack{Title: "Tokens that are safe to remove, over all keys", Unit: "tokens",
		Series: []string{"safe to remove", "stays"}}
	for _, s := range servers {
		removable, all := s.Tools.RemovableTokens, s.Tools.Tokens
		stack.Rows = append(stack.Rows, chart.StackRow{
			Label: s.label, Values: []float64{float64(removable), float64(all - removable)},
			Total: show.Count(removable) + " of " + show.Count(all),
		})
	}
	most := slices.MaxFunc(servers, func(a, b server) int { return a.Tools.RemovableTokens - b.Tools.RemovableTokens })
	t.chart = stack
	t.claim = fmt.Sprintf("%s of the catalogue of %s can be removed safely.", share(most.Tools.RemovableTokens, most.Tools.Tokens).text,
		most.label)
}
