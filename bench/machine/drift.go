package machine

import (
	"math"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/stat"
)

// drift returns how much slower the last third of the rounds was than the first third, in percent.
// It returns nil unless the difference is large and significant.
func drift(timed []*record.Target) *float64 {
	const leastPercent, chance = 15, 0.001
	levels := levelsOf(timed)
	third := len(levels) / 3
	if third == 0 {
		return nil
	}
	first, last := levels[:third], levels[len(levels)-third:]
	percent := 100 * (stat.Median(last)/stat.Median(first) - 1)
	rose := stat.Unpaired(first, last)
	if math.Abs(percent) < leastPercent || min(rose, 1-rose) > chance {
		return nil
	}
	return &percent
}

// levelsOf returns the machine's speed in each round: the median of the round's samples, each relative to its target's median.
func levelsOf(timed []*record.Target) (levels []float64) {
	const tooQuickMS = 5 // scheduling noise dominates shorter times
	for round := 0; ; round++ {
		var shares []float64
		for _, t := range timed {
			s := t.Startup
			if s.Rounds != nil || s.MedianMS < tooQuickMS {
				continue
			}
			if round == len(s.SamplesMS) {
				return levels // only some targets took part in the later rounds
			}
			shares = append(shares, s.SamplesMS[round]/s.MedianMS)
		}
		if len(shares) == 0 {
			return levels
		}
		levels = append(levels, stat.Median(shares))
	}
}
