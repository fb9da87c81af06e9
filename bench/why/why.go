// Package why breaks a server's startup time down into parts, and tries optimizations that could shorten it.
//
// A Profiler runs as its job's companion in the rounds that time startup. The total comes from the unprofiled launches, and each
// part's share comes from the profiled launches.
package why

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/why/internal/remedy"
	"github.com/mcpfine/mcpfine/bench/why/internal/trace"
	"github.com/mcpfine/mcpfine/bench/why/internal/workcopy"
	"github.com/mcpfine/mcpfine/internal/quiet"
	"github.com/mcpfine/mcpfine/internal/stat"
	"github.com/mcpfine/mcpfine/internal/warning"
	"github.com/mcpfine/mcpfine/launcher/connection"
	"github.com/mcpfine/mcpfine/launcher/sandbox"
)

// Profiler launches one job's server with a profiler attached.
type Profiler struct {
	job       *bench.Job
	traced    *trace.Server
	connector *connection.Connector

	// launches holds the profiled launches by round. There is one launch every stride rounds.
	launches      map[int]*trace.Launch
	round, stride int
	lastFailure   error
	// buckets holds the time of a typical launch, scaled to sum to the unprofiled startup time.
	buckets map[trace.Bucket]float64
}

// enoughLaunches is about how many profiled launches it takes to get stable shares.
const enoughLaunches = 15

// NewProfiler inspects the server in an untimed launch, and returns a profiler that spreads its launches over the given number of
// rounds. If the launch fails, NewProfiler records the error and returns nil.
func NewProfiler(ctx context.Context, job *bench.Job, rounds int) *Profiler {
	p := &Profiler{
		job: job, connector: connection.NewConnector(job.Target), launches: map[int]*trace.Launch{}, stride: max(1, rounds/enoughLaunches),
	}
	var err error
	quiet.Shared(ctx, func() {
		p.traced, err = trace.Inspect(ctx, job.Target)
		if err == nil && len(p.traced.Uncompiled) > 0 { // This may have been the first launch, in which Python caches its bytecode.
			p.traced, err = trace.Inspect(ctx, job.Target)
		}
	})
	if p.traced == nil {
		p.connector.Record(ctx, job.Result, "profile", err)
		return nil
	}
	return p
}

// Sample makes a profiled launch if one is due in this round.
func (p *Profiler) Sample(ctx context.Context, keep bool) {
	if !keep {
		return
	}
	defer func() { p.round++ }()
	result := p.job.Result
	if p.round%p.stride != 0 || len(p.launches) >= 2*enoughLaunches || !result.Measurable() || result.Protocol == nil {
		return
	}
	if p.job.Target.URL != "" { // A running server cannot be profiled. Its breakdown comes from the connection's phases.
		return
	}
	launch, err := p.traced.Profile(ctx, p.connector, result.Protocol.Era)
	if err != nil {
		p.lastFailure = err
		return
	}
	p.launches[p.round] = launch
}

// Summarize does nothing. The parts are scaled to the startup time, which is not known until Split.
func (p *Profiler) Summarize() {}

// Split writes the startup breakdown to the record. It must be called after the job's startup time has been recorded.
func (p *Profiler) Split(ctx context.Context) {
	result := p.job.Result
	if result.Startup == nil {
		return
	}
	why := &record.Why{Runtime: p.traced.Runtime, Coarse: p.traced.Coarse}
	why.CanEnableCompileCache = p.traced.Runtime == trace.Node && remedy.CheckCompileCache(p.traced) == nil
	switch {
	case p.job.Target.URL != "":
		p.buckets = trace.OfConnection(result.Phases.FirstReply.MedianMS, result.Startup.MedianMS)
	case len(p.launches) == 0:
		p.connector.Record(ctx, result, "profile", p.lastFailure)
		return
	default:
		p.buckets = fit(typical(slices.Collect(maps.Values(p.launches))), result.Startup.MedianMS)
	}
	if p.traced.Runtime != "" {
		why.Profiled = p.timing(func(l *trace.Launch) float64 { return l.TotalMS })
		why.Overhead = why.Profiled.Less(result.Startup)
	}
	why.Parts, why.Flame = parts(p.traced, p.buckets), flame(p.traced, p.buckets)
	why.Packages, why.Files = loadedPackages(p.traced)
	result.Why = why
	warnAboutBytecode(p.traced, result)
}

func (p *Profiler) timing(ms func(*trace.Launch) float64) *record.Timing {
	var series stat.Series
	for round, launch := range p.launches {
		series.Set(round, ms(launch))
	}
	return record.TimingOf(series)
}

// TryRemedies tries each optimization that applies, and records the results with the best first. It must be called after Split.
func (p *Profiler) TryRemedies(ctx context.Context, s *bench.Step) {
	result := p.job.Result
	if result.Why == nil || p.traced.Direct == nil {
		return
	}
	var box *sandbox.Sandbox
	var noSandbox error
	if p.traced.Runtime == trace.Node || p.traced.Runtime == trace.Python || len(p.job.Calls) > 0 {
		box, noSandbox = sandboxForTrials(ctx, s, p.job)
	}
	if noSandbox != nil && ctx.Err() == nil {
		result.Warn(warning.NoSandbox, "no code changes were tried: "+noSandbox.Error())
	}
	project, err := workcopy.Open(ctx, p.traced, s.Build, s.Env, box)
	if err == nil {
		defer project.Remove()
		subject := remedy.Subject{
			Project: project, Target: p.job.Target, Protocol: result.Protocol, StartMS: result.Startup.MedianMS,
			Costs: map[string]float64{}, Calls: callsToVerify(p.job, box), Chosen: chosenRemedies(s.Options), NoSandbox: noSandbox,
		}
		for bucket, ms := range p.buckets {
			subject.Costs[bucket.File] += ms
		}
		result.Patch, err = remedy.Try(ctx, subject, remedy.Benchmark{Runs: s.Runs, Seed: *s.Seed, Progress: s.Progress}, result.Why)
	}
	if err != nil && ctx.Err() == nil {
		result.Warn(warning.RemediesNotTried, "no optimizations were tried: "+err.Error())
	}
	if noSandbox != nil {
		result.Patch = &record.Patch{None: "no code changes were tried, because no sandbox is available on this machine (see the warning)"}
	}
	saving := func(r record.Remedy) float64 {
		if r.SavesMS == nil {
			return math.Inf(-1)
		}
		return *r.SavesMS
	}
	slices.SortStableFunc(result.Why.Remedies, func(a, b record.Remedy) int {
		if isVerified := a.Outcome == record.RemedySaves; isVerified != (b.Outcome == record.RemedySaves) {
			if isVerified {
				return -1
			}
			return 1
		}
		return cmp.Compare(saving(b), saving(a))
	})
}
