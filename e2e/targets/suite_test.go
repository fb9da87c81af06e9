package targets

import (
	"strings"
	"testing"
	"time"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

// The first run installs the servers. The second is timed, and matches what "make bench" does once they are installed.
func BenchmarkWarmSuite(b *testing.B) {
	binary, dir := testenv.Binary(b, "cmd/mcpfine"), b.TempDir()
	output(b, binary, "suite", "--runs", "1", "--warmup", "0")
	start := time.Now()
	screen := output(b, binary, "suite", "--out", dir)
	seconds := time.Since(start).Seconds()
	b.Log("\n" + screen)
	run, err := record.Read(dir + "/run.json")
	testenv.Check(b, err)
	sampled := 0.0
	for _, target := range run.Targets {
		if target.Startup == nil {
			continue
		}
		for _, ms := range target.Startup.SamplesMS {
			sampled += ms / 1000
		}
		if strings.HasPrefix(target.Server, "near-empty") && strings.HasSuffix(target.Launcher, "x") {
			cost := target.VersusDirect.Startup
			report(b, (*cost.HighMS-*cost.LowMS)/cost.DifferenceMS, target.Launcher+"-interval/cost", 0, 0.2)
		}
	}
	b.ReportMetric(seconds, "s")
	report(b, float64(strings.Count(screen, "\n")), "lines", 0, 60)
	report(b, seconds/sampled, "x-samples", 0, 1.15)
}
