package gate

import (
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/refusal"
)

// newlyRefused lists head's faults under each rule that the same tool did not break in base. So a fault that only moves within
// a tool is not new, nor is one more tool in a list that was too long already. Both sides are judged by today's rules.
func newlyRefused(p pair) []record.Refusal {
	const most = 200
	key := func(r record.Refusal) [3]string { return [3]string{r.ID, r.Tool, strings.Join(r.By, ",")} }
	before := map[[3]string]bool{}
	for _, r := range refusal.InCatalogue(p.base) {
		before[key(r)] = true
	}
	added := slices.DeleteFunc(refusal.InCatalogue(p.head), func(r record.Refusal) bool { return before[key(r)] })
	return added[:min(len(added), most)]
}
