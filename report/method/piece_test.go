package method

import (
	"slices"
	"testing"

	"github.com/mcpfine/mcpfine/report/table"
)

func TestATableRestsOnItsColumnsAndAChartOnItsSubjectAlone(t *testing.T) {
	startup := &table.Table{ID: "startup", Columns: []table.Column{
		table.Label("target"), table.Figure("median", "median_ms"), table.Figure("memory", "memory_bytes"),
	}}
	for isChart, want := range map[bool][]string{false: {ofStartup, ofIntervals, ofMemory}, true: {ofStartup, ofIntervals}} {
		if got := (Piece{Table: startup, Subject: "startup", IsChart: isChart}).restsOn(); !slices.Equal(got, want) {
			t.Errorf("as a chart %v: %v", isChart, got)
		}
	}
}
