package load

import (
	"math/rand/v2"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpfine/mcpfine/internal/clock"

	"github.com/HdrHistogram/hdrhistogram-go"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/wire"
)

const (
	sampledResults = 100
	sampledBytes   = 64 << 20
	noticeableLag  = 5 * time.Millisecond
)

const longestLatency = 24 * time.Hour

// tally takes the replies, in memory that does not grow with their number.
type tally struct {
	lock                      sync.Mutex
	latencies                 *hdrhistogram.Histogram
	errors                    map[string]int
	requests, successes, late int
	// results is an even sample, whose tokens are counted once the load is over.
	results []jsontext.Value

	lastAnswer time.Time
	silence    record.Stall
	// pausedUntil is when a server that is limiting the rate wants the next request, in nanoseconds since 1970.
	pausedUntil atomic.Int64

	sliceLength time.Duration
	slices      []*slice
}

type slice struct {
	record.Slice
	latencies *hdrhistogram.Histogram
}

func newTally(sliceLength time.Duration) *tally {
	return &tally{latencies: hdrhistogram.New(1, int64(longestLatency), 3), errors: map[string]int{}, sliceLength: sliceLength}
}

// sliceAt is the slice that holds a moment of the load.
func (t *tally) sliceAt(position time.Duration) *slice {
	index := int(position / t.sliceLength)
	for len(t.slices) <= index {
		t.slices = append(t.slices, &slice{latencies: hdrhistogram.New(1, int64(longestLatency), 2)})
	}
	return t.slices[index]
}

func (t *tally) add(reply *wire.Reply, failure string, s slot) {
	t.lock.Lock()
	defer t.lock.Unlock()
	part := t.sliceAt(s.position)
	t.requests++
	part.Requests++
	if s.lag > noticeableLag {
		t.late++
	}
	if failure == "" {
		t.successes++
		t.sample(reply.Result)
	} else {
		t.errors[failure]++
		part.Errors++
	}
	ended := clock.Now()
	if reply != nil {
		ended = reply.At
	}
	t.noteSilence(s.due, ended, failure == timeout)
	// A failure may be quick only because it did no work, but whoever waited for a time-out did wait that long.
	if failure == "" || failure == timeout {
		latency := int64(min(ended.Sub(s.due), longestLatency))
		_ = t.latencies.RecordValue(latency)
		_ = part.latencies.RecordValue(latency)
	}
}

// noteSilence keeps the longest part of a request's wait in which no other was answered either.
func (t *tally) noteSilence(due, ended time.Time, timedOut bool) {
	waited := ended.Sub(due)
	silence := min(waited, ended.Sub(t.lastAnswer))
	t.silence.MS = max(t.silence.MS, milliseconds(silence))
	if timedOut && silence > waited/2 {
		t.silence.TimedOut = true
	}
	if !timedOut && ended.After(t.lastAnswer) {
		t.lastAnswer = ended
	}
}

// stall is the longest silence, if it stands out. A closed loop sends nothing meanwhile, so its percentiles hide it.
func (t *tally) stall() *record.Stall {
	const shortestMS, timesTheMedian = 500, 20
	if t.silence.TimedOut || t.silence.MS > max(shortestMS, timesTheMedian*percentile(t.latencies, 50)) && t.successes > 0 {
		return new(t.silence)
	}
	return nil
}

func (t *tally) sample(result jsontext.Value) {
	if len(t.results) < sampledResults && len(t.results)*len(result) < sampledBytes {
		t.results = append(t.results, result)
	} else if place := rand.IntN(t.successes); place < len(t.results) {
		t.results[place] = result
	}
}

// endTurn shares a turn's time among its slices. The wait for the last replies goes to the last.
func (t *tally) endTurn(from, length, spent time.Duration) {
	end := from + min(length, spent)
	for position := from; position < end; {
		next := min(end, position.Truncate(t.sliceLength)+t.sliceLength)
		part := t.sliceAt(position)
		part.Seconds += (next - position).Seconds()
		if next == end {
			part.Seconds += max(0, spent-length).Seconds()
		}
		if part.latencies.TotalCount() > 0 {
			part.P50MS = new(percentile(part.latencies, 50))
			part.P99MS = new(percentile(part.latencies, 99))
		}
		position = next
	}
}

func (t *tally) summarizeSlices() (slices []record.Slice) {
	for _, part := range t.slices {
		slices = append(slices, part.Slice)
	}
	return slices
}

func percentile(latencies *hdrhistogram.Histogram, percent float64) float64 {
	return milliseconds(time.Duration(latencies.ValueAtPercentile(percent)))
}

func (t *tally) latency() *record.Latency {
	if t.latencies.TotalCount() == 0 {
		return nil
	}
	latency := &record.Latency{
		P50MS: percentile(t.latencies, 50),
		P90MS: percentile(t.latencies, 90),
		P99MS: percentile(t.latencies, 99),
		MaxMS: percentile(t.latencies, 100),
	}
	for _, bar := range t.latencies.Distribution() {
		if bar.Count == 0 {
			continue
		}
		ms, _ := strconv.ParseFloat(strconv.FormatFloat(milliseconds(time.Duration(bar.To)), 'g', 2, 64), 64)
		if last := len(latency.Counts) - 1; last >= 0 && latency.BucketsMS[last] == ms {
			latency.Counts[last] += bar.Count
		} else {
			latency.BucketsMS = append(latency.BucketsMS, ms)
			latency.Counts = append(latency.Counts, bar.Count)
		}
	}
	return latency
}
