package load

import (
	"math"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestTheScheduleCountsExactlyTheRequestsDueBeforeAMoment(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rate, moment := schedule(rapid.Float64Range(0.001, MaxRate).Draw(t, "rate")),
			time.Duration(rapid.Int64Range(1, 3_600_000).Draw(t, "ms"))*time.Millisecond
		if n := rate.before(moment); rate.due(n) < moment || rate.due(n-1) >= moment {
			t.Fatalf("%d requests, the last due at %v", n, rate.due(n-1))
		}
	})
}

func TestSliceDurationsAddUpToTheElapsedTime(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		milliseconds := rapid.Map(rapid.IntRange(1, 300), func(n int) time.Duration { return time.Duration(n) * time.Millisecond })
		counted := newGroup(20*time.Millisecond + milliseconds.Draw(t, "slice"))
		var planned, elapsed time.Duration
		for _, length := range rapid.SliceOfN(milliseconds, 1, 5).Draw(t, "turns") {
			spent := length + milliseconds.Draw(t, "overrun")
			counted.endTurn(planned, length, spent)
			planned += length
			elapsed += spent
		}
		seconds := 0.0
		for _, part := range counted.summarizeSlices() {
			seconds += part.Seconds
		}
		if math.Abs(seconds-elapsed.Seconds()) > 1e-9 || len(counted.slices) != int((planned-1)/counted.sliceLength)+1 {
			t.Fatalf("%d slices have %v s of %v", len(counted.slices), seconds, elapsed)
		}
	})
}
