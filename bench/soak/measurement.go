// Package soak finds what goes wrong in a server's long life.
package soak

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/finding"
	"github.com/mcpfine/mcpfine/internal/quiet"
)

// The faults that are looked for.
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

// IDs are in the order shown.
var IDs = []string{
	leakCall, leakSession, leakAbandoned, leakRejected, leakDescriptors, leakChildren, idleCPU, blocks, ignoresCancel, crashesOnCancel,
	outlivesHost,
}

// DefaultDuration is how long the calls are repeated.
const DefaultDuration = 25 * time.Second

// Measurement is a soak.
var Measurement = bench.Measurement{
	Name:          bench.MeasureSoak,
	Title:         "Soak",
	Parts:         []string{bench.MeasureKept},
	Tasks:         []bench.Task{{Stage: bench.Use, Doing: "soaking", Run: measure}},
	Settings:      settings,
	Allows:        IDs,
	CheckOptions:  func(o bench.Options) error { return validate(o.Soak) },
	CheckRequest:  func(r *bench.Request) error { return validate(r.Soak) },
	CheckEarly:    bench.RefuseRemote,
	OncePerServer: true,
	Metrics:       metrics,
	Against:       markOld,
	Findings:      findings,
}

func settings(o *bench.Options) []bench.Setting {
	aSoak := bench.Measuring("nothing is soaked", bench.MeasureSoak, bench.MeasureKept)
	return []bench.Setting{
		{Flag: "duration", Into: &o.Soak.Duration, Default: DefaultDuration, Idle: aSoak, Usage: "how long to repeat the calls"},
		{
			Flag: "memory-cap", Into: bench.Parsed{Kind: "size", Set: o.Soak.MemoryCap.Set}, Idle: aSoak,
			Usage: "stop when the server has this much memory", Default: "1GB more than at its start",
		},
		{
			Flag: "cache-size", Into: &o.Soak.CacheSize, Default: DefaultCacheSize, Idle: aSoak,
			Usage: "a cache of up to `N` entries is not a leak",
		},
		{
			Flag: "cache-ttl", Into: &o.Soak.CacheTTL, Default: DefaultCacheTTL, Idle: aSoak,
			Usage: "memory that expires within this time is not a leak",
		},
		{Flag: "allow", Into: bench.List{Into: &o.Allow}, Idle: aSoak, Usage: "accept these findings"},
		{Flag: "allow-remote", Into: &o.AllowRemote, Idle: bench.AllOf(aSoak, bench.AURL), Usage: "call a server beyond loopback"},
	}
}

func validate(s bench.Soak) error {
	if s.Duration < 0 || s.MemoryCap < 0 {
		return errors.New("a soak's duration and memory cap must be positive")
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
		quiet.Beside(ctx, func() { soak.run(ctx) })
	}
}

func findings(target *record.Target) (found []finding.Finding) {
	soak := target.Soak
	if soak == nil || target.Side != "" && !slices.Contains(target.Asked, bench.MeasureSoak) { // the metric speaks then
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
		failing = append(failing, entry.ID)
	}
	if first := slices.IndexFunc(found, finding.Finding.IsAdverse); first >= 0 {
		found[first].Headline = "the soak found " + strings.Join(failing, ", ")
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
			"nothing could be looked for; give the command that starts the server"))
	}
	return found
}
