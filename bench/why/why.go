// Package why splits a server's start-up into parts, and tries remedies for it.
//
// A Profiler plays in the rounds of start-up, as its job's companion. The total comes from the launches
// without instruments, and the shares from the profiler's.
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
	"github.com/mcpfine/mcpfine/bench/why/internal/workshop"
	"github.com/mcpfine/mcpfine/internal/quiet"
	"github.com/mcpfine/mcpfine/internal/stat"
	"github.com/mcpfine/mcpfine/internal/warning"
	"github.com/mcpfine/mcpfine/launcher/connection"
	"github.com/mcpfine/mcpfine/launcher/sandbox"
)

// Profiler launches one job with its runtime's instruments.
type Profiler struct {
	job       *bench.Job
	survey    *trace.Survey
	connector *connection.Connector

	// launches are by round. One is made in every stride of rounds.
	launches      map[int]*trace.Launch
	round, stride int
	lastFailure   error
	// uses are the launches' time, fitted to the start-up.
	uses map[trace.Use]float64
}

// About this many profiled launches give steady shares.
const enoughLaunches = 15

// NewProfiler starts the server, untimed, to see what it is. If that fails it notes the error and returns nil.
// The profiler spreads its launches over the given number of rounds.
func NewProfiler(ctx context.Context, job *bench.Job, rounds int) *Profiler {
	p := &Profiler{
		job: job, connector: connection.NewConnector(job.Target), launches: map[int]*trace.Launch{}, stride: max(1, rounds/enoughLaunches),
	}
	var err error
	quiet.Beside(ctx, func() {
		p.survey, err = trace.NewSurvey(ctx, job.Target)
		if err == nil && len(p.survey.Uncompiled) > 0 { // this may be Python's first start, which keeps the bytecode for the next
			p.survey, err = trace.NewSurvey(ctx, job.Target)
		}
	})
	if p.survey == nil {
		p.connector.Record(ctx, job.Result, "profile", err)
		return nil
	}
	return p
}

// Turn makes a profiled launch, if this round is to have one.
func (p *Profiler) Turn(ctx context.Context, keep bool) {
	if !keep {
		return
	}
	defer func() { p.round++ }()
	result := p.job.Result
	if p.round%p.stride != 0 || len(p.launches) >= 2*enoughLaunches || !result.Measurable() || result.Protocol == nil {
		return
	}
	if p.job.Target.URL != "" { // its phases say all that there is to say
		return
	}
	launch, err := p.survey.Profile(ctx, p.connector, result.Protocol.Era)
	if err != nil {
		p.lastFailure = err
		return
	}
	p.launches[p.round] = launch
}

// Summarize does nothing, since the parts must wait for the start-up that they sum to.
func (p *Profiler) Summarize() {}

// Split puts the parts into the record, once the job's start-up is there.
func (p *Profiler) Split(ctx context.Context) {
	result := p.job.Result
	if result.Startup == nil {
		return
	}
	why := &record.Why{Runtime: p.survey.Runtime, Coarse: p.survey.Coarse}
	switch {
	case p.job.Target.URL != "":
		p.uses = trace.OfConnection(result.Phases.FirstReply.MedianMS, result.Startup.MedianMS)
	case len(p.launches) == 0:
		p.connector.Record(ctx, result, "profile", p.lastFailure)
		return
	default:
		p.uses = fit(typical(slices.Collect(maps.Values(p.launches))), result.Startup.MedianMS)
	}
	if p.survey.Runtime != "" {
		why.Profiled = p.timing(func(l *trace.Launch) float64 { return l.TotalMS })
		why.Overhead = why.Profiled.Less(result.Startup)
	}
	why.Parts, why.Flame = parts(p.survey, p.uses), flame(p.survey, p.uses)
	why.Packages, why.Files = loadedPackages(p.survey)
	result.Why = why
	warnOfBytecode(p.survey, result)
}

func (p *Profiler) timing(ms func(*trace.Launch) float64) *record.Timing {
	var series stat.Series
	for round, launch := range p.launches {
		series.Set(round, ms(launch))
	}
	return record.TimingOf(series)
}

// TryRemedies follows Split. It adds to the record each remedy that applies, the best first.
func (p *Profiler) TryRemedies(ctx context.Context, s *bench.Step) {
	result := p.job.Result
	if result.Why == nil || p.survey.Direct == nil {
		return
	}
	var box *sandbox.Sandbox
	var noSandbox error
	if p.survey.Runtime == trace.Node || p.survey.Runtime == trace.Python || len(p.job.Calls) > 0 {
		box, noSandbox = sandboxForTrials(ctx, s, p.job)
	}
	if noSandbox != nil && ctx.Err() == nil {
		result.Warn(warning.NoSandbox, "no edit was tried: "+noSandbox.Error())
	}
	project, err := workshop.Open(p.survey, s.Build, s.Env, box)
	if err == nil {
		defer project.Remove()
		subject := remedy.Subject{
			Project: project, Target: p.job.Target, Protocol: result.Protocol, StartMS: result.Startup.MedianMS,
			Costs: map[string]float64{}, Calls: p.job.Calls, NoSandbox: noSandbox,
		}
		for use, ms := range p.uses {
			subject.Costs[use.File] += ms
		}
		result.Patch, err = remedy.Try(ctx, subject, remedy.Race{Runs: s.Runs, Seed: *s.Seed, Progress: s.Progress}, result.Why)
	}
	if err != nil && ctx.Err() == nil {
		result.Warn(warning.RemediesNotTried, "no remedy was tried: "+err.Error())
	}
	if noSandbox != nil {
		result.Patch = &record.Patch{None: "no edit was tried, because this machine has no sandbox; see the warning"}
	}
	saving := func(r record.Remedy) float64 { return *cmp.Or(r.SavesMS, new(math.Inf(-1))) }
	slices.SortStableFunc(result.Why.Remedies, func(a, b record.Remedy) int {
		if isProven := a.Outcome == record.RemedySaves; isProven != (b.Outcome == record.RemedySaves) {
			if isProven {
				return -1
			}
			return 1
		}
		return cmp.Compare(saving(b), saving(a))
	})
}
