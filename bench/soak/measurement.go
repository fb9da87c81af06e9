// Package soak finds problems that appear when a server runs for a long time, such as leaks, idle CPU usage and blocking calls.
package soak

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/finding"
	"github.com/mcpfine/mcpfine/internal/quiet"
	"github.com/mcpfine/mcpfine/internal/show"
)

// The IDs of the soak checks.
const (
	leakCall        = "leak-call"
	leakSession     = "leak-session"
	leakAbandoned   = "leak-abandoned"
	leakRejected    = "leak-rejected"
	leakDescriptors = "leak-descriptors"
	leakChildren    = "leak-children"
	idleCPU         = "idle-cpu"
	blocks          = "blocks"
	ignoresCancel   = "ignores-cancel"
	crashesOnCancel = "crashes-on-cancel"
	outlivesHost    = "outlives-host"
)

// IDs lists the soak checks in display order.
var IDs = []string{
	leakCall, leakSession, leakAbandoned, leakRejected, leakDescriptors, leakChildren, idleCPU, blocks, ignoresCancel, crashesOnCancel,
	outlivesHost,
}

// problems describes what each failed check means, for the verdict's headline.
var problems = map[string]string{
	leakCall:        "memory leak in calls",
	leakSession:     "memory leak in sessions",
	leakAbandoned:   "memory leak in abandoned sessions",
	leakRejected:    "memory leak in rejected requests",
	leakDescriptors: "file descriptor leak",
	leakChildren:    "child process leak",
	idleCPU:         "CPU usage while idle",
	blocks:          "a slow call blocks other requests",
	ignoresCancel:   "canceled calls keep running",
	crashesOnCancel: "the server exits when a call is canceled",
	outlivesHost:    "the server keeps running after its host exits",
}

// DefaultDuration is how long the calls are repeated.
const DefaultDuration = 25 * time.Second

// Measurement is the soak test.
var Measurement = bench.Measurement{
	Name:          bench.MeasureSoak,
	Title:         "Soak",
	Parts:         []string{bench.MeasureRetained},
	Tasks:         []bench.Task{{Stage: bench.Use, Doing: "running the soak test", Run: measure}},
	Settings:      settings,
	Allows:        IDs,
	CheckOptions:  func(o bench.Options) error { return validate(o.Soak) },
	CheckRequest:  func(r *bench.Request) error { return validate(r.Soak) },
	CheckEarly:    bench.RejectRemote,
	OncePerServer: true,
	Metrics:       metrics,
	Against:       markOld,
	Findings:      findings,
}

func settings(o *bench.Options) []bench.Setting {
	needsSoak := bench.Measuring("no soak test is run", bench.MeasureSoak, bench.MeasureRetained)
	return []bench.Setting{
		{Flag: "duration", Into: &o.Soak.Duration, Unused: needsSoak, Usage: "how long to repeat the calls",
			Default: fmt.Sprint(DefaultDuration, ", or less if memory is flat")},
		{
			Flag: "memory-cap", Into: bench.Parsed{Kind: "size", Set: o.Soak.MemoryCap.Set}, Unused: needsSoak,
			Usage: "stop when the server uses this much memory", Default: "1GB more than at startup",
		},
		{
			Flag: "cache-size", Into: &o.Soak.CacheSize, Default: DefaultCacheSize, Unused: needsSoak,
			Usage: "do not report a cache of up to `N` entries as a leak",
		},
		{
			Flag: "cache-ttl", Into: &o.Soak.CacheTTL, Default: DefaultCacheTTL, Unused: needsSoak,
			Usage: "do not report memory that is freed within this time as a leak",
		},
		{Flag: "allow", Into: bench.List{Into: &o.Allow}, Unused: needsSoak, Usage: "do not fail on these checks"},
		{Flag: "allow-remote", Into: &o.AllowRemote, Unused: bench.AllOf(needsSoak, bench.AURL),
			Usage: "allow testing a server that is not on localhost"},
	}
}

func validate(s bench.Soak) error {
	if s.Duration < 0 || s.MemoryCap < 0 {
		return errors.New("the soak duration and the memory cap must be positive")
	}
	if s.CacheSize != nil && (*s.CacheSize < 0 || *s.CacheSize > 1e7) {
		return errors.New("the cache size must be between 0 and 10,000,000 entries")
	}
	if s.CacheTTL != nil && (*s.CacheTTL < 0 || *s.CacheTTL > 24*time.Hour) {
		return errors.New("the cache TTL must be between 0 and 24h")
	}
	return nil
}

func measure(ctx context.Context, s *bench.Step) {
	for _, job := range s.Jobs {
		if ctx.Err() != nil {
			return
		}
		soak := newSoak(job, s)
		quiet.Shared(ctx, func() { soak.run(ctx) })
	}
}

func findings(target *record.Target) (found []finding.Finding) {
	soak := target.Soak
	// In a comparison that measures only retained memory, the metric decides the verdict.
	if soak == nil || target.Side != "" && !slices.Contains(target.Asked, bench.MeasureSoak) {
		return nil
	}
	add := func(entry record.SoakFinding, outcome string) {
		found = append(found, finding.Finding{
			Subject: target.Name, TargetID: target.ID, Name: entry.ID, Outcome: outcome, Detail: entry.Message,
		})
	}
	var failing []string
	for _, entry := range soak.Findings {
		if entry.Allowed || entry.Old || target.Side == record.Base {
			add(entry, record.Skip)
			continue
		}
		add(entry, record.Fail)
		failing = append(failing, describeProblem(soak, entry.ID))
	}
	if first := slices.IndexFunc(found, finding.Finding.IsAdverse); first >= 0 {
		found[first].Headline = strings.Join(failing, "; ")
	}
	for _, entry := range soak.Inconclusive {
		if entry.Allowed || entry.Old || target.Side == record.Base {
			add(entry, record.Skip)
		} else {
			add(entry, record.Unmeasured)
		}
	}
	for _, entry := range soak.Clear {
		add(entry, record.Pass)
	}
	for _, entry := range soak.Unseen {
		add(entry, record.Skip)
	}
	if len(soak.Findings)+len(soak.Inconclusive)+len(soak.Clear) == 0 && target.Error == nil {
		found = append(found, finding.About(target, "soak", record.Unmeasured,
			"no soak check could be run; pass the command that starts the server"))
	}
	return found
}

// describeProblem returns a short description of a failed check. For a memory leak, it includes the rate.
func describeProblem(soak *record.Soak, id string) string {
	for _, k := range []workload{callWorkload, sessionWorkload, abandonedWorkload, rejectedWorkload} {
		for _, r := range soak.Repetitions {
			if k.id == id && k.of == r.Of && r.Telling() != nil {
				return fmt.Sprintf("memory leak of %s per %s", show.Bytes(r.Telling().Bytes), r.Of)
			}
		}
	}
	return cmp.Or(problems[id], id)
}
