package footprint

import (
	"context"
	"fmt"
	"slices"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/quiet"
	"github.com/mcpfine/mcpfine/internal/warning"
	"github.com/mcpfine/mcpfine/launcher/connection"
)

// Measurement is the footprint.
var Measurement = bench.Measurement{
	Name:         bench.MeasureFootprint,
	TakesProject: true,
	Tasks:        []bench.Task{{Stage: bench.Inspect, Doing: "counting installs", Run: countInstalls}},
	Metrics:      metrics,
}

// countInstalls measures once for all the launchers that share an install and a runtime.
func countInstalls(ctx context.Context, s *bench.Step) {
	shared := map[string]*record.Footprint{}
	s.Each(ctx, func(job *bench.Job) {
		key, asked := job.Result.ID, !job.FootprintIfKnown
		if install := job.Target.Install; install != nil {
			key = fmt.Sprint(install.Direct, asked)
		}
		var err error
		if shared[key] == nil {
			quiet.Beside(ctx, func() { shared[key], err = measure(ctx, job, asked || s.Review) })
		}
		job.Result.Footprint = shared[key]
		if err != nil {
			job.Result.CannotObserve(bench.MeasureFootprint, err.Error())
		}
		switch {
		case job.Result.Footprint != nil:
			warnOfDeclarations(job.Result, asked)
		case err == nil || !asked:
		case slices.ContainsFunc(job.Measure, isBesideFootprint):
			job.Result.Warn(warning.FootprintUnknown, "the footprint was not measured: "+err.Error())
		default:
			connection.NewConnector(job.Target).Record(ctx, job.Result, "footprint", err)
		}
	})
}

func isBesideFootprint(name string) bool {
	return name != bench.MeasureFootprint && name != bench.MeasureOwnTree && name != bench.MeasureSettled
}
