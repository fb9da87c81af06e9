package gate

import (
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/refusal"
)

// newlyRejected lists head's violations of provider rules that the same tool did not break in base. A violation that only moves
// within a tool is not new, nor is one more tool in a list that was already too long. The current rules are applied to both sides.
func newlyRejected(p pair) []record.Refusal {
	const most = 200
	key := func(r record.Refusal) [3]string { return [3]string{r.ID, r.Tool, strings.Join(r.By, ",")} }
	before := map[[3]string]bool{}
	for _, r := range refusal.InToolList(p.base) {
		before[key(r)] = true
	}
	added := slices.DeleteFunc(refusal.InToolList(p.head), func(r record.Refusal) bool { return before[key(r)] })
	return added[:min(len(added), most)]
}
