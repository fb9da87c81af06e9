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

// timePlainRun times an ordinary turn of a host with the same tools, from launch to exit.
func timePlainRun(b *testing.B, m *hostMeasurement) time.Duration {
	b.Helper()
	l, started := &launch{mock: &mockServer{tools: m.Tools.Definitions()}}, time.Now()
	defer l.stop()
	testenv.Check(b, l.start(m.program, m.launchOptions))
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
	measure(b.Context(), step) // warm up, because some hosts unpack themselves on the first run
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
			apart += timePlainRun(b, newHostMeasurement(b.Context(), step, job, &run, &sharedCounter{counter: counter}))
		}
		ratios = append(ratios, together.Seconds()/apart.Seconds())
	}
	ratio := stat.Median(ratios)
	b.ReportMetric(ratio, "x-own")
	if ratio > 1.3 {
		b.Errorf("measuring took %.2f times as long as running the hosts directly; the target is 1.3", ratio)
	}
}
