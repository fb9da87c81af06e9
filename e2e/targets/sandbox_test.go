package targets

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/stat"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

// BenchmarkSandbox checks that the sandbox adds at most 20 ms to a launch, and almost none of that inside the timed span.
func BenchmarkSandbox(b *testing.B) {
	const launches = 300
	server := trivialServer(b)
	measure := func(flags ...string) (wallMS, timedMS float64) {
		start := time.Now()
		run := mcpfine(b, "bench", append(flags, "--runs=300", server)...)
		return stat.Milliseconds(time.Since(start)) / launches, run.Targets[0].Startup.MedianMS
	}
	measure() // the first call builds mcpfine
	wall, timed := measure()
	sandboxedWall, sandboxedTimed := measure("--sandbox")
	report(b, sandboxedWall-wall, "ms-added-to-a-launch", 0, 20)
	report(b, sandboxedTimed-timed, "ms-added-to-the-timed-span", -1, 1)
}

// BenchmarkSavingsInTheSandbox checks that an optimization saves the same share of startup in and out of the sandbox, within 5 points.
func BenchmarkSavingsInTheSandbox(b *testing.B) {
	testenv.Need(b, "node", "npm", "python3")
	for name, c := range map[string]struct{ target, remedy, runs string }{
		"filesystem": {"npm:@modelcontextprotocol/server-filesystem@2026.8.31 .", "bundle", "--runs=50"},
		"fetch":      {"pypi:mcp-server-fetch@2026.10.24", "pause-gc+defer-build+lazy-imports", "--runs=15"},
	} {
		share := func(flags ...string) float64 {
			remedies := mcpfine(b, "why", append(flags, "--no-network", c.runs, c.target)...).Targets[0].Why.Remedies
			r := remedies[slices.IndexFunc(remedies, func(r record.Remedy) bool { return r.ID == c.remedy })]
			return 100 * *r.SavesMS / r.Before.MedianMS
		}
		inside, outside := share(), share("--no-sandbox")
		b.Logf("%s: %.1f%% inside, %.1f%% outside", name, inside, outside)
		report(b, math.Abs(inside-outside), name+"-points-apart", 0, 5)
	}
}
