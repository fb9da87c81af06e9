package hosts

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/stat"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

// serversByHost builds a table with a row for each server and a column for each host, for runs with many servers.
func serversByHost(r *section.Run) *table.Table {
	servers := measuredServers(r)
	if len(servers) <= section.ManyServers {
		return nil
	}
	t := &table.Table{Title: "Tokens that each server adds to a host's first request", Columns: []table.Column{table.Label("server")}}
	var keys, names []string
	for _, s := range servers {
		for _, run := range s.Hosts {
			if key := s.HostKey(run); !slices.Contains(keys, key) {
				name := nameAmong(s, run)
				keys, names, t.Columns = append(keys, key), append(names, name), append(t.Columns, table.Figure(name, key))
			}
		}
	}
	counts := make([][]float64, len(keys))
	for _, s := range servers {
		cells := slices.Repeat([]table.Cell{table.NotMeasured}, len(keys))
		for _, run := range s.Hosts {
			column := slices.Index(keys, s.HostKey(run))
			if run.FirstTokens != nil {
				cells[column], counts[column] = table.Count(*run.FirstTokens), append(counts[column], float64(*run.FirstTokens))
			}
		}
		t.Add(append([]table.Cell{table.Text(s.Label)}, cells...)...)
	}
	var medians []string
	for column, name := range names {
		if len(counts[column]) > 0 {
			medians = append(medians, show.Count(int(stat.Median(counts[column])))+" in "+name)
		}
	}
	t.Note(countingNote(r))
	if len(medians) > 0 {
		t.Headlines = []string{fmt.Sprintf("The median number of tokens that these %d servers add to the first request is %s.",
			len(servers), strings.Join(medians, ", "))}
	}
	return t
}
