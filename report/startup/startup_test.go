package startup

import (
	"slices"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/report/section"
)

func TestStartupPartsSumToTheMedian(t *testing.T) {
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
		{"target", "launcher", "runtime", "imports and setup"},
		{"direct", "", "20.0 ms (20.0 to 20.0)", "80.0 ms (80.0 to 80.0)"},
		{"slower", "300 ms (290 to 310)", "20.0 ms (20.0 to 20.0)", "80.0 ms (70.0 to 90.0)"},
		{"unclear", "no significant difference", "20.0 ms (20.0 to 20.0)", "90.0 ms (60.0 to 120)"},
	})
	testenv.Equal(t, split(r).ChartTitle, "Startup of slower takes 400 ms, and 75% of that time is spent in the launcher.")
}

func TestALauncherHasOneFigure(t *testing.T) {
	run := &record.Run{}
	for server, added := range map[string]float64{"a": 319, "b": 349, "c": 391} {
		timing := func(ms float64) *record.Timing { return record.NewTiming(slices.Repeat([]float64{ms}, 6)) }
		run.Targets = append(run.Targets,
			&record.Target{ID: server, Name: server + "/node", Server: server, Runtime: "node", Direct: true, Startup: timing(100)},
			&record.Target{Name: server + "/npx", Server: server, Runtime: "node", Launcher: "npx", Startup: timing(100 + added),
				Labels: map[string]string{record.LabelNetwork: "offline"}})
	}
	run.Pair("")
	got := launchers(&section.Run{Given: run, Whole: run, Shown: run})
	testenv.Equal(t, got.ChartTitle, "npx adds about 350 ms to every launch.")
	testenv.Equal(t, got.Recaps,
		[]string{"npx adds about 350 ms to every launch of b (measured offline; 95% confidence interval 349 to 349 ms)."})
	testenv.Equal(t, got.Chart.Subject(), "Time added by each launcher, compared with starting the server directly (offline)")
}
