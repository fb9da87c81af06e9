// Package mcpfine tells you what an MCP server costs, and whether a change made it worse. The mcpfine
// command is a client of this package, so all that it measures can be measured from Go:
//
//	run, err := mcpfine.Measure(ctx, mcpfine.Options{Runs: 5}, mcpfine.Command("node", "server.js"))
//	fmt.Println(run.Targets[0].Tools.Tokens)
//
// An error means that the options or a file were wrong, and that nothing was measured. A server that
// fails, a broken budget and a context that ends are no errors: they are in the run, whose Verdict sums them up.
//
// Every function may be called from several goroutines. Timings take turns, so that none disturbs
// another. While a launch is timed the whole process runs on one thread with the collector paused,
// and both are put back afterwards.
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
	// Options say what to measure and how. The zero value gives the defaults. Each field is the command's
	// flag of the same name, and errors name it so. The common ones are:
	//
	//	Measure []string            any of startup, tools, calls, tokens, footprint, cold, profile, why, session, check and load
	//	Runs    int                 timed launches of each target (25)
	//	Env     []string            K=V pairs for the servers
	//	Headers []string            "Name: value" for every HTTP request
	//	Calls   []Call              real tools to call
	//	Load    Load                the duration, concurrency and rate of a load
	//	Client  Client              the era, time-out and capabilities
	//	Budgets map[string]float64  limits by metric, such as record.MetricTokens
	Options = bench.Options
	// Client says how a server is spoken to: its Era, Timeout and ClientCapabilities.
	Client = launcher.Client
	// Load says how to load a server: its Duration, Concurrency and Rate.
	Load = bench.Load
	// Soak says how to soak a server: its Duration and its MemoryCap, in bytes.
	Soak = bench.Soak
	// Call names a real Tool to call, with its Arguments as JSON.
	Call = script.Call
	// Outline is what a run will do, as Options.Planned is told.
	Outline = bench.Outline
)

// Measure measures the targets side by side: their start-up, memory and tools, or what the options name.
func Measure(ctx context.Context, options Options, targets ...Target) (*record.Run, error) {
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
	gate.Judge(run, nil)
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
	case source.IsSuite:
		return []string{bench.MeasureStartup, bench.MeasureTokens}
	case len(options.Calls) > 0:
		return []string{bench.MeasureStartup, bench.MeasureTools, bench.MeasureCalls}
	}
	return []string{bench.MeasureStartup, bench.MeasureTools}
}

// Check probes the targets for faults in protocol, hygiene and authorization, and measures nothing else
// unless the options name it. A failed MUST fails the verdict.
func Check(ctx context.Context, options Options, targets ...Target) (*record.Run, error) {
	options.Measure = slices.Concat(options.Measure, []string{bench.MeasureCheck})
	return Measure(ctx, options, targets...)
}

// Review measures the start-up and its parts, the memory, the install and the tools, runs the checks, and gives each target
// the actions that are most worth taking. It calls no tool.
func Review(ctx context.Context, options Options, targets ...Target) (*record.Run, error) {
	options.Review, options.View, options.Calls = true, record.ViewReview, nil
	options.Measure = []string{bench.MeasureProfile, bench.MeasureTools, bench.MeasureCheck}
	run, err := Measure(ctx, options, targets...)
	if err == nil && !run.Interrupted {
		review.Advise(run)
		gate.Decide(run)
	}
	return run, err
}

// Compare judges head against base, and fails the verdict if head is worse by more than a limit. Live
// sides are measured in the same rounds, for as many as it takes. With Options.Calls their load is compared too.
func Compare(ctx context.Context, options Options, base, head Target) (*record.Run, error) {
	before, err := base.side()
	if err != nil {
		return nil, err
	}
	if before.Saved != nil && head.Name == "" { // a saved run has names already, so this one picks from them
		head.Name = base.Name
	}
	after, err := head.side()
	if err != nil {
		return nil, err
	}
	return compare.Run(ctx, options, before, after)
}

// CompareWithRef is Compare between a target at a git ref and the same in the working tree of the current
// directory. Options.Build builds each, in a temporary copy.
func CompareWithRef(ctx context.Context, options Options, ref string, target Target) (*record.Run, error) {
	return CompareAtRef(ctx, options, ref, target, target)
}

// CompareAtRef is CompareWithRef where the two trees are started by different commands.
func CompareAtRef(ctx context.Context, options Options, ref string, base, head Target) (*record.Run, error) {
	before, baseErr := base.source()
	after, headErr := head.source()
	if err := cmp.Or(baseErr, headErr); err != nil {
		return nil, err
	}
	return compare.WithRef(ctx, options, ref, before, after)
}
