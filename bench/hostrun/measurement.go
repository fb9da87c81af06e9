// Package hostrun runs real hosts against a scripted model, and measures what each gives that model of a server.
package hostrun

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/quiet"
	"github.com/mcpfine/mcpfine/launcher/hosts"
)

// Measurement is the hosts.
var Measurement = bench.Measurement{
	Name:       bench.MeasureHosts,
	Needs:      []string{bench.MeasureTools, bench.MeasureCalls},
	TakesSaved: true,
	Tasks: []bench.Task{
		{Stage: bench.Install, Run: installHosts},
		{Stage: bench.Conclude, Doing: "running hosts", Run: measure}, // with the list that the server usually gives
	},
	CheckOptions: checkOptions,
	CheckRequest: func(r *bench.Request) error { return checkNames(r.Hosts) },
	Metrics:      metrics,
	Families:     families,
	Findings:     findings,
}

func checkOptions(o bench.Options) error {
	if o.Host != "" && len(o.Hosts) == 0 && slices.Contains(o.Measure, bench.MeasureHosts) {
		return checkNames([]string{o.Host})
	}
	return checkNames(o.Hosts)
}

func checkNames(names []string) error {
	for _, name := range names {
		if _, err := hosts.ParseRelease(name); err != nil {
			return err
		}
	}
	return nil
}

// defaultPatience is for each request. A host's first can take a quarter of a minute on a busy machine.
const defaultPatience = 90 * time.Second

// measure runs several hosts at once, since nothing is timed. One baseline serves every job.
func measure(ctx context.Context, s *bench.Step) {
	counts := &scale{counter: s.CountTokens()}
	var visits []*visit
	var launches []func()
	baselines := map[string]func() (int, error){}
	for _, job := range s.Jobs {
		if job.Result.Tools == nil || ctx.Err() != nil {
			job.Result.Hosts = slices.DeleteFunc(job.Result.Hosts,
				func(run record.HostRun) bool { return run.Error == "" || ctx.Err() != nil })
			continue
		}
		for i := range job.Result.Hosts {
			v := newVisit(ctx, s, job, &job.Result.Hosts[i], counts)
			if v == nil {
				continue
			}
			key := v.ID + " " + v.Version + " " + v.server
			if baselines[key] == nil {
				baseline := sync.OnceValues(func() (int, error) { return countBaseline(ctx, v.program, v.conditions, counts) })
				baselines[key], launches = baseline, append(launches, func() { _, _ = baseline() })
			}
			v.baseline, visits, launches = baselines[key], append(visits, v), append(launches, func() { v.play(ctx) })
		}
	}
	quiet.Beside(ctx, func() { runAll(ctx, s, launches) })
	for _, v := range visits {
		v.conclude(ctx)
	}
}

func runAll(ctx context.Context, s *bench.Step, launches []func()) {
	var running errgroup.Group
	// Two more than the cores keeps those busy while a host waits. The cap is for memory: a host takes up to half a gigabyte.
	running.SetLimit(min(runtime.NumCPU()+2, 10))
	for i := 0; i < len(launches) && ctx.Err() == nil; i++ {
		s.Report(i, len(launches))
		running.Go(func() error {
			launches[i]()
			return nil
		})
	}
	_ = running.Wait()
}

// newVisit is nil for a host that is not installed.
func newVisit(ctx context.Context, s *bench.Step, job *bench.Job, run *record.HostRun, counts *scale) *visit {
	if run.Error != "" {
		return nil
	}
	p, err := installed(ctx, s.Installer, hosts.Release{Host: hosts.ByID(run.Host), Version: run.Version})
	if err != nil {
		run.Error = err.Error()
		return nil
	}
	// A name of letters and digits means the same in every host's config, and none respells it.
	server := cmp.Or(lettersOf(job.Target.Hosting.Name), "server")
	c := conditions{server: server, patience: cmp.Or(job.Timeout, defaultPatience), mustEnclose: s.NoNetwork || s.Sandbox,
		count: counts.count}
	return &visit{maskedServer: maskedCopy(job), result: job.Result, run: run, program: p, conditions: c, scale: counts,
		err: context.Canceled}
}
