// Package measurements lists every measurement.
package measurements

import (
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/check"
	"github.com/mcpfine/mcpfine/bench/cold"
	"github.com/mcpfine/mcpfine/bench/conversation"
	"github.com/mcpfine/mcpfine/bench/footprint"
	"github.com/mcpfine/mcpfine/bench/hostrun"
	"github.com/mcpfine/mcpfine/bench/load"
	"github.com/mcpfine/mcpfine/bench/provenance"
	"github.com/mcpfine/mcpfine/bench/replay"
	"github.com/mcpfine/mcpfine/bench/smoke"
	"github.com/mcpfine/mcpfine/bench/soak"
	"github.com/mcpfine/mcpfine/bench/startup"
	"github.com/mcpfine/mcpfine/bench/toollist"
	"github.com/mcpfine/mcpfine/bench/why"
	"github.com/mcpfine/mcpfine/internal/input"
	"github.com/mcpfine/mcpfine/internal/metric"
)

// All lists the measurements in the order in which their metrics are shown. Within a stage, their tasks also run in this order.
var All = []bench.Measurement{
	replay.Measurement,
	provenance.Measurement,
	startup.Measurement,
	cold.Measurement,
	toollist.Measurement,
	hostrun.Measurement,
	why.Measurement,
	why.TokenPatch,
	check.Measurement,
	conversation.Measurement,
	footprint.Measurement,
	load.Measurement,
	soak.Measurement,
	smoke.Measurement,
}

// Metrics has the metrics of all measurements.
var Metrics = gatherMetrics()

func gatherMetrics() (set metric.Set) {
	for _, m := range All {
		set.All, set.Families = append(set.All, m.Metrics...), append(set.Families, m.Families...)
	}
	return set
}

// Named returns the measurement that has the name, or has a part with that name.
func Named(name string) bench.Measurement {
	for _, m := range All {
		if slices.Contains(m.Names(), name) {
			return m
		}
	}
	return bench.Measurement{}
}

// WithParts returns the names together with the parts of each named measurement.
func WithParts(names []string) []string {
	all := slices.Clone(names)
	for _, m := range All {
		if slices.Contains(names, m.Name) {
			all = append(all, m.Parts...)
		}
	}
	return all
}

// ValidateAllow checks the values of --allow, which the user gave under a flag or a key.
func ValidateAllow(key string, values []string) error {
	var known, byTool, ids []string
	for _, m := range All {
		known = append(known, m.Allows...)
		if m.AllowsByTool {
			byTool = append(byTool, m.Allows...)
		}
	}
	for _, value := range values {
		if id, _, _ := strings.Cut(value, ":"); slices.Contains(byTool, id) {
			value = id
		}
		ids = append(ids, value)
	}
	return input.OneOf(key, known, ids...)
}
