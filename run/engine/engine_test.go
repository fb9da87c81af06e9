package engine

import (
	"fmt"
	"testing"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/run/plan"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestTargetsWithOneNameGetTheirOwnIDsAndMaskedLabels(t *testing.T) {
	entry := plan.Entry{
		Name:    "My server",
		Command: testenv.Server(t),
		Request: bench.Request{Measure: []string{bench.MeasureTools}},
		Labels:  map[string]string{"team": "ops", "key": "s3cr3t-value-1", "kind": "mine"},
	}
	p, err := plan.New(bench.Options{Env: []string{"API_KEY=s3cr3t-value-1"}}, plan.Source{Entries: []plan.Entry{entry, entry}})
	testenv.Check(t, err)
	run, err := Run(t.Context(), p)
	testenv.Check(t, err)
	for i, want := range []string{
		"my-server, My server, map[key:*** kind:command server:My server team:ops], 3",
		"my-server-2, My server #2, map[key:*** kind:command server:My server #2 team:ops], 3",
	} {
		target := run.Targets[i]
		if got := fmt.Sprintf("%s, %s, %v, %d", target.ID, target.Name, target.Labels, target.Tools.Count); got != want {
			t.Error(got)
		}
	}
}
