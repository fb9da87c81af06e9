package plan

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/script"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/launcher"
)

func suiteOf(entries ...Entry) Source { return Source{IsSuite: true, Entries: entries} }

func TestMeasurementsOfASuiteEntry(t *testing.T) {
	for _, c := range []struct {
		listed  string
		options bench.Options
		want    string
	}{
		{"startup tokens", bench.Options{}, "calls startup tokens tools"},
		{"startup tokens", bench.Options{Measure: []string{"tools"}}, "tools"},
		{"startup tools", bench.Options{Measure: []string{"tokens"}}, "tools"},
		{"startup tokens", bench.Options{Measure: []string{"startup"}, Cold: true}, "cold startup"},
		{"startup", bench.Options{Measure: []string{"cold"}, Cold: true}, "cold"},
		{"tools", bench.Options{Cold: true}, "tools"},
		{"tools", bench.Options{Budgets: map[string]float64{record.MetricP99: 5}}, "load settled tools"},
	} {
		p, err := New(c.options, suiteOf(Entry{Command: []string{"a"}, Request: bench.Request{Measure: strings.Fields(c.listed)}}))
		testenv.Check(t, err)
		if got := strings.Join(p.Entries[0].Measure, " "); got != c.want {
			t.Errorf("%s under %+v gave %s", c.listed, c.options.Measure, got)
		}
	}
}

func TestOptionsOverrideTheSuiteWithoutModifyingIt(t *testing.T) {
	source := suiteOf(Entry{
		Command: []string{"a"},
		Request: bench.Request{
			Measure: []string{"load"},
			Client:  launcher.Client{Era: "legacy", Timeout: time.Second},
			Calls:   []script.Call{{Tool: "own"}},
			Load:    bench.Load{Rate: 5, Concurrency: 2},
			Budgets: map[string]float64{record.MetricP99: 1, record.MetricErrorRate: 2},
		},
	})
	source.Runs = 7
	options := bench.Options{Client: launcher.Client{Era: "modern"}, Load: bench.Load{Rate: 9},
		Budgets: map[string]float64{record.MetricP99: 3}}
	p, err := New(options, source)
	testenv.Check(t, err)
	e := p.Entries[0]
	if p.Runs != 7 || *p.Warmup != bench.DefaultWarmup || e.Era != "modern" || e.Timeout != time.Second {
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
		entries = append(entries, Entry{Name: name, Command: []string{"x"}, Request: bench.Request{Measure: []string{"tools"}}})
	}
	var assigned []string
	for index := 1; index <= 3; index++ {
		p, err := New(bench.Options{Shard: &record.Shard{Index: index, Of: 3}}, suiteOf(entries...))
		testenv.Check(t, err)
		for _, e := range p.Entries {
			assigned = append(assigned, e.Name)
		}
	}
	if !slices.Equal(assigned, strings.Fields("a d b e c")) {
		t.Error(assigned)
	}
}

func TestAMistakeInAnEntryNamesItsFileAndLine(t *testing.T) {
	_, err := New(bench.Options{},
		suiteOf(Entry{Where: "s.yaml: line 4", Command: []string{"a"}, Request: bench.Request{Measure: []string{"speed"}}}))
	if err == nil || !strings.HasPrefix(err.Error(), `s.yaml: line 4: measure cannot be "speed"; use startup, cold`) {
		t.Error(err)
	}
}
