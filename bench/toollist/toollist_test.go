package toollist

import (
	"slices"
	"testing"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/launcher"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func counted(t *testing.T, target *launcher.Target, options bench.Options, measure ...string) *record.Target {
	t.Helper()
	options = options.WithDefaults()
	counter, err := options.NewCounter()
	testenv.Check(t, err)
	job := &bench.Job{Target: target, Result: &record.Target{}, Request: bench.Request{Measure: measure}}
	Collect(t.Context(), []*bench.Job{job}, options, counter)
	if job.Result.Error != nil {
		t.Fatal(job.Result.Error)
	}
	return job.Result
}

func TestOnlyTheRequestedPartsAreCounted(t *testing.T) {
	got := counted(t, &launcher.Target{Argv: testenv.Server(t)}, bench.Options{Exclude: []string{"count"}}, bench.MeasureTools)
	if got.Tools.Count != 2 || got.Tools.LeftOut != 1 || got.Instructions.Tokens != 5 || got.Prompts != nil {
		t.Errorf("%+v", got)
	}
}

func TestEachFormOfASavedReplyGivesTheSameCount(t *testing.T) {
	const tools = `[{"name":"a","inputSchema":{"type":"object"}},{"name":"b/c"}]`
	var counts []int
	for _, text := range []string{tools, `{"tools":` + tools + `}`, `{"jsonrpc":"2.0","id":1,"result":{"tools":` + tools + `}}`} {
		saved := &launcher.Target{Saved: testenv.Write(t, t.TempDir(), "tools.json", text)}
		counts = append(counts, counted(t, saved, bench.Options{}, bench.MeasureTools).Tools.Tokens)
		if kept := counted(t, saved, bench.Options{Only: []string{"b*"}}, bench.MeasureTools).Tools; kept.Count != 1 {
			t.Errorf("b* keeps %+v", kept.Items)
		}
	}
	if counts[0] == 0 || slices.Min(counts) != slices.Max(counts) {
		t.Error(counts)
	}
}
