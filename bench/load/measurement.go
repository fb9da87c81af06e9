package load

import (
	"context"
	"fmt"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/script"
	"github.com/mcpfine/mcpfine/internal/finding"
	"github.com/mcpfine/mcpfine/internal/show"
)

// Measurement is the load test.
var Measurement = bench.Measurement{
	Name:          bench.MeasureLoad,
	Title:         "Load",
	ByDuration:    true,
	Tasks:         []bench.Task{{Stage: bench.Use, Doing: "running the load test", Run: measure}},
	Settings:      settings,
	CheckOptions:  func(o bench.Options) error { return validate(o.Load) },
	CheckRequest:  func(r *bench.Request) error { return validate(r.Load) },
	CheckEarly:    bench.RejectRemote,
	OncePerServer: true,
	Metrics:       metrics,
	Families:      families,
	Findings:      findings,
	Flaw:          flaw,
}

func settings(o *bench.Options) []bench.Setting {
	needsLoad := bench.Measuring("no load test is run", bench.MeasureLoad)
	return []bench.Setting{
		{Flag: "duration", Into: &o.Load.Duration, Default: DefaultDuration, Unused: needsLoad, Usage: "how long to test each target"},
		{Flag: "concurrency", Into: &o.Load.Concurrency, Default: 1, Unused: needsLoad, Usage: "maximum number of requests in flight"},
		{Flag: "rate", Into: &o.Load.Rate, Default: "as fast as the server responds", Unused: needsLoad, Usage: "requests per second"},
		{Flag: "session", Into: &o.Load.Session, Unused: bench.AllOf(needsLoad, bench.SomeCalls),
			Usage: "have each client make the calls in order"},
		{Flag: "allow-remote", Into: &o.AllowRemote, Unused: bench.AllOf(needsLoad, bench.AURL),
			Usage: "allow testing a server that is not on localhost"},
	}
}

// validate checks that the load settings are within their limits.
func validate(l bench.Load) error {
	const slowestRate = 0.001
	validRate := l.Rate == 0 || l.Rate >= slowestRate && l.Rate <= MaxRate
	if l.Duration < 0 || l.Concurrency < 0 || l.Concurrency > MaxConcurrency || !validRate {
		return fmt.Errorf("duration must be positive, concurrency must be from 1 to %d, and rate must be from %g to %d",
			MaxConcurrency, slowestRate, MaxRate)
	}
	return script.Validate(l.Calls)
}

func measure(ctx context.Context, s *bench.Step) {
	var jobs []job
	for _, each := range s.Jobs {
		jobs = append(jobs, newJob(each, s.AllowRemote))
	}
	if s.Imposed == nil {
		run(ctx, jobs, s.CountTokens(), s.Report)
		return
	}
	// No warm-up rounds are needed: both sides warm up equally, and the first request is timed separately.
	runPaired(ctx, jobs, s.CountTokens(), s.Rounds(*s.Imposed, 0))
}

func stalled(t *record.Target) bool {
	return t.Load != nil && t.Load.Stall != nil && t.Load.Stall.TimedOut
}

func flaw(t *record.Target) string {
	if t.Side == record.Base && stalled(t) {
		return "stopped responding under load"
	}
	return ""
}

// findings fails a load test in which so much went wrong that the latencies would be misleading. If the user set an error rate
// budget, that budget decides how many errors are acceptable.
func findings(target *record.Target) []finding.Finding {
	load := target.Load
	if load == nil || target.Error != nil || target.Side == record.Base {
		return nil
	}
	var headline, detail string
	_, hasErrorBudget := target.Budgets[record.MetricErrorRate]
	switch {
	case load.ParallelFailure != "":
		headline = "the server fails when calls are made in parallel"
		detail = "calls work one at a time, but parallel calls fail: " + load.ParallelFailure
	case stalled(target):
		headline = "the server stopped responding under load"
		detail = "the server stalled and sent no response for " + show.MS(load.Stall.MS)
	case len(load.NeverAnswered) > 0 && !hasErrorBudget:
		headline = show.Plural(len(load.NeverAnswered), "tool") + " failed on every call"
		detail = "every call to " + load.NeverAnswered[0] + " failed" + target.ErrorOf(load.NeverAnswered[0])
	case load.Errors > load.Requests/2 && !hasErrorBudget:
		headline = show.Percent(float64(load.Errors)/float64(load.Requests)) + " of requests failed under load"
		detail = fmt.Sprintf("most requests failed (%s of %s)", show.Count(load.Errors), show.Count(load.Requests))
	default:
		return nil
	}
	f := finding.About(target, "load", record.Fail, detail)
	f.Headline = headline
	return []finding.Finding{f}
}
