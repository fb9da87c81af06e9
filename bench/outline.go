package bench

import (
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
)

// Outline summarizes what a plan will do, in enough detail to tell which options have an effect.
type Outline struct {
	// Targets have their ids, names and labels, and no figures yet.
	Targets []*record.Target
	// Measure lists every measurement that is made on at least one target.
	Measure []string
	// Models lists every model whose tokens are counted for at least one target.
	Models []string
	// Each of these is true if it applies to at least one target.
	StartsServers, ReachesURLs, InstallsPackages, MakesCalls, Downloads bool
	// FillsVariables is true if a URL, header or token contains a ${VARIABLE}.
	FillsVariables bool
	// HasExtras is true if a suite has extra entries, and HasSavedRun if one side of a comparison is a saved run.
	HasExtras, HasSavedRun bool
	// FailsOnBreaking is true if a flag or a suite file makes a comparison fail on breaking changes.
	FailsOnBreaking bool
}

// Measures reports whether any of the measurements is made.
func (o Outline) Measures(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(o.Measure, name) })
}
