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
		{Name: "small", Tokens: 10, ModelTokens: 5},
		{Name: "large", Tokens: 60, ModelTokens: 50},
		{Name: "middle", Tokens: 30, ModelTokens: 25},
	}}
	tools := &record.Tools{Listing: listing, ModelTokens: 80}
	run := &record.Run{Targets: []*record.Target{{Name: "a", Tools: tools}}}
	r := &section.Run{Top: 1, Given: run, Whole: run, Shown: run}
	largest := tokensByTool(r)
	largest.Prune()
	testenv.Equal(t, largest.Grid(strings.Clone), [][]string{
		{"tool", "full JSON", "share", "sent to the model"},
		{"large", "60", "60%", "50"},
		{"(2 more)", "40", "40%", "30"},
	})
}
