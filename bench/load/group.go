package load

import (
	"strconv"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/wire"
)

// group counts and times a set of requests: either the whole load test, or the calls to one tool.
type group struct {
	requests, successes int
	errors              map[string]int
	latencies           *hdrhistogram.Histogram
	sliceLength         time.Duration
	slices              []*slice
	// firstError is the first response that was not a success.
	firstError *wire.Reply
}

func newGroup(sliceLength time.Duration) *group {
	return &group{latencies: hdrhistogram.New(1, int64(longestLatency), 3), errors: map[string]int{}, sliceLength: sliceLength}
}

func (g *group) add(o outcome, position, waited time.Duration) {
	part := g.sliceAt(position)
	g.requests++
	part.Requests++
	if o.failure == "" {
		g.successes++
	} else {
		g.errors[o.failure]++
		part.Errors++
	}
	if o.failure != "" && o.reply != nil && g.firstError == nil {
		g.firstError = new(*o.reply)
	}
	// Failures are not timed, because they may be fast only by skipping the work. Timeouts are timed, because the caller did wait.
	if o.failure != "" && o.failure != timeout {
		return
	}
	if part.latencies == nil {
		part.latencies = hdrhistogram.New(1, int64(longestLatency), 2)
	}
	latency := int64(min(waited, longestLatency))
	_ = g.latencies.RecordValue(latency)
	_ = part.latencies.RecordValue(latency)
}

type slice struct {
	record.Slice
	// latencies is released when the slice ends.
	latencies *hdrhistogram.Histogram
}

// sliceAt returns the slice that contains position, which is the time since the start of the load test.
func (g *group) sliceAt(position time.Duration) *slice {
	index := int(position / g.sliceLength)
	for len(g.slices) <= index {
		g.slices = append(g.slices, &slice{})
	}
	return g.slices[index]
}

// endTurn divides a turn's time among its slices. Time spent waiting for the final responses is added to the last slice.
func (g *group) endTurn(from, length, spent time.Duration) {
	end := from + min(length, spent)
	for position := from; position < end; {
		next := min(end, position.Truncate(g.sliceLength)+g.sliceLength)
		part := g.sliceAt(position)
		part.Seconds += (next - position).Seconds()
		if next == end {
			part.Seconds += max(0, spent-length).Seconds()
		}
		if part.latencies != nil {
			part.P50MS = new(percentile(part.latencies, 50))
			part.P99MS = new(percentile(part.latencies, 99))
		}
		if next%g.sliceLength == 0 {
			part.latencies = nil
		}
		position = next
	}
}

func (g *group) summarizeSlices() (slices []record.Slice) {
	for _, part := range g.slices {
		slices = append(slices, part.Slice)
	}
	return slices
}

func percentile(latencies *hdrhistogram.Histogram, percent float64) float64 {
	return milliseconds(time.Duration(latencies.ValueAtPercentile(percent)))
}

func (g *group) latency() *record.Latency {
	if g.latencies.TotalCount() == 0 {
		return nil
	}
	latency := &record.Latency{
		P50MS: percentile(g.latencies, 50),
		P90MS: percentile(g.latencies, 90),
		P99MS: percentile(g.latencies, 99),
		MaxMS: percentile(g.latencies, 100),
	}
	for _, bar := range g.latencies.Distribution() {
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

const longestLatency = 24 * time.Hour
