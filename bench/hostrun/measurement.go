// Package hostrun runs real hosts against a scripted model, and measures what each host sends to the model for a server.
package hostrun

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/quiet"
	"github.com/mcpfine/mcpfine/launcher/hosts"
)

// Measurement runs the hosts.
var Measurement = bench.Measurement{
	Name:       bench.MeasureHosts,
	Title:      "Hosts",
	Needs:      []string{bench.MeasureTools, bench.MeasureCalls},
	TakesSaved: true,
	Tasks: []bench.Task{
		{Stage: bench.Install, Run: installHosts},
		{Stage: bench.Conclude, Doing: "running hosts", Run: measure}, // runs late, to use the server's most common tool list
	},
	CheckOptions: checkOptions,
	CheckRequest: checkRequest,
	Settings:     settings,
	Against:      markLostTools,
	Metrics:      metrics,
	Families:     families,
	Findings:     findings,
}

func settings(o *bench.Options) []bench.Setting {
	return []bench.Setting{{
		Flag: "queries", Into: &o.Queries, With: bench.InHosts | bench.InCompare | bench.InSuite,
		Usage: `test the hosts' tool search with the prompts in this JSON ` + "`FILE`" + `: [{"query": ..., "tool": ...}]`,
	}}
}

func checkRequest(r *bench.Request) error {
	if err := checkNames(r.Hosts); err != nil || r.Queries == "" {
		return err
	}
	canSearch := func(name string) bool {
		release, _ := hosts.ParseRelease(name)
		return release.Loads != hosts.Definitions
	}
	if len(r.Hosts) > 0 && !slices.ContainsFunc(r.Hosts, canSearch) {
		return fmt.Errorf("queries need a host with tool search; add one of %s", strings.Join(hosts.WithToolSearch(), ", "))
	}
	_, err := readQueries(r.Queries)
	return err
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

// defaultTimeout is how long to wait for each request. A host's first request can take 15 seconds on a busy machine.
const defaultTimeout = 90 * time.Second

// measure runs several hosts in parallel, since nothing is timed. Jobs with the same host and server name share a baseline.
func measure(ctx context.Context, s *bench.Step) {
	counts := &sharedCounter{counter: s.CountTokens()}
	var measurements []*hostMeasurement
	var launches []func()
	baselines := map[string]func() (int, error){}
	for _, job := range s.Jobs {
		if job.Result.Tools == nil || ctx.Err() != nil {
			job.Result.Hosts = slices.DeleteFunc(job.Result.Hosts,
				func(run record.HostRun) bool { return run.Error == "" || ctx.Err() != nil })
			continue
		}
		for i := range job.Result.Hosts {
			m := newHostMeasurement(ctx, s, job, &job.Result.Hosts[i], counts)
			if m == nil {
				continue
			}
			key := m.ID + " " + m.Version + " " + m.server
			if baselines[key] == nil {
				baseline := sync.OnceValues(func() (int, error) { return countBaseline(ctx, m.program, m.launchOptions, counts) })
				baselines[key], launches = baseline, append(launches, func() { _, _ = baseline() })
			}
			m.baseline, measurements, launches = baselines[key], append(measurements, m), append(launches, func() { m.measure(ctx) })
			launches = append(launches, m.planSearch(ctx, job)...)
		}
	}
	quiet.Shared(ctx, func() { runAll(ctx, s, launches) })
	for _, m := range measurements {
		m.conclude(ctx)
	}
}

func runAll(ctx context.Context, s *bench.Step, launches []func()) {
	var running errgroup.Group
	// Two extra launches keep the cores busy while a host waits. The cap limits memory use: a host needs up to 500 MB.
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

// newHostMeasurement returns nil if the host is not installed.
func newHostMeasurement(ctx context.Context, s *bench.Step, job *bench.Job, run *record.HostRun, counts *sharedCounter) *hostMeasurement {
	if run.Error != "" {
		return nil
	}
	p, err := installed(ctx, s.Installer, hosts.Release{Host: hosts.ByID(run.Host), Version: run.Version})
	if err != nil {
		run.Error = err.Error()
		return nil
	}
	// A name with only letters and digits is valid in every host's config, and no host rewrites it.
	server := cmp.Or(lettersOf(job.Target.Hosting.Name), "server")
	c := launchOptions{server: server, timeout: cmp.Or(job.Timeout, defaultTimeout), mustIsolate: s.NoNetwork || s.Sandbox,
		count: counts.count}
	return &hostMeasurement{maskedServer: maskedCopy(job), result: job.Result, run: run, program: p, launchOptions: c, counter: counts,
		err: context.Canceled}
}
