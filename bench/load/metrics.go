package load

import (
	"math"
	"slices"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/metric"
	"github.com/mcpfine/mcpfine/internal/stat"
)

var metrics = []metric.Metric{
	{
		Name:            record.MetricP50,
		Label:           "p50 latency",
		Unit:            metric.Milliseconds,
		Measurement:     bench.MeasureLoad,
		Value:           ofLatency(func(l *record.Latency) float64 { return l.P50MS }),
		Samples:         ofSlices(func(s record.Slice) *float64 { return s.P50MS }),
		Limit:           metric.Slowdown,
		DefaultLimit:    10,
		Floor:           metric.Fixed(metric.LatencyFloorMS),
		WhyIncomparable: whyNotComparable,
	},
	{
		Name:            record.MetricP99,
		Label:           "p99 latency",
		Unit:            metric.Milliseconds,
		Measurement:     bench.MeasureLoad,
		Value:           ofLatency(func(l *record.Latency) float64 { return l.P99MS }),
		Samples:         ofSlices(func(s record.Slice) *float64 { return s.P99MS }),
		InBursts:        true,
		Limit:           metric.Slowdown,
		DefaultLimit:    25,
		Floor:           metric.Fixed(4 * metric.LatencyFloorMS),
		Budget:          "p99",
		BudgetHelp:      "p99 latency, such as 20ms",
		Worst:           longStall,
		WorstLabel:      "for requests that would arrive while the server is stalled",
		Partial:         leftRequestsOut,
		WhyIncomparable: whyNotComparable,
	},
	{
		Name:            record.MetricThroughput,
		Label:           "throughput",
		Unit:            metric.PerSecond,
		Measurement:     bench.MeasureLoad,
		Value:           throughput,
		Samples:         ofSlices(sliceThroughput),
		HigherIsBetter:  true,
		Limit:           metric.Slowdown,
		DefaultLimit:    10,
		Floor:           throughputFloor,
		Compared:        neitherHasARate,
		WhyIncomparable: whyNotComparable,
	},
	{
		Name:            record.MetricErrorRate,
		Label:           "error rate",
		Unit:            metric.Percent,
		Measurement:     bench.MeasureLoad,
		Value:           errorPercent,
		Samples:         ofSlices(sliceErrorPercent),
		InBursts:        true,
		Portable:        true,
		Limit:           metric.ErrorGrowth,
		DefaultLimit:    10,
		Floor:           metric.Fixed(0.1),
		Budget:          "error_rate",
		BudgetHelp:      "the error rate, such as 0.1%",
		WhyIncomparable: whyNotComparable,
		Partial:         hadUnsentRequests,
	},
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

// longStall returns the p99 that a steady stream of requests would have seen during a stall. Without --rate, mcpfine sends nothing
// while it waits, so the measured p99 hides the stall. The slowest 1% of a steady stream would arrive at the start of the stall and
// wait for the rest of it.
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

// throughputFloor returns the throughput that would be lost if each request slowed down by the smallest latency change that counts.
func throughputFloor(base *record.Target) float64 {
	inFlight, perSecond := float64(base.Load.Concurrency), base.Load.PerSecond
	if perSecond == 0 {
		return 0
	}
	return perSecond - inFlight/(inFlight/perSecond+metric.LatencyFloorMS/1000)
}

// neitherHasARate reports whether both sides ran without --rate. At a fixed rate, throughput is just that rate.
func neitherHasARate(base, head *record.Target) bool {
	hasRate := func(t *record.Target) bool { return t.Load != nil && t.Load.Rate != 0 }
	return !hasRate(base) && !hasRate(head)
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

// whyNotComparable returns the reason why two load tests cannot be compared, or "" if they can.
func whyNotComparable(base, head *record.Target) string {
	before, after := base.Load, head.Load
	switch {
	case before.Concurrency != after.Concurrency || before.Rate != after.Rate:
		return "base and head were tested with a different concurrency or rate; use the same settings for both"
	case !slices.Equal(before.Asked, after.Asked):
		return "base and head were tested with different calls; use the same calls for both"
	case len(before.NeverAnswered) > 0:
		return before.NeverAnswered[0] + " failed on every call in base, so it was not measured; fix the call"
	}
	return ""
}
