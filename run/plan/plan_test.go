package plan

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

var known = Measurements{
	{Name: MeasureTokens, Parts: []string{MeasureTools, MeasureCalls}, Without: KindSaved},
	{Name: MeasureFootprint, Without: KindProject},
	{Name: MeasureStartup},
	{Name: MeasureCold},
	{Name: MeasureLoad},
}

func suiteOf(entries ...Entry) Source { return Source{IsSuite: true, Entries: entries} }

func TestWhatIsMeasuredOnASuitesEntry(t *testing.T) {
	for _, c := range []struct {
		listed  string
		options Options
		want    string
	}{
		{"startup tokens", Options{}, "calls startup tokens tools"},
		{"startup tokens", Options{Measure: []string{"tools"}}, "tools"},
		{"startup tools", Options{Measure: []string{"tokens"}}, "tools"},
		{"startup tokens", Options{Measure: []string{"startup"}, Cold: true}, "cold startup"},
		{"startup", Options{Measure: []string{"cold"}, Cold: true}, "cold"},
		{"tools", Options{Cold: true}, "tools"},
		{"tools", Options{Budgets: map[string]float64{record.MetricP99: 5}}, "load tools"},
	} {
		p, err := New(known, c.options, suiteOf(Entry{Command: []string{"a"}, Measure: strings.Fields(c.listed)}))
		testenv.Check(t, err)
		if got := strings.Join(p.Entries[0].Measure, " "); got != c.want {
			t.Errorf("%s under %+v gave %s", c.listed, c.options.Measure, got)
		}
	}
}

func TestOptionsWinAndTheSourceIsLeftAlone(t *testing.T) {
	source := suiteOf(Entry{
		Command: []string{"a"},
		Measure: []string{"load"},
		Client:  Client{Era: "legacy", Timeout: time.Second},
		Calls:   []bench.Call{{Tool: "own"}},
		Load:    Load{Rate: 5, Concurrency: 2},
		Budgets: map[string]float64{record.MetricP99: 1, record.MetricErrorRate: 2},
	})
	source.Runs = 7
	options := Options{Client: Client{Era: "modern"}, Load: Load{Rate: 9}, Budgets: map[string]float64{record.MetricP99: 3}}
	p, err := New(known, options, source)
	testenv.Check(t, err)
	e := p.Entries[0]
	if p.Runs != 7 || *p.Warmup != DefaultWarmup || e.Era != "modern" || e.Timeout != time.Second {
		t.Errorf("%+v", p)
	}
	if e.Load.Rate != 9 || e.Load.Concurrency != 2 || e.Load.Calls[0].Tool != "own" || e.Budgets["p99_ms"] != 3 ||
		e.Budgets["error_percent"] != 2 {
		t.Errorf("%+v", e)
	}
	if before := source.Entries[0]; before.Era != "legacy" || before.Budgets["p99_ms"] != 1 {
		t.Errorf("the source became %+v", before)
	}
}

func TestEveryEntryIsInOneShard(t *testing.T) {
	var entries []Entry
	for _, name := range strings.Fields("a b c d e") {
		entries = append(entries, Entry{Name: name, Command: []string{"x"}, Measure: []string{"tools"}})
	}
	var dealt []string
	for index := 1; index <= 3; index++ {
		p, err := New(known, Options{Shard: &record.Shard{Index: index, Of: 3}}, suiteOf(entries...))
		testenv.Check(t, err)
		for _, e := range p.Entries {
			dealt = append(dealt, e.Name)
		}
	}
	if !slices.Equal(dealt, strings.Fields("a d b e c")) {
		t.Error(dealt)
	}
}

func TestAMistakeInAnEntryNamesItsPlace(t *testing.T) {
	_, err := New(known, Options{}, suiteOf(Entry{Where: "s.yaml: line 4", Command: []string{"a"}, Measure: []string{"speed"}}))
	if err == nil || !strings.HasPrefix(err.Error(), `s.yaml: line 4: measure cannot be "speed"; use tokens, tools`) {
		t.Error(err)
	}
}
