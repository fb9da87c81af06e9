package gate

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

// serverModel is a simulated server: its usual latency, and the shares of its calls that take 350 ms or fail.
type serverModel struct{ ms, slow, failing float64 }

// simulatedLoad is a load test with one request in flight, in slices of 200 ms.
type simulatedLoad struct {
	record.Load
	latencies []float64
}

func quantile(values []float64, q float64) float64 {
	return slices.Sorted(slices.Values(values))[int(math.Ceil(q*float64(len(values))))-1]
}

func (l *simulatedLoad) addSlice(random *rand.Rand, server serverModel, machine float64) {
	var part record.Slice
	var latencies []float64
	for part.Seconds < 0.2 {
		ms := server.ms * machine * math.Exp(0.15*random.NormFloat64())
		if random.Float64() < 0.003 { // the machine's own hiccups
			ms += 20 * random.ExpFloat64()
		}
		if random.Float64() < server.slow {
			ms = 350
		}
		part.Requests++
		part.Seconds += ms / 1000
		if random.Float64() < server.failing {
			part.Errors++
		} else {
			latencies = append(latencies, ms)
		}
	}
	if len(latencies) > 0 {
		part.P50MS, part.P99MS = new(quantile(latencies, 0.5)), new(quantile(latencies, 0.99))
	}
	l.latencies = append(l.latencies, latencies...)
	l.Slices = append(l.Slices, part)
	l.Requests += part.Requests
	l.Errors += part.Errors
	l.Seconds += part.Seconds
}

func (l *simulatedLoad) side() []*record.Target {
	l.Concurrency = 1
	l.PerSecond = float64(l.Requests-l.Errors) / l.Seconds
	l.Latency = &record.Latency{P50MS: quantile(l.latencies, 0.5), P99MS: quantile(l.latencies, 0.99)}
	return []*record.Target{{Name: "s", Load: &l.Load}}
}

// runLoadGate simulates a gate on two load tests, and returns the metrics that were found to have regressed.
func runLoadGate(random *rand.Rand, before, after serverModel, options Options) (regressed []string) {
	var base, head simulatedLoad
	drift := 0.0
	result := untilStopped("load", func(rounds int) Result {
		for len(base.Slices) < rounds {
			drift = 0.9*drift + 0.08*random.NormFloat64()
			base.addSlice(random, before, math.Exp(drift+0.08*random.NormFloat64()))
			head.addSlice(random, after, math.Exp(drift+0.08*random.NormFloat64()))
		}
		return Compare(base.side(), head.side(), options)
	})
	for _, change := range result.Comparisons[0].Changes {
		if change.Verdict == record.Regression && !change.Advisory {
			regressed = append(regressed, change.Metric)
		}
	}
	return regressed
}

var loadAndStartup = Options{Paired: true, Looks: map[string]int{"startup": len(Looks), "load": len(Looks)}}

func TestRatesOfTheLoadGate(t *testing.T) {
	testenv.Slow(t)
	const trials = 300
	steady, flaky := serverModel{ms: 10}, serverModel{ms: 10, slow: 0.01, failing: 0.05}
	for name, c := range map[string]struct {
		base, head  serverModel
		least, most float64
	}{
		"identical builds":            {steady, steady, 0, 0.012},
		"identical and flaky":         {flaky, flaky, 0, 0.012},
		"25% slower":                  {steady, serverModel{ms: 12.5}, 0.99, 1},
		"one call in 50 takes 350 ms": {steady, serverModel{ms: 10, slow: 0.02}, 0.95, 1},
		"one call in 50 fails":        {steady, serverModel{ms: 10, failing: 0.02}, 0.95, 1},
		"stalls and errors fixed":     {flaky, steady, 0, 0.012},
	} {
		random, failures := rand.New(rand.NewPCG(3, 4)), 0.0
		for range trials {
			if len(runLoadGate(random, c.base, c.head, loadAndStartup)) > 0 {
				failures++
			}
		}
		t.Logf("%s: the gate fails %.1f%%", name, 100*failures/trials)
		if failures/trials < c.least || failures/trials > c.most {
			t.Errorf("%s is outside %v to %v", name, c.least, c.most)
		}
	}
}

func TestEachKindOfLoadRegressionIsNamed(t *testing.T) {
	for _, c := range []struct {
		head    serverModel
		options Options
		want    []string
	}{
		{serverModel{ms: 15}, loadAndStartup, []string{record.MetricP50, record.MetricP99, record.MetricThroughput}},
		{serverModel{ms: 5, failing: 0.3}, loadAndStartup, []string{record.MetricThroughput, record.MetricErrorRate}},
		{serverModel{ms: 2}, loadAndStartup, nil},
		{serverModel{ms: 15, failing: 0.3}, Options{}, []string{record.MetricErrorRate}}, // against a saved run, only errors count
		{serverModel{ms: 15}, Options{GateUnpaired: true}, []string{record.MetricP50, record.MetricP99, record.MetricThroughput}},
	} {
		if got := runLoadGate(rand.New(rand.NewPCG(5, 6)), serverModel{ms: 5}, c.head, c.options); !slices.Equal(got, c.want) {
			t.Errorf("%+v gave %v, want %v", c.head, got, c.want)
		}
	}
}
