// Package engine runs the measurements in a plan, and stores their results in a record.
package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/measurements"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/toollist"
	"github.com/mcpfine/mcpfine/bench/why"
	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/quiet"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/connection"
	"github.com/mcpfine/mcpfine/launcher/install"
	"github.com/mcpfine/mcpfine/launcher/sandbox"
	"github.com/mcpfine/mcpfine/run/plan"
	"github.com/mcpfine/mcpfine/tokens"
)

// Engine is a run in progress.
type Engine struct {
	// Record holds what has been measured so far.
	Record *record.Run

	plan      *plan.Plan
	installer *install.Installer
	// sandbox is set by --sandbox or --no-network.
	sandbox *sandbox.Sandbox
	counter *tokens.Counter
	jobs    []*bench.Job
	names   map[string]int
	ids     record.IDs
	// arguments has each job's Target.Arguments, as separate words and before masking.
	arguments [][]string
	// builds has the command that builds each job's server, if that is known.
	builds map[*bench.Job]string
	// isPreview is true if nothing will be started.
	isPreview bool
}

// Run calls Start, Measure and Finish. If the context is canceled, it returns what was measured until then.
func Run(ctx context.Context, p *plan.Plan) (*record.Run, error) {
	e, err := Start(ctx, p)
	if err != nil {
		return nil, err
	}
	e.Measure(ctx, nil)
	return e.Finish(ctx), nil
}

// Start installs what the plan needs, and adds each target to the record.
func Start(ctx context.Context, p *plan.Plan) (*Engine, error) {
	e, err := newEngine(p)
	if err != nil {
		return nil, err
	}
	e.sandbox, err = p.ServerSandbox(ctx)
	if err != nil && ctx.Err() == nil {
		return nil, err
	}
	e.installer.Sandbox = e.sandbox
	go quiet.Shared(ctx, func() { // while the first server starts
		processorName()
		proc.Preload()
	})
	e.addJobs(ctx)
	return e, nil
}

// Measure runs one task at a time, so that nothing disturbs a timing. rules overrides --runs for the measurements that it names.
func (e *Engine) Measure(ctx context.Context, rules map[string]*bench.StoppingRule) {
	for stage := range bench.Conclude {
		e.runStage(ctx, stage, rules)
	}
	for _, job := range e.jobs {
		job.Lists.Conclude(ctx, job.Result)
	}
	e.runStage(ctx, bench.Conclude, rules)
}

func (e *Engine) runStage(ctx context.Context, stage bench.Stage, rules map[string]*bench.StoppingRule) {
	for _, m := range measurements.All {
		for _, task := range m.Tasks {
			if task.Stage != stage || ctx.Err() != nil && stage != bench.Conclude {
				continue
			}
			step := e.step(task.Doing, e.wanting(bench.FirstGiven(task.For, m.Names()), stage))
			step.Imposed = rules[m.Name]
			if len(step.Jobs) > 0 {
				task.Run(ctx, step)
			}
		}
	}
}

func (e *Engine) step(doing string, jobs []*bench.Job) *bench.Step {
	return &bench.Step{Options: e.plan.Options, Jobs: jobs, Run: e.Record, Installer: e.installer, Counter: e.counter, Doing: doing}
}

// Explain profiles each pair of targets, given by id, to find what makes the second start more slowly than the first.
func (e *Engine) Explain(ctx context.Context, pairs [][2]string) {
	const rounds = 11
	jobs := map[string]*bench.Job{}
	for _, job := range e.jobs {
		jobs[job.Result.ID] = job
	}
	step := e.step("looking for the cause", nil)
	for _, ids := range pairs {
		if ctx.Err() == nil {
			why.Blame(ctx, jobs[ids[0]], jobs[ids[1]], step.Rounds(bench.StoppingRule{Most: rounds}, 0))
		}
	}
}

// CountSaved recounts the tokens of a saved run's targets with the plan's tool filter and models, so that both sides are comparable.
func (e *Engine) CountSaved(ctx context.Context, saved []*record.Target) error {
	models := slices.Concat(e.plan.Models, toollist.BudgetedModels(e.plan.Budgets), e.plan.Outline().Models)
	request := bench.Request{Models: slices.Compact(slices.Sorted(slices.Values(models)))}
	step := e.step("", nil)
	for _, result := range saved {
		step.Jobs = append(step.Jobs, &bench.Job{Target: &launcher.Target{}, Result: result, Request: request})
	}
	err := toollist.Recount(ctx, step)
	connection.NewMasker(nil).Scrub(&saved)
	return err
}

// Preview returns an empty record with the ids and names of the plan's targets. It installs and starts nothing.
func Preview(p *plan.Plan) *record.Run {
	e := &Engine{plan: p, Record: &record.Run{}, names: map[string]int{}, ids: record.IDs{}, builds: map[*bench.Job]string{},
		isPreview: true}
	for _, entry := range p.Entries {
		var targets []*launcher.Target
		if installable, _ := entry.Installable(); installable != nil { // the plan has been checked
			for _, name := range launchersOf(entry, installable) {
				targets = append(targets, &launcher.Target{Launcher: name})
			}
		}
		e.addEntry(context.Background(), entry, targets)
	}
	return e.Record
}

func newEngine(p *plan.Plan) (e *Engine, err error) {
	e = &Engine{plan: p, Record: newRun(p.Args), names: map[string]int{}, ids: record.IDs{}, builds: map[*bench.Job]string{}}
	e.Record.Seed, e.Record.Shard, e.Record.Config = *p.Seed, p.Shard, p.Config
	e.Record.NoNetwork, e.Record.View = p.NoNetwork || p.Sandbox, cmp.Or(p.View, e.Record.View)
	e.installer = install.New()
	e.installer.Announce = func(step string) { p.Progress(step, 0, 0) }
	e.installer.Progress = p.Progress
	e.counter, err = p.NewCounter()
	return e, err
}

func (e *Engine) wanting(names []string, stage bench.Stage) (jobs []*bench.Job) {
	for _, job := range e.jobs {
		isDue := job.Result.Measurable() || stage == bench.Conclude || stage == bench.Install && e.plan.InstallOnly
		if isDue && job.Wants(names...) {
			jobs = append(jobs, job)
		}
	}
	return jobs
}
