// Package engine carries a plan out, and fills a record.
package engine

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/disclosure"
	"github.com/mcpfine/mcpfine/internal/quiet"
	"github.com/mcpfine/mcpfine/internal/refusal"
	"github.com/mcpfine/mcpfine/internal/secret"
	"github.com/mcpfine/mcpfine/launcher/hosts"
	"github.com/mcpfine/mcpfine/launcher/install"
	"github.com/mcpfine/mcpfine/launcher/session"
	"github.com/mcpfine/mcpfine/run/plan"
	"github.com/mcpfine/mcpfine/tokens"
)

type engine struct {
	*plan.Plan
	installer *install.Installer
	counter   *tokens.Counter
	census    *bench.Census
	run       *record.Run
	rows      []*row
	names     map[string]int
	ids       record.IDs
}

// NewPlan is plan.New for the measurements that the engine has.
func NewPlan(options plan.Options, sources ...plan.Source) (*plan.Plan, error) {
	var known plan.Measurements
	for _, m := range measurements {
		known = append(known, m.Measurement)
	}
	return plan.New(known, options, sources...)
}

// Run does one kind of work at a time, so that nothing disturbs a timing. If the context ends it returns
// what was measured by then. The record holds no secret, and has no verdict yet.
func Run(ctx context.Context, p *plan.Plan) (*record.Run, error) {
	e, err := newEngine(p)
	if err != nil {
		return nil, err
	}
	if p.NoNetwork {
		if err := proc.CheckNoNetwork(ctx); err != nil {
			return nil, fmt.Errorf("--no-network: %w; use a container or a virtual machine that has none", err)
		}
	}
	go quiet.Beside(ctx, func() { processorName() })
	e.addRows(ctx)
	for _, m := range measurements {
		if rows := e.wanting(m); len(rows) > 0 && ctx.Err() == nil {
			m.measure(ctx, &step{engine: e, measurement: m, rows: rows})
		}
	}
	e.census.Conclude(ctx)
	e.countModels(ctx)
	e.blame(ctx)
	e.run.Pair(p.Reference)
	e.finish(ctx)
	return e.run, nil
}

// Preview is the record that a plan starts from: its targets have their ids and names, and nothing is installed or started.
func Preview(p *plan.Plan) *record.Run {
	e := &engine{Plan: p, run: &record.Run{}, names: map[string]int{}, ids: record.IDs{}}
	ended, end := context.WithCancel(context.Background())
	end() // an interrupted run names its targets and does no more
	e.addRows(ended)
	return e.run
}

func newEngine(p *plan.Plan) (e *engine, err error) {
	e = &engine{Plan: p, run: newRun(p.Args), names: map[string]int{}, ids: record.IDs{}, census: bench.NewCensus()}
	e.run.Seed, e.run.Shard, e.run.Config = *p.Seed, p.Shard, p.Config
	e.run.NoNetwork, e.run.View = p.NoNetwork, cmp.Or(p.View, e.run.View)
	e.installer, err = install.New()
	if err != nil {
		return nil, err
	}
	e.installer.NoNetwork = p.NoNetwork
	e.installer.Announce = func(step string) { p.Progress(step, 0, 0) }
	e.counter, err = e.newCounter()
	return e, err
}

func (e *engine) newCounter() (*tokens.Counter, error) {
	if e.PlainTokenizer {
		return tokens.NewPlain(e.Encoding)
	}
	return tokens.New(e.Encoding)
}

func (e *engine) wanting(m measurement) (rows []*row) {
	for _, row := range e.rows {
		if row.Result.Measurable() && (row.entry.Wants(m.Name) || row.entry.Wants(m.Parts...)) {
			rows = append(rows, row)
		}
	}
	return rows
}

// step is one measurement under way, with the rows that want it.
type step struct {
	*engine
	measurement
	rows []*row
}

func (s *step) progress(done, total int) { s.Progress(s.doing, done, total) }

// each works on one row after another.
func (s *step) each(ctx context.Context, work func(*row)) {
	for i, row := range s.rows {
		if ctx.Err() == nil {
			s.progress(i, len(s.rows))
			work(row)
		}
	}
}

// eachAtOnce is each for untimed work, which overlaps for servers that cannot disturb one another. Each has its own counter.
func (s *step) eachAtOnce(ctx context.Context, work func(*row, *tokens.Counter)) {
	var overlapping errgroup.Group
	overlapping.SetLimit(runtime.NumCPU())
	shared := s.countingTokens()
	s.each(ctx, func(row *row) {
		if row.Target.Install == nil || !row.Target.Install.Stateless || s.PlainTokenizer {
			_ = overlapping.Wait()
			work(row, shared)
			return
		}
		overlapping.Go(func() error {
			own, _ := s.newCounter() // one has been made already
			work(row, own)
			return nil
		})
	})
	_ = overlapping.Wait()
}

func (s *step) jobs() (jobs []bench.Job) {
	for _, row := range s.rows {
		jobs = append(jobs, row.Job)
	}
	return jobs
}

func (s *step) rounds(runs, warmup int) bench.Rounds {
	rounds := bench.Rounds{Runs: runs, Warmup: warmup, Seed: *s.Seed, Looks: s.Looks, Progress: s.progress}
	if s.Enough != nil {
		rounds.Enough = func(int) bool { return s.Enough(s.run, s.Name) }
	}
	return rounds
}

// countingTokens gives the counter, and notes its encoding in the record.
func (e *engine) countingTokens() *tokens.Counter {
	e.run.Encoding = e.counter.Encoding()
	return e.counter
}

func (e *engine) finish(ctx context.Context) {
	e.run.Machine.CPU = processorName()
	e.run.Interrupted = ctx.Err() != nil
	secrets := secret.InArgs(e.Args)
	for _, row := range e.rows {
		disclosure.Judge(row.Result, row.Target.AllSecrets())
		hosts.Warn(row.Result, row.Target.Hosting)
		if row.Result.Tools != nil && row.Result.Refusals == nil { // check may have looked at both eras
			refusal.Note(row.Result, refusal.InCatalogue(row.Result))
		}
		secrets = slices.Concat(secrets, row.Target.AllSecrets(), handedOut(row.Result))
		if e.run.Interrupted && isUntouched(row.Result) {
			row.Result.Skipped = "the run was interrupted first"
		}
	}
	e.run.Command = commandLine(e.Args, secrets)
	masker := session.NewMasker(secrets)
	for folder, name := range e.Abbreviations {
		masker.Abbreviate(folder, name)
	}
	masker.Scrub(e.run)
}

// handedOut lists the secrets in a target's replies, such as the token that a log-in tool returns.
func handedOut(t *record.Target) (secrets []string) {
	for _, p := range t.Payloads {
		if p.Body != nil {
			secrets = slices.Concat(secrets, secret.InResult(p.Body.Text), secret.InResult(string(p.Envelope)))
		}
	}
	return secrets
}

func isUntouched(t *record.Target) bool {
	return t.Measurable() && t.Protocol == nil && t.Tools == nil && t.Footprint == nil && t.Checks == nil
}
