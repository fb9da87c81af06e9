package startup

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
)

// Stopping as soon as the interval is narrow favors intervals that are narrow by chance.
func TestAnIntervalStillCoversTheTruthWhenItsWidthStoppedTheRun(t *testing.T) {
	const trials, truth = 4000, 100
	random, covered := rand.New(rand.NewPCG(1, 2)), 0
	for range trials {
		result := &record.Target{}
		var samples []float64
		for _, look := range looksUpTo(1000) {
			for len(samples) < look {
				samples = append(samples, truth*math.Exp(0.1*random.NormFloat64()))
			}
			result.Startup = record.NewTiming(samples)
			if isPreciseEnough([]*bench.Job{{Result: result}}, 3) {
				break
			}
		}
		if interval := result.Startup.IntervalMS; interval[0] <= truth && truth <= interval[1] {
			covered++
		}
	}
	t.Logf("%d of %d", covered, trials)
	if covered < trials*943/1000 { // two standard errors of this simulation below 95%
		t.Errorf("%d of %d", covered, trials)
	}
}
