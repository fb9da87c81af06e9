package targets

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/stat"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/launcher"
)

func TestMain(m *testing.M) {
	_ = os.Setenv("CGO_ENABLED", "0") // the same as in "make build"
	testenv.Main(m)
}

func output(b *testing.B, argv ...string) string {
	b.Helper()
	var stderr strings.Builder
	command := exec.Command(argv[0], argv[1:]...)
	command.Stderr = &stderr
	stdout, err := command.Output()
	if err != nil {
		b.Fatalf("%q: %v\n%s", argv, err, &stderr)
	}
	return string(stdout)
}

// mcpfine runs the real binary and returns its record.
func mcpfine(b *testing.B, command string, args ...string) *record.Run {
	b.Helper()
	stdout := output(b, append([]string{testenv.Binary(b, "cmd/mcpfine"), command, "--format", "json"}, args...)...)
	run, err := record.Read(testenv.Write(b, b.TempDir(), "run.json", stdout))
	testenv.Check(b, err)
	return run
}

func trivialServer(b *testing.B) string {
	b.Helper()
	testenv.Need(b, "cc")
	binary := filepath.Join(b.TempDir(), "trivial")
	output(b, "cc", "-O2", "-static", "-o", binary, "testdata/trivial.c")
	return binary
}

// report records a metric, and fails if the value is outside its target range.
func report(b *testing.B, value float64, unit string, low, high float64) {
	b.Helper()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(value, unit)
	if value < low || value > high {
		b.Errorf("%.3g %s is outside the target of %g to %g", value, unit, low, high)
	}
}

// alternate measures two things in turn, and returns their medians and the median of their ratios.
func alternate(turns int, first, second func() float64) (a, b, ratio float64) {
	var as, bs, ratios []float64
	for i := range turns {
		as = append(as, first())
		bs = append(bs, second())
		ratios = append(ratios, as[i]/bs[i])
	}
	return stat.Median(as), stat.Median(bs), stat.Median(ratios)
}

const launches, warmUps = 100, 10

func startupMS(b *testing.B, server string) func() float64 {
	return func() float64 {
		run := mcpfine(b, "bench", "--runs", strconv.Itoa(launches), "--warmup", strconv.Itoa(warmUps), server)
		return run.Targets[0].Startup.MedianMS
	}
}

// built compiles a program in testdata and returns its path.
func built(b *testing.B, name string) string {
	binary := filepath.Join(b.TempDir(), name)
	output(b, "go", "build", "-o", binary, "./testdata/"+name)
	return binary
}

// The loop runs as a separate program, as mcpfine and hyperfine do.
func BenchmarkHarnessAgainstBareLoop(b *testing.B) {
	server, loop := trivialServer(b), built(b, "launches")
	ours, theirs, ratio := alternate(101, startupMS(b, server), func() float64 {
		var times []float64
		for _, line := range strings.Fields(output(b, loop, server, strconv.Itoa(warmUps+launches))) {
			ms, _ := strconv.ParseFloat(line, 64)
			times = append(times, ms)
		}
		return stat.Median(times[warmUps:])
	})
	b.ReportMetric(ours, "mcpfine-ms")
	b.ReportMetric(theirs, "bare-ms")
	report(b, ratio, "x-bare", 0, 1.05)
}

func BenchmarkHarnessAgainstHyperfine(b *testing.B) {
	testenv.Need(b, "hyperfine")
	server := trivialServer(b)
	export := filepath.Join(b.TempDir(), "hyperfine.json")
	byHyperfine := func() float64 {
		output(b, "hyperfine", "-N", "--runs", strconv.Itoa(launches), "--warmup", strconv.Itoa(warmUps), "--export-json", export, server)
		var exported struct{ Results []struct{ Median float64 } }
		testenv.Check(b, json.Unmarshal([]byte(testenv.Read(b, export)), &exported))
		return exported.Results[0].Median * 1000
	}
	ours, theirs, ratio := alternate(61, startupMS(b, server), byHyperfine)
	b.ReportMetric(ours, "mcpfine-ms")
	b.ReportMetric(theirs, "hyperfine-ms")
	report(b, ratio, "x-hyperfine", 0, 1.1)
}

// python returns the path of the real interpreter, since a version manager's shim adds noise.
func python(b *testing.B) string {
	b.Helper()
	testenv.Need(b, "python3")
	return strings.TrimSpace(output(b, "python3", "-c", "import sys; print(sys.executable)"))
}

func awkward(b *testing.B, mode string) string {
	b.Helper()
	return launcher.Join([]string{python(b), testenv.Shared(b, "awkward_server.py"), mode})
}

func BenchmarkKnownDelay(b *testing.B) {
	targets := mcpfine(b, "bench", "--runs", "100", awkward(b, "delay=0"), awkward(b, "delay=100")).Targets
	report(b, targets[1].Startup.MedianMS-targets[0].Startup.MedianMS, "ms-for-100", 98, 102)
}

func BenchmarkPlantedDifference(b *testing.B) {
	found := mcpfine(b, "bench", awkward(b, "delay=0"), awkward(b, "delay=10")).Targets[1].Versus.Startup
	b.ReportMetric(found.DifferenceMS, "ms-for-10")
	b.ReportMetric(*found.HighMS, "high-ms")
	report(b, *found.LowMS, "low-ms", 0.001, unbounded)
}

func BenchmarkBusyMachine(b *testing.B) {
	warnings := func() (count float64) {
		for range 10 {
			count += float64(len(mcpfine(b, "bench", awkward(b, "clean")).Targets[0].Warnings))
		}
		return count
	}
	report(b, warnings(), "quiet-warned-in-10", 0, 0)
	for range (runtime.NumCPU() + 1) / 2 {
		loop := exec.CommandContext(b.Context(), "sh", "-c", "while :; do :; done")
		testenv.Check(b, loop.Start())
		b.Cleanup(func() { _ = loop.Wait() })
	}
	report(b, warnings(), "busy-warned-in-10", 10, 10)
}
