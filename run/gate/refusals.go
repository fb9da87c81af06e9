package gate

import (
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/refusal"
)

// newlyRefused judges both sides by today's rules, which a saved base may not have known.
func newlyRefused(p pair) []record.Refusal {
	const most = 200
	type known struct{ id, tool, path, fault string }
	before := map[known]bool{}
	for _, f := range refusal.InCatalogue(p.base) {
		before[known{f.ID, f.Tool, f.Path, f.Fault}] = true
	}
	added := slices.DeleteFunc(refusal.InCatalogue(p.head),
		func(f record.Refusal) bool { return before[known{f.ID, f.Tool, f.Path, f.Fault}] })
	return added[:min(len(added), most)]
}
