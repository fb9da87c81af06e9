package metric

import (
	"cmp"
	"math"
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/stat"
)

func fixed(floor float64) func(*record.Target) float64 {
	return func(*record.Target) float64 { return floor }
}

func never(_, _ *record.Target) bool { return false }

func hadFailedLaunches(t *record.Target) bool { return t.Startup != nil && t.Startup.Failed > 0 }

func ofTools(value func(*record.Tools) int) func(*record.Target) *float64 {
	return func(t *record.Target) *float64 {
		if t.Tools == nil {
			return nil
		}
		return new(float64(value(t.Tools)))
	}
}

func ofVariation(value func(*record.Variation) int) func(*record.Target) float64 {
	return func(t *record.Target) float64 {
		if t.Tools.Varies == nil {
			return 0
		}
		return float64(value(t.Tools.Varies))
	}
}

func lacksPages(t *record.Target) bool { return t.Tools.Incomplete }

func withInstructions(t *record.Target) *float64 {
	if t.Tools == nil || t.Instructions == nil {
		return nil
	}
	return new(float64(t.Tools.Tokens + t.Instructions.Tokens))
}

func instructionsDiffer(base, head *record.Target) bool {
	return base.Instructions != nil && head.Instructions != nil && base.Instructions.Tokens != head.Instructions.Tokens
}

func heaviestTool(tools *record.Tools) (tokens int) {
	for _, item := range tools.Items {
		tokens = max(tokens, item.Tokens)
	}
	return tokens
}

func toolsOver(t *record.Target, limit float64) []string {
	heaviest := map[string]int{}
	for _, item := range t.Tools.Items {
		heaviest[item.Name] = max(heaviest[item.Name], item.Tokens)
	}
	return namesOver(heaviest, limit)
}

// namesOver leads with the heaviest, whose count is the one that is quoted.
func namesOver(counts map[string]int, limit float64) []string {
	return slices.DeleteFunc(stat.LargestFirst(counts), func(name string) bool { return float64(counts[name]) <= limit })
}

func installBytes(t *record.Target) *float64 {
	if t.Footprint == nil {
		return nil
	}
	return new(float64(t.Footprint.Bytes))
}

func packages(t *record.Target) *float64 {
	if t.Footprint == nil || t.Footprint.Packages == nil {
		return nil
	}
	return new(float64(*t.Footprint.Packages))
}

func ofLatency(value func(*record.Latency) float64) func(*record.Target) *float64 {
	return func(t *record.Target) *float64 {
		if t.Load == nil || t.Load.Latency == nil {
			return nil
		}
		return new(value(t.Load.Latency))
	}
}

func ofSlices(value func(record.Slice) *float64) func(*record.Target) stat.Series {
	return func(t *record.Target) (samples stat.Series) {
		if t.Load == nil {
			return nil
		}
		for _, slice := range t.Load.Slices {
			sample := math.NaN()
			if measured := value(slice); measured != nil {
				sample = *measured
			}
			samples = append(samples, sample)
		}
		return samples
	}
}

func hadUnsentRequests(t *record.Target) bool { return t.Load.Unsent > 0 }

func leftRequestsOut(t *record.Target) bool {
	return hadUnsentRequests(t) || len(t.Load.NeverAnswered) > 0
}

// longStall is the p99 that a steady stream of callers would have seen in a closed loop's stall: those who
// came in its first hundredth of the load would have waited for the rest of it.
func longStall(t *record.Target) float64 {
	if t.Load.Stall == nil || t.Load.Rate > 0 {
		return 0
	}
	return t.Load.Stall.MS - t.Load.Seconds*1000/100
}

func throughput(t *record.Target) *float64 {
	if t.Load == nil {
		return nil
	}
	return &t.Load.PerSecond
}

func sliceThroughput(s record.Slice) *float64 { return ratio(float64(s.Requests-s.Errors), s.Seconds) }

// throughputFloor is the throughput that would be lost if each request took the least latency longer that counts.
func throughputFloor(base *record.Target) float64 {
	inFlight, perSecond := float64(base.Load.Concurrency), base.Load.PerSecond
	if perSecond == 0 {
		return 0
	}
	return perSecond - inFlight/(inFlight/perSecond+latencyFloorMS/1000)
}

// At a fixed rate the throughput is the rate.
func neitherHasARate(base, head *record.Target) bool {
	return cmp.Or(base.Load, &record.Load{}).Rate == 0 && cmp.Or(head.Load, &record.Load{}).Rate == 0
}

func errorPercent(t *record.Target) *float64 {
	if t.Load == nil {
		return nil
	}
	return ratio(100*float64(t.Load.Errors), float64(t.Load.Requests))
}

func sliceErrorPercent(s record.Slice) *float64 {
	return ratio(100*float64(s.Errors), float64(s.Requests))
}

func ratio(part, whole float64) *float64 {
	if whole == 0 {
		return nil
	}
	return new(part / whole)
}

func medianOf(series func(*record.Target) stat.Series) func(*record.Target) *float64 {
	return func(t *record.Target) *float64 {
		samples := series(t).Samples()
		if len(samples) == 0 {
			return nil
		}
		return new(stat.Median(samples))
	}
}

func startupSamples(t *record.Target) stat.Series { return t.Startup.Series() }

func coldSamples(t *record.Target) stat.Series { return t.Cold.Series() }

func memorySamples(t *record.Target) stat.Series { return t.Memory.Series() }
