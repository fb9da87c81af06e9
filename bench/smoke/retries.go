package smoke

import (
	"fmt"
	"time"

	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/stat"
	"github.com/mcpfine/mcpfine/launcher/backend"
)

const (
	// A storm has at least stormSize repeats of one request, at most stormGap apart on average, with waits that do not grow.
	stormSize = 8
	stormGap  = 500 * time.Millisecond
)

func (s *smoke) retryStorm(t *trial, all trials) *problem {
	if t.scenario.failure == "" || t.scenario.hangs {
		return nil
	}
	for _, repeats := range repeatsIn(t) {
		key, times := repeats[0].Key(), startTimes(repeats)
		// A request that is also repeated when it succeeds is not being retried.
		expected := max(1, countOf(all[succeeding], key))
		detail := fmt.Sprintf("sent %s %s %d times in %s", repeats[0].Method, repeats[0].Address(), len(times),
			show.MS(stat.Milliseconds(times[len(times)-1].Sub(times[0]))))
		isRetried := len(times) > 2*expected || len(times) > max(expected, countOf(all[unauthorized], key))
		switch {
		case len(times) >= stormSize && isStorm(times):
			return &problem{"retried many times without backing off", detail}
		case t.scenario == rateLimited && isRetried && earlyRepeats(times) >= expected:
			return &problem{"retried sooner than Retry-After allowed", detail + fmt.Sprintf(", with Retry-After: %g", retryAfter.Seconds())}
		}
	}
	return nil
}

// repeatsIn groups a trial's requests that are the same, apart from timestamps and random ids.
func repeatsIn(t *trial) (groups [][]backend.Exchange) {
	index := map[string]int{}
	for _, x := range t.requests() {
		if _, isSeen := index[x.Key()]; !isSeen {
			index[x.Key()], groups = len(groups), append(groups, nil)
		}
		groups[index[x.Key()]] = append(groups[index[x.Key()]], x)
	}
	return groups
}

func countOf(t *trial, key string) (count int) {
	if t == nil {
		return 0
	}
	for _, x := range t.requests() {
		if x.Key() == key {
			count++
		}
	}
	return count
}

func startTimes(exchanges []backend.Exchange) (times []time.Time) {
	for _, x := range exchanges {
		times = append(times, x.Start.Add(x.Connecting))
	}
	return times
}

// isStorm reports whether requests at these times came quickly, with no backoff. Waits count as growing if the second half of the
// requests took at least twice as long as the first half, and longer than a busy machine could explain.
func isStorm(times []time.Time) bool {
	const noise = 250 * time.Millisecond
	last := len(times) - 1
	firstHalf, secondHalf := times[last/2].Sub(times[0]), times[last].Sub(times[last-last/2])
	return times[last].Sub(times[0]) < time.Duration(last)*stormGap && secondHalf < max(2*firstHalf, noise)
}

// earlyRepeats counts the requests that came sooner after the previous one than Retry-After allows.
func earlyRepeats(times []time.Time) (count int) {
	for i := 1; i < len(times); i++ {
		if times[i].Sub(times[i-1]) < retryAfter*3/4 { // leaves room for jitter
			count++
		}
	}
	return count
}
