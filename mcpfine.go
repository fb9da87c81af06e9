// Package mcpfine tells you what an MCP server costs, and whether a change made it worse. The mcpfine
// command is built on this package, so everything that it measures can be measured from Go:
//
//	run, err := mcpfine.Measure(ctx, mcpfine.Options{Runs: 5}, mcpfine.Command("node", "server.js"))
//	fmt.Println(run.Targets[0].Tools.Tokens)
//
// An error means that the options or a file were invalid, and that nothing was measured. A server that fails,
// an exceeded budget and a canceled context are not errors: they are recorded in the run, and summarized in its Verdict.
//
// Every function is safe to call from several goroutines. Timings run one at a time, so that they do not disturb
// each other. While a launch is timed, the whole process runs on one thread with GC paused.
// Both settings are restored afterwards.
package mcpfine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/script"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/report"
	"github.com/mcpfine/mcpfine/run/compare"
	"github.com/mcpfine/mcpfine/run/engine"
	"github.com/mcpfine/mcpfine/run/gate"
	"github.com/mcpfine/mcpfine/run/plan"
	"github.com/mcpfine/mcpfine/run/review"
)

type (
	// Options controls what is measured and how. The zero value selects the defaults. Each field corresponds to the
	// flag of the same name, which is also how errors refer to it. The common fields are:
	//
	//	Measure []string            any of startup, tools, calls, tokens, footprint, cold, profile, why, session, check and load
	//	Runs    int                 timed launches of each target (25)
	//	Env     []string            K=V pairs for the servers
	//	Headers []string            "Name: value" for every HTTP request
	//	Calls   []Call              real tools to call
	//	Load    Load                the duration, concurrency and rate of a load test
	//	Client  Client              the protocol version, timeout and client capabilities
	//	Budgets map[string]float64  budgets by metric, such as record.MetricTokens
	Options = bench.Options
	// Client configures the connection to a server: its Era (protocol version), Timeout and ClientCapabilities.
	Client = launcher.Client
	// Load configures a load test: its Duration, Concurrency and Rate.
	Load = bench.Load
	// Soak configures a soak test: its Duration, and its MemoryCap in bytes.
	Soak = bench.Soak
	// Call names a real Tool to call, with its Arguments as JSON.
	Call = script.Call
	// Outline describes what a run will do. It is passed to Options.Planned.
	Outline = bench.Outline
)

// Measure measures the targets in interleaved rounds. By default it measures their startup time, memory and tools.
func Measure(ctx context.Context, options Options, targets ...Target) (*record.Run, error) {
	if len(targets) == 1 && targets[0].found != nil {
		return measureFound(ctx, options, targets[0])
	}
	return measureOnce(ctx, options, targets...)
}

func measureOnce(ctx context.Context, options Options, targets ...Target) (*record.Run, error) {
	sources, err := sourcesOf(targets, options)
	if err != nil {
		return nil, err
	}
	p, err := plan.New(options, sources...)
	if err != nil {
		return nil, err
	}
	outline := p.Outline()
	outline.Targets = engine.Preview(p).Targets
	if err := report.CheckReference(outline.Targets, options.Reference); err != nil {
		return nil, err
	}
	if p.Planned != nil {
		if err := p.Planned(outline); err != nil {
			return nil, err
		}
	}
	run, err := engine.Run(ctx, p)
	if err != nil {
		return nil, err
	}
	gate.Evaluate(run, nil)
	return run, nil
}

func sourcesOf(targets []Target, options Options) (sources []plan.Source, err error) {
	if len(targets) == 0 {
		return nil, errors.New("there is no target to measure")
	}
	for _, target := range targets {
		source, err := target.source()
		if err != nil {
			return nil, err
		}
		for i := range source.Entries {
			e := &source.Entries[i]
			e.Measure = bench.FirstGiven(e.Measure, defaultMeasure(source, options))
		}
		sources = append(sources, source)
	}
	return sources, nil
}

func defaultMeasure(source plan.Source, options Options) []string {
	switch {
	case source.IsSuite && options.View != "" && options.View != record.ViewSuite && len(options.Measure) > 0:
		return options.Measure // a command such as why was given a suite file that does not say what to measure
	case source.IsSuite:
		return []string{bench.MeasureStartup, bench.MeasureTokens}
	case len(options.Calls) > 0:
		return []string{bench.MeasureStartup, bench.MeasureTools, bench.MeasureCalls}
	}
	return []string{bench.MeasureStartup, bench.MeasureTools}
}

// Check tests the targets against the MCP specification, and measures nothing else unless the options ask for it.
// A failed MUST check fails the verdict.
func Check(ctx context.Context, options Options, targets ...Target) (*record.Run, error) {
	options.Measure = slices.Concat(options.Measure, []string{bench.MeasureCheck})
	return Measure(ctx, options, targets...)
}

// Review profiles startup, measures memory, install size and tokens, runs the checks, and recommends the most useful
// fixes for each target. It does not call any tool.
func Review(ctx context.Context, options Options, targets ...Target) (*record.Run, error) {
	options.Review, options.View, options.Calls = true, record.ViewReview, nil
	options.Measure = []string{bench.MeasureProfile, bench.MeasureTools, bench.MeasureCheck}
	options.Warmup = cmp.Or(options.Warmup, new(0)) // The untimed launches come first, and warm the caches.
	run, err := Measure(ctx, options, targets...)
	if err == nil && !run.Interrupted {
		review.Advise(run)
		gate.Decide(run)
	}
	return run, err
}

// Compare compares head with base, and fails the verdict if head is worse by more than a threshold. Live servers are measured
// in the same rounds, until the result is certain. With Options.Calls, the costs of those calls are compared too.
func Compare(ctx context.Context, options Options, base, head Target) (*record.Run, error) {
	before, err := base.side()
	if err != nil {
		return nil, err
	}
	if before.Saved != nil && head.Name == "" { // a saved run already has names, so the name selects one of its targets
		head.Name = base.Name
	}
	after, err := head.side()
	if err != nil {
		return nil, err
	}
	return compare.Run(ctx, options, before, after)
}

// CompareWithRef compares a target at a git ref with the same target in the working tree of the current
// directory. Options.Build builds each side in a temporary copy. An empty ref means the repository's default branch.
func CompareWithRef(ctx context.Context, options Options, ref string, target Target) (*record.Run, error) {
	return CompareAtRef(ctx, options, ref, target, target)
}

// CompareAtRef is like CompareWithRef, for two sides that are started by different commands.
func CompareAtRef(ctx context.Context, options Options, ref string, base, head Target) (*record.Run, error) {
	before, baseErr := base.sourceForCheckouts(options.Build)
	after, headErr := head.sourceForCheckouts(options.Build)
	if err := cmp.Or(baseErr, headErr); err != nil {
		return nil, err
	}
	options.Build = cmp.Or(options.Build, after.Build)
	return compare.WithRef(ctx, options, ref, before, after)
}
