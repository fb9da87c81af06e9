package export

import (
	"errors"
	"io"
	"regexp"

	"golang.org/x/perf/benchfmt"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/stat"
	"github.com/mcpfine/mcpfine/report/section"
)

var unsafeInBenchmarkName = regexp.MustCompile(`[^\pL\pN._+@#-]+`)

// Benchstat writes every sample in Go's benchmark format. The two sides of a comparison have the same
// name and differ in the key "side", for use with benchstat -col side.
func Benchstat(r *section.Run, w io.Writer) error {
	writer := benchfmt.NewWriter(w)
	exact := benchfmt.UnitMetadataKey{Unit: "tokens", Key: "assume"}
	err := writer.Write(&benchfmt.UnitMetadata{UnitMetadataKey: exact, OrigUnit: "tokens", Value: "exact"})
	for _, target := range r.Shown.Targets {
		write := func(benchmark, unit string, scale float64, values ...float64) {
			result := newResult(r, benchmark, target)
			for _, value := range values {
				result.Values = []benchfmt.Value{{Value: value * scale, Unit: unit}}
				err = errors.Join(err, writer.Write(result))
			}
		}
		if section.IsSpawned(target) {
			write("Startup", "ns/op", 1e6, target.Startup.SamplesMS...)
		} else if section.IsTimed(target) {
			write("Connect", "ns/op", 1e6, target.Startup.SamplesMS...)
		}
		if target.Memory != nil {
			write("Memory", "resident-B", 1, stat.Floats(target.Memory.SamplesBytes)...)
		}
		if target.Tools != nil {
			write("Tools", "tokens", 1, float64(target.Tools.Tokens))
		}
	}
	return err
}

func newResult(r *section.Run, name string, target *record.Target) *benchfmt.Result {
	safe := func(text string) string { return unsafeInBenchmarkName.ReplaceAllString(text, "_") }
	result := &benchfmt.Result{Name: benchfmt.Name(name + "/target=" + safe(pairName(r, target))), Iters: 1}
	if target.Side != "" {
		result.Config = []benchfmt.Config{{Key: "side", Value: []byte(safe(target.Side)), File: true}}
	}
	return result
}

func pairName(r *section.Run, target *record.Target) string {
	for _, c := range r.Comparisons() {
		if c.BaseID == target.ID || c.HeadID == target.ID {
			return c.Name
		}
	}
	return target.Name
}
