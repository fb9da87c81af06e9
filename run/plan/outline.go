package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/launcher"
)

// Outline is what a plan will do, in enough detail to tell which options have an effect.
type Outline struct {
	// Targets have their ids, names and labels, and no figures yet.
	Targets []*record.Target
	// Measure has all that is measured on some target.
	Measure []string
	// Models has all that some target is counted for.
	Models []string
	// Each of these is true if it holds for some target.
	StartsServers, ReachesURLs, InstallsPackages, MakesCalls, Downloads bool
	// FillsVariables is true if a URL, header or token holds a ${VARIABLE}.
	FillsVariables bool
	// HasExtras is true if a suite has extra entries, and HasSavedRun if one side of a comparison is a saved run.
	HasExtras, HasSavedRun bool
}

// Measures reports whether any of the measurements is made.
func (o Outline) Measures(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(o.Measure, name) })
}

// Outline sums the plan up.
func (p *Plan) Outline() Outline {
	o := Outline{HasExtras: p.hasExtras}
	for _, e := range p.Entries {
		kind, argv := e.Kind(), e.Command
		if e.Ready != nil {
			argv = e.Ready.Argv
		}
		installs := kind == KindPackage || kind == KindIncident
		o.Measure = append(o.Measure, e.Measure...)
		o.Models = append(o.Models, e.Models...)
		o.StartsServers = o.StartsServers || installs || kind == KindCommand
		o.ReachesURLs = o.ReachesURLs || kind == KindURL || e.URL != "" || slices.Contains(e.Variants, "http")
		o.InstallsPackages = o.InstallsPackages || installs
		o.MakesCalls = o.MakesCalls || len(e.Calls) > 0 && kind != KindSaved && kind != KindProject
		o.FillsVariables = o.FillsVariables || strings.Contains(fmt.Sprint(e.URL, e.Headers, e.Tokens), "${")
		o.Downloads = o.Downloads || installs || slices.ContainsFunc(argv, launcher.Downloads)
	}
	slices.Sort(o.Measure)
	o.Measure = slices.Compact(o.Measure)
	return o
}
