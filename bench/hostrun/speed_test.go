package hostrun

import (
	"testing"
	"time"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/stat"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/install"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// ownRun is a host's plain turn with the same tools, from its start to its exit.
func ownRun(b *testing.B, v *visit) time.Duration {
	b.Helper()
	l, started := &launch{standIn: &standIn{tools: v.Tools.Definitions()}}, time.Now()
	defer l.stop()
	testenv.Check(b, l.start(v.program, v.conditions))
	testenv.Check(b, l.await(b.Context()))
	l.EndTurn()
	<-l.process.Exited()
	return time.Since(started)
}

func BenchmarkFiveHostsAgainstTheirOwnRuns(b *testing.B) {
	testenv.Need(b, "npm")
	options := bench.Options{}.WithDefaults()
	installer := install.New()
	counter, err := options.NewCounter()
	testenv.Check(b, err)
	tools := &record.Tools{Listing: record.Listing{Items: []record.Item{
		{Name: "add", Definition: []byte(`{"name":"add","description":"Add.","inputSchema":{"type":"object"}}`)},
	}}}
	job := &bench.Job{Target: &launcher.Target{}, Result: &record.Target{Tools: tools}}
	step := &bench.Step{Options: options, Jobs: []*bench.Job{job}, Run: &record.Run{}, Installer: installer, Counter: counter}
	installHosts(b.Context(), step)
	measure(b.Context(), step) // some unpack themselves the first time
	var ratios []float64
	for range 3 {
		started := time.Now()
		measure(b.Context(), step)
		together := time.Since(started)
		var apart time.Duration
		for _, run := range job.Result.Hosts {
			if run.Error != "" {
				b.Fatal(run.Error)
			}
			apart += ownRun(b, newVisit(b.Context(), step, job, &run, &scale{counter: counter}))
		}
		ratios = append(ratios, together.Seconds()/apart.Seconds())
	}
	ratio := stat.Median(ratios)
	b.ReportMetric(ratio, "x-own")
	if ratio > 1.3 {
		b.Errorf("%.2f times their own runs is above the target of 1.3", ratio)
	}
}
