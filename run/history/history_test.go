package history

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/run/plan"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// searched returns the history of a range whose points are saved tool lists, and the number of builds. toolsAt returns the
// number of tools at each point. A point with no tools fails to build.
func searched(t *testing.T, length int, toolsAt func(index int) int) (*record.History, int) {
	t.Helper()
	dir, entry := t.TempDir(), plan.Entry{Command: []string{"server"}, Request: bench.Request{Measure: []string{bench.MeasureTools}}}
	s := &search{options: bench.Options{}.WithDefaults(), source: plan.Source{Entries: []plan.Entry{entry}}, of: record.OfCommits}
	for i := range length {
		s.points = append(s.points, &point{Point: record.Point{Ref: fmt.Sprint("c", i), Label: fmt.Sprint("c", i), Index: i}})
	}
	s.prepare = func(_ context.Context, p *point) (plan.Entry, error) {
		var tools []string
		for n := range toolsAt(p.Index) {
			tools = append(tools, fmt.Sprintf(`{"name":"tool_%d","inputSchema":{"type":"object"}}`, n))
		}
		if tools == nil {
			return entry, errors.New("the build failed")
		}
		return plan.Entry{Saved: testenv.Write(t, dir, p.Ref+".json", "["+strings.Join(tools, ",")+"]"), Request: entry.Request}, nil
	}
	run, err := s.run(t.Context())
	testenv.Check(t, err)
	return run.History, s.tries
}

func tokenSteps(h *record.History) (steps []string) {
	for _, step := range h.Steps {
		if step.Metric == record.MetricTokens {
			steps = append(steps, step.Since+">"+step.Ref)
		}
	}
	return steps
}

func TestBisectionFindsAStepAnywhereInFewBuilds(t *testing.T) {
	const length = 200
	for _, at := range []int{1, 2, 49, 50, 137, length - 1} {
		h, builds := searched(t, length, func(index int) int { return 1 + min(1, index/at) })
		testenv.Equal(t, tokenSteps(h), []string{fmt.Sprintf("c%d>c%d", at-1, at)})
		if builds > firstPoints+6 {
			t.Errorf("a step at %d took %d builds", at, builds)
		}
	}
}

func TestAStepBesideBrokenBuildsSpansThem(t *testing.T) {
	tools := []int{1, 1, 0, 0, 2, 2, 1}
	h, _ := searched(t, len(tools), func(index int) int { return tools[index] })
	testenv.Equal(t, tokenSteps(h), []string{"c1>c4", "c5>c6"})
	testenv.Equal(t, h.Steps[0].Between, 2)
	testenv.Equal(t, h.Points[2].Skipped, "the build failed")
}
