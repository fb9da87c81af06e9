package startup

import (
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/report/section"
)

func TestThePartsOfAStartSumToItsMedian(t *testing.T) {
	around := func(ms, spread float64) *record.Timing {
		return record.NewTiming([]float64{ms - spread, ms + spread, ms, ms, ms, ms})
	}
	run := &record.Run{
		Runtimes: []*record.Runtime{{Name: "node", Empty: around(20, 0)}},
		Targets: []*record.Target{
			{ID: "d", Name: "direct", Server: "s", Runtime: "node", Direct: true, Startup: around(100, 0)},
			{Name: "slower", Server: "s", Runtime: "node", Startup: around(400, 10)},
			{Name: "unclear", Server: "s", Runtime: "node", Startup: around(110, 30)},
		},
	}
	run.Pair("")
	r := &section.Run{Whole: run, Shown: run}
	testenv.Equal(t, split(r).Shown().Grid(strings.Clone), [][]string{
		{"target", "launcher", "runtime", "imports and set-up"},
		{"direct", "", "20.0 ms (20.0 to 20.0)", "80.0 ms (80.0 to 80.0)"},
		{"slower", "300 ms (290 to 310)", "20.0 ms (20.0 to 20.0)", "80.0 ms (70.0 to 90.0)"},
		{"unclear", "no clear difference", "20.0 ms (20.0 to 20.0)", "90.0 ms (60.0 to 120)"},
	})
}
