package toollist

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/stat"
	"github.com/mcpfine/mcpfine/report/chart"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

func largestServer(servers []section.Server) section.Server {
	return slices.MaxFunc(servers, func(a, b section.Server) int { return a.Tools.Tokens - b.Tools.Tokens })
}

// toolsByKey returns one row for each tool of the servers, largest first, with its tokens broken down by key.
func toolsByKey(servers []section.Server) (keys []string, rows []chart.StackRow) {
	var tallies []map[string]int
	for _, s := range servers {
		tallies = append(tallies, s.Tools.ByKey)
	}
	keys, _ = section.KeyColumns(tallies)
	for _, s := range servers {
		for _, item := range s.Tools.Items {
			_, values := section.KeyCells(keys, item.ByKey)
			name := strings.TrimPrefix(section.ServerCell(servers, s).Text+": "+show.Clip(item.Name, table.LongestName), ": ")
			rows = append(rows, chart.StackRow{Label: name, Values: values, Total: show.Count(item.Tokens)})
		}
	}
	slices.SortStableFunc(rows, func(a, b chart.StackRow) int { return cmp.Compare(b.Sum(), a.Sum()) })
	return keys, rows
}

// largestToolsChart adds a chart of the largest tools across all servers.
func largestToolsChart(r *section.Run, t *table.Table, servers []section.Server) {
	keys, rows := toolsByKey(servers)
	if len(rows) > 0 {
		t.Chart = &chart.Stack{Title: t.Title, Unit: "tokens", Series: keys, Rows: rows[:min(len(rows), r.Top)]}
		t.ChartTitle = fmt.Sprintf("The largest tool is %s, with %s tokens.", rows[0].Label, rows[0].Total)
	}
}

// treemap breaks down the largest tool list in the report by tool and key.
func treemap(r *section.Run) *table.Table {
	const mostTiles = 200
	if len(r.ToolLists()) == 0 {
		return nil
	}
	s := largestServer(r.ToolLists())
	keys, tiles := toolsByKey([]section.Server{s})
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
	_, columns := section.KeyColumns([]map[string]int{s.Tools.ByKey})
	t := &table.Table{Title: "Tokens of " + s.Label + ", by tool and key", Detail: true}
	t.Columns = slices.Concat([]table.Column{table.Label("tool"), table.Figure("total", "tokens")}, columns)
	t.Chart = &chart.Treemap{Title: t.Title, Keys: keys, Tiles: tiles}
	key := stat.LargestFirst(s.Tools.ByKey)[0]
	t.ChartTitle = fmt.Sprintf("%s of the %s tokens of %s are in %s.", table.Share(s.Tools.ByKey[key], s.Tools.Tokens).Text,
		show.Count(s.Tools.Tokens), s.Label, key)
	for i, tile := range tiles {
		cells := []table.Cell{{Text: tile.Label, IsRest: i == mostTiles}, table.Count(int(tile.Sum()))}
		for _, value := range tile.Values {
			cells = append(cells, table.Count(int(value)))
		}
		t.Add(cells...)
	}
	return t
}

// removableChart adds a chart of how much of each tool list the safe changes remove.
func removableChart(t *table.Table, servers []section.Server) {
	stack := &chart.Stack{Title: "Tokens in the full JSON that are safe to remove", Unit: "tokens",
		Series: []string{"safe to remove", "remaining"}}
	for _, s := range servers {
		removable, all := s.Tools.RemovableTokens, s.Tools.Tokens
		stack.Rows = append(stack.Rows, chart.StackRow{
			Label: s.Label, Values: []float64{float64(removable), float64(all - removable)},
			Total: show.Count(removable) + " of " + show.Count(all),
		})
	}
	most := slices.MaxFunc(servers, func(a, b section.Server) int { return a.Tools.RemovableTokens - b.Tools.RemovableTokens })
	t.Chart = stack
	t.ChartTitle = fmt.Sprintf("%s of the tool list of %s can be removed safely.",
		table.Share(most.Tools.RemovableTokens, most.Tools.Tokens).Text,
		most.Label)
}
