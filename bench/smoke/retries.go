package smoke

import (
	"errors"
	"fmt"
	"slices"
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
	const storm = "retried many times without backing off"
	if errors.Is(t.err, errFlood) {
		return &problem{storm, fmt.Sprintf("mcpfine stopped the call after %d attempts %s", floodSize, t.scenario.when)}
	}
	if t.scenario.refuses {
		times := startTimes(t.exchanges)
		// An attempt can take two connections, for IPv6 and IPv4.
		if len(times) >= 2*stormSize*max(1, len(all[unauthorized].requests())) && isStorm(times) {
			return &problem{storm, fmt.Sprintf("tried to connect %d times", len(times))}
		}
		return nil
	}
	for _, repeats := range groupBy(t.requests(), backend.Exchange.Key) {
		times := startTimes(repeats)
		// Requests that differ in a timestamp or an id may be for different data. They would then also be sent when they succeed.
		expected := max(1, countOf(all[succeeding], repeats[0].Key()))
		identical := slices.MaxFunc(groupBy(repeats, backend.Exchange.ExactKey),
			func(a, b []backend.Exchange) int { return len(a) - len(b) })
		detail := fmt.Sprintf("sent %s %s %d times in %s", repeats[0].Method, repeats[0].Address(), len(times),
			show.MS(stat.Milliseconds(times[len(times)-1].Sub(times[0]))))
		switch {
		case len(identical) >= stormSize && isStorm(startTimes(identical)), len(times) >= stormSize*expected && isStorm(times):
			return &problem{storm, detail}
		case t.scenario == rateLimited && len(times) > expected && earlyRepeats(times) >= max(expected, len(times)/2):
			return &problem{"retried sooner than Retry-After allowed", detail + fmt.Sprintf(", with Retry-After: %g", retryAfter.Seconds())}
		}
	}
	return nil
}

func groupBy(exchanges []backend.Exchange, keyOf func(backend.Exchange) string) (groups [][]backend.Exchange) {
	index := map[string]int{}
	for _, x := range exchanges {
		key := keyOf(x)
		if _, isSeen := index[key]; !isSeen {
			index[key], groups = len(groups), append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], x)
	}
	return groups
}

func countOf(t *trial, key string) (count int) {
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
