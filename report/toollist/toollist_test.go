package toollist

import (
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/report/section"
)

func TestToolsBeyondTheTopAreSummedInOneRow(t *testing.T) {
	listing := record.Listing{Count: 3, Tokens: 100, Items: []record.Item{
		{Name: "light", Tokens: 10, ModelTokens: 5},
		{Name: "heavy", Tokens: 60, ModelTokens: 50},
		{Name: "middle", Tokens: 30, ModelTokens: 25},
	}}
	tools := &record.Tools{Listing: listing, ModelTokens: 80}
	run := &record.Run{Targets: []*record.Target{{Name: "a", Tools: tools}}}
	r := &section.Run{Top: 1, Given: run, Whole: run, Shown: run}
	heaviest := tokensByTool(r)
	heaviest.Prune()
	testenv.Equal(t, heaviest.Grid(strings.Clone), [][]string{
		{"tool", "all keys", "share", "passed on"},
		{"heavy", "60", "60%", "50"},
		{"(2 more)", "40", "40%", "30"},
	})
}
