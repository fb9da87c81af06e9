package smoke

import (
	"testing"
	"time"

	"pgregory.net/rapid"
)

func timesWith(count int, wait func(retry int) time.Duration) []time.Time {
	times := []time.Time{{}}
	for retry := range count - 1 {
		times = append(times, times[retry].Add(wait(retry)))
	}
	return times
}

func TestQuickRetriesWithAConstantWaitAreAStorm(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		wait := time.Duration(rapid.IntRange(0, 450).Draw(t, "ms")) * time.Millisecond
		if !isStorm(timesWith(rapid.IntRange(stormSize, 500).Draw(t, "count"), func(int) time.Duration { return wait })) {
			t.Fatal("not a storm")
		}
	})
}

func TestExponentialBackoffIsNotAStorm(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		first := time.Duration(rapid.IntRange(5, 2000).Draw(t, "ms")) * time.Millisecond
		if isStorm(timesWith(rapid.IntRange(stormSize, 16).Draw(t, "count"), func(retry int) time.Duration { return first << retry })) {
			t.Fatal("a storm")
		}
	})
}

func TestWaitingForRetryAfterIsNotEarly(t *testing.T) {
	for wait, want := range map[time.Duration]int{time.Second: 2, retryAfter - 100*time.Millisecond: 0, time.Minute: 0} {
		if got := earlyRepeats(timesWith(3, func(int) time.Duration { return wait })); got != want {
			t.Errorf("%v: got %d early repeats, want %d", wait, got, want)
		}
	}
}

func TestOnlyAnErrorMessageOpensLikeOne(t *testing.T) {
	for text, want := range map[string]bool{
		"Error: no access": true, "❌ Failed to load": true, "An error occurred while searching": true, "API error: 500": true,
		"Search failed": true, "Errors by project: none": false, "No results were found": false, "Found 3 errors in the log": false,
	} {
		if errorOpening().MatchString(text) != want {
			t.Errorf("%q: want %t", text, want)
		}
	}
}
