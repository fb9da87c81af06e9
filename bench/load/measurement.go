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

// Measurement is a load.
var Measurement = bench.Measurement{
	Name:          bench.MeasureLoad,
	Title:         "Load",
	ByDuration:    true,
	Tasks:         []bench.Task{{Stage: bench.Use, Doing: "loading", Run: measure}},
	Settings:      settings,
	CheckOptions:  func(o bench.Options) error { return validate(o.Load) },
	CheckRequest:  func(r *bench.Request) error { return validate(r.Load) },
	CheckEarly:    bench.RefuseRemote,
	OncePerServer: true,
	Metrics:       metrics,
	Families:      families,
	Findings:      findings,
	Flaw:          flaw,
}

func settings(o *bench.Options) []bench.Setting {
	aLoad := bench.Measuring("no load is measured", bench.MeasureLoad)
	return []bench.Setting{
		{Flag: "duration", Into: &o.Load.Duration, Default: DefaultDuration, Idle: aLoad, Usage: "how long to load each target"},
		{Flag: "concurrency", Into: &o.Load.Concurrency, Default: 1, Idle: aLoad, Usage: "most requests in flight"},
		{Flag: "rate", Into: &o.Load.Rate, Default: "as fast as they are answered", Idle: aLoad, Usage: "requests a second"},
		{Flag: "session", Into: &o.Load.Session, Idle: bench.AllOf(aLoad, bench.SomeCalls),
			Usage: "have each client play the calls in order"},
		{Flag: "allow-remote", Into: &o.AllowRemote, Idle: bench.AllOf(aLoad, bench.AURL), Usage: "load a server beyond loopback"},
	}
}

// validate holds the settings to the limits of a load.
func validate(l bench.Load) error {
	const slowestRate = 0.001
	validRate := l.Rate == 0 || l.Rate >= slowestRate && l.Rate <= MaxRate
	if l.Duration < 0 || l.Concurrency < 0 || l.Concurrency > MaxConcurrency || !validRate {
		return fmt.Errorf("duration must be positive, concurrency from 1 to %d, and rate from %g to %d",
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
	runPaired(ctx, jobs, s.CountTokens(), s.Rounds(*s.Imposed, 0)) // both sides warm up alike, and the first request is timed apart
}

func stalled(t *record.Target) bool {
	return t.Load != nil && t.Load.Stall != nil && t.Load.Stall.TimedOut
}

func flaw(t *record.Target) string {
	if t.Side == record.Base && stalled(t) {
		return "stopped answering under the load"
	}
	return ""
}

// findings fail a load whose figures describe only the little that worked. A budget for errors speaks for itself.
func findings(target *record.Target) []finding.Finding {
	load := target.Load
	if load == nil || target.Error != nil || target.Side == record.Base {
		return nil
	}
	var detail string
	_, hasErrorBudget := target.Budgets[record.MetricErrorRate]
	switch {
	case load.ParallelFailure != "":
		detail = "calls work one at a time, but parallel calls fail: " + load.ParallelFailure
	case stalled(target):
		detail = "the server stalled, and answered nothing for " + show.MS(load.Stall.MS)
	case len(load.NeverAnswered) > 0 && !hasErrorBudget:
		detail = "every call of " + load.NeverAnswered[0] + " failed" + target.ErrorOf(load.NeverAnswered[0])
	case load.Errors > load.Requests/2 && !hasErrorBudget:
		detail = fmt.Sprintf("most requests failed, %s of %s", show.Count(load.Errors), show.Count(load.Requests))
	default:
		return nil
	}
	f := finding.About(target, "load", record.Fail, detail)
	f.Headline = "a server did not stand the load"
	return []finding.Finding{f}
}
