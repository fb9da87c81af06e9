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

// Measurement measures a server's install size and the packages that it loads.
var Measurement = bench.Measurement{
	Name:         bench.MeasureFootprint,
	TakesProject: true,
	Tasks:        []bench.Task{{Stage: bench.Inspect, Doing: "measuring install size", Run: measureInstalls}},
	Metrics:      metrics,
}

// measureInstalls measures each install. Launchers that share an install and a runtime share one result.
func measureInstalls(ctx context.Context, s *bench.Step) {
	shared := map[string]*record.Footprint{}
	s.Each(ctx, func(job *bench.Job) {
		key, requested := job.Result.ID, !job.FootprintIfKnown
		if install := job.Target.Install; install != nil {
			key = fmt.Sprint(install.Direct, requested)
		}
		var err error
		if shared[key] == nil {
			quiet.Shared(ctx, func() { shared[key], err = measure(ctx, job, requested || s.Review) })
		}
		job.Result.Footprint = shared[key]
		if err != nil {
			job.Result.CannotObserve(bench.MeasureFootprint, err.Error())
		}
		switch {
		case job.Result.Footprint != nil:
			warnAboutDependencies(job.Result, requested)
		case err == nil || !requested:
		case slices.ContainsFunc(job.Measure, isOtherMeasurement):
			job.Result.Warn(warning.FootprintUnknown, "the install size was not measured: "+err.Error())
		default:
			connection.NewConnector(job.Target).Record(ctx, job.Result, "footprint", err)
		}
	})
}

// isOtherMeasurement reports whether a measurement has results of its own, so that the run is useful without the footprint.
func isOtherMeasurement(name string) bool {
	return name != bench.MeasureFootprint && name != bench.MeasureOwnTree && name != bench.MeasureSettled
}
