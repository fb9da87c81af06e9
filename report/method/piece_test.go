package method

import (
	"testing"

	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

func TestATablesMethodCoversItsColumnsAndAChartsOnlyItsSubject(t *testing.T) {
	startup := &table.Table{ID: "startup", Columns: []table.Column{
		table.Label("target"), table.Figure("median", "median_ms"), table.Figure("memory", "memory_bytes"),
	}}
	const ofTimes = section.OfStartup | section.OfIntervals
	for isChart, want := range map[bool]section.Method{false: ofTimes | section.OfMemory, true: ofTimes} {
		if got := (Piece{Table: startup, Method: ofTimes, IsChart: isChart}).passages(); got != want {
			t.Errorf("as a chart %v: %v", isChart, got)
		}
	}
}
