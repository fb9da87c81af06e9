package remedy

import (
	"testing"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestTheSmallestPatchWithMostOfTheGainIsChosen(t *testing.T) {
	option := func(id string, percent float64, lines int, addedBytes int64) *trial {
		return &trial{result: &record.Remedy{
			ID: id, SavesMS: &percent, Before: record.NewTiming([]float64{100}), LinesChanged: lines, AddedBytes: &addedBytes,
		}}
	}
	script := option("script", 25, 20, 0)
	script.result.Files = []string{"scripts/optimize-startup.mjs"}
	for want, candidates := range map[string][]*trial{
		"80% of the best":            {option("best", 50, 25, 0), option("80% of the best", 40, 2, 0)},
		"much better":                {option("much better", 50, 25, 0), option("tiny", 39, 2, 0)},
		"keeps the package small":    {option("grows", 70, 3, 10e6), option("keeps the package small", 20, 10, 0)},
		"the only large saving":      {option("the only large saving", 70, 3, 10e6), option("slight", 5, 10, 0)},
		"short, although saves less": {option("long", 12, 200, 0), option("short, although saves less", 6, 4, 0)},
		"needs no build step":        {script, option("needs no build step", 6, 10, 0)},
		"timed":                      {{result: &record.Remedy{ID: "not timed"}}, option("timed", 6, 4, 0)},
	} {
		testenv.Equal(t, choose(candidates).result.ID, want)
	}
}
