package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/launcher"
)

// Outline summarizes the plan.
func (p *Plan) Outline() bench.Outline {
	o := bench.Outline{HasExtras: p.hasExtras, FailsOnBreaking: p.FailOnBreaking}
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
