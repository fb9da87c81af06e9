package load

import (
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestTheScheduleCountsExactlyTheRequestsDueBeforeAMoment(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rate, moment := schedule(rapid.Float64Range(0.001, MaxRate).Draw(t, "rate")), time.Duration(rapid.Int64Range(1, 3_600_000).Draw(t, "ms"))*time.Millisecond
		if n := rate.before(moment); rate.due(n) < moment || rate.due(n-1) >= moment {
			t.Fatalf("%d requests, the last due at %v", n, rate.due(n-1))
		}
	})
}
