package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/mcpfine/mcpfine"
	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
)

// onTargets makes a command measure these things on the targets that it is given.
func (in *invocation) onTargets(view string, names ...string) *cobra.Command {
	in.options.View, in.options.Measure = view, names
	return in.givingTargetsTo(mcpfine.Measure)
}

func (in *invocation) givingTargetsTo(call func(context.Context, mcpfine.Options, ...mcpfine.Target) (*record.Run, error)) *cobra.Command {
	in.command.Long += "\n\n" + targetHelp
	in.command.RunE = func(command *cobra.Command, args []string) error {
		if in.given("config") && in.config == "" {
			return in.listConfigs()
		}
		targets, err := in.targets(args)
		if err != nil {
			return err
		}
		return in.measure(func(options mcpfine.Options) (*record.Run, error) {
			return call(command.Context(), options, targets...)
		})
	}
	return in.command
}

func (a *app) reviewCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "review TARGET...",
		Short: "All costs on one screen, beside widely used servers, and what to do first",
		Long: `Gives the start-up and its largest cause, the memory, the install, the tokens and the checks that fail,
and then at most three things to do. It starts the server about 40 times, and calls no tool.
With --config it ranks all the servers of a host. A failed MUST check gives status 1.`,
		Example: `  mcpfine review 'node server.js'
  mcpfine review --no-network 'npm:@modelcontextprotocol/server-filesystem .'
  mcpfine review --config .mcp.json`,
	}
	return a.invocation(command, bench.InReview, "config env format out",
		bench.MeasureStartup, bench.MeasureTools, bench.MeasureFootprint, bench.MeasureCheck).givingTargetsTo(mcpfine.Review)
}

func (a *app) benchCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "bench TARGET...",
		Short: "Start-up time and memory, side by side, with each catalogue's tokens",
		Long:  "Times each target from spawn to the last byte of tools/list, in interleaved rounds.",
		Example: `  mcpfine bench 'node server.js' 'python server.py'
  mcpfine bench --runs 50 --out results -- ./server --stdio
  mcpfine bench -L OPT=--jitless, 'node {OPT} server.js'
  mcpfine bench --precision 3% --max-time 1m 'node server.js'`,
	}
	in := a.invocation(command, bench.InBench, "name runs precision parameter-list env format out",
		bench.MeasureStartup, bench.MeasureCold, bench.MeasureTools, bench.MeasureFootprint)
	return in.onTargets(record.ViewSetup, bench.MeasureStartup, bench.MeasureTools)
}

func (a *app) whyCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "why TARGET...",
		Short: "Where the start-up goes, and remedies that were tried and measured",
		Long: `Splits the start-up into parts that sum to it, from Node's, Python's or Go's own instruments. It then
tries each remedy that applies as an edit to a copy, and times it against a copy without the edit.
--patch writes the best as a diff. Your files are never written.
A call that --call names must have the same answer after a change.`,
		Example: `  mcpfine why 'node server.js'
  mcpfine why --patch sooner.diff --build 'npm run build' 'node dist/server.js'
  mcpfine why --out results --call 'search={"query":"disk"}' -- python server.py
  mcpfine why --no-remedies --launchers npx npm:@upstash/context7-mcp@4.1.1`,
	}
	in := a.invocation(command, bench.InWhy, "patch build call no-remedies runs env format out",
		bench.MeasureWhy, bench.MeasureStartup)
	command.PreRun = func(*cobra.Command, []string) {
		if in.noRemedies {
			in.options.Measure = []string{bench.MeasureProfile}
		}
	}
	return in.onTargets(record.ViewWhy, bench.MeasureWhy)
}

func (a *app) tokensCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "tokens TARGET...",
		Short: "Where the tokens go, and which can be removed",
		Long:  "Counts a server's listings, resource bodies and errors. It calls a real tool only if --call names it.",
		Example: `  mcpfine tokens 'node server.js'
  mcpfine tokens tools.json --model gpt-oss --fail-on-refusal
  mcpfine tokens tools.json --tool search --depth 4
  mcpfine tokens tools.json --slim slim.json --context 200000 --price 3
  mcpfine tokens --call 'search={"query":"disk"}' -- python server.py`,
	}
	in := a.invocation(command, bench.InTokens, "model call patch slim tool max-tokens format out", bench.MeasureTokens)
	return in.onTargets(record.ViewSetup, bench.MeasureTokens)
}

func (a *app) sessionCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "session TARGET...",
		Short: "What a real task costs: the latency and tokens of calls in a row",
		Long: `Plays the calls that --call names, in order, on a fresh server in every round. They are really made.
A string "{{tool.path}}" in a call's arguments stands for that part of an earlier answer.`,
		Example: `  mcpfine session --call count --call 'search={"text":"{{count}}"}' 'node server.js'
  mcpfine session --call count --price 3 --max-result-tokens 500 'node server.js'`,
	}
	in := a.invocation(command, bench.InSession, "call runs price max-result-tokens format out",
		bench.MeasureSession, bench.MeasureTools, bench.MeasureCalls)
	return in.onTargets(record.ViewSession, bench.MeasureSession)
}

func (a *app) footprintCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "footprint TARGET...",
		Short: "What is installed, and what is loaded",
		Long: `Counts the packages, files and bytes that a user must install, and starts the server once to see
which of them it loads. A TARGET can also be a project's folder, which is counted and not started.`,
		Example: `  mcpfine footprint npm:@modelcontextprotocol/server-memory@2026.8.31
  mcpfine footprint 'node dist/server.js' '.venv/bin/python server.py' ./native-server
  mcpfine footprint . --max-install-size 20MB`,
	}
	in := a.invocation(command, bench.InFootprint, "max-install-size top format out", bench.MeasureFootprint)
	return in.onTargets(record.ViewTables, bench.MeasureFootprint)
}

func (a *app) checkCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "check TARGET...",
		Short: "Protocol, hygiene, errors and authorization, side by side",
		Long: `Probes each era in a fresh process. A failed MUST gives status 1. A real tool is called only if
--call names it; a string "{{tool.path}}" in its arguments stands for that part of an earlier answer.`,
		Example: `  mcpfine check 'node server.js' http://localhost:3000/mcp
  mcpfine check --strict --allow bad-cursor --format junit 'node server.js'
  mcpfine check --call count --repeat 3 --expect '[1,2,3]' http://localhost:3000/mcp
  mcpfine check --token "right=$TOKEN" --token "expired=$OLD" https://example.com/mcp`,
	}
	in := a.invocation(command, bench.InCheck, "call strict allow header format out", bench.MeasureCheck)
	return in.onTargets(record.ViewTables, bench.MeasureCheck)
}

func (a *app) loadCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "load TARGET...",
		Short: "Call latency and throughput",
		Long: `Repeats tools/list, or the calls that --call names. At a fixed --rate, latency runs from when a
request was due.`,
		Example: `  mcpfine load 'node server.js' 'python server.py'
  mcpfine load --call 'search={"query":"disk"}' --concurrency 16 http://localhost:3000/mcp
  mcpfine load --rate 200 --duration 30s --max-p99 20ms --max-error-rate 0% 'node server.js'`,
	}
	in := a.invocation(command, bench.InLoad, "call duration concurrency rate format out", bench.MeasureLoad)
	return in.onTargets(record.ViewTables, bench.MeasureLoad)
}

func (a *app) soakCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "soak TARGET...",
		Short: "What goes wrong in a long life: leaks and their holders, idle CPU, blocking, orphans",
		Long: `Repeats tools/list, or the calls that --call names, for about a minute. Those calls are really made,
thousands of times. In Node and Python it names the object that leaks. A finding gives status 1.`,
		Example: `  mcpfine soak --call 'search={"query":"disk"}' 'node server.js'
  mcpfine soak --duration 5m --allow leak-abandoned http://localhost:3000/mcp`,
	}
	in := a.invocation(command, bench.InSoak, "call duration allow memory-cap format out", bench.MeasureSoak)
	return in.onTargets(record.ViewTables, bench.MeasureSoak)
}

func (a *app) suiteCommand() *cobra.Command {
	in := a.invocation(&cobra.Command{
		Use:   "suite [FILE]",
		Short: "All that a suite file lists; without FILE, the built-in incident suite",
		Example: `  mcpfine suite --out results
  mcpfine suite mcpfine.yaml --runs 50`,
		Args: cobra.MaximumNArgs(1),
	}, bench.InSuite, "measure all runs format out",
		bench.MeasureStartup, bench.MeasureCold, bench.MeasureTokens, bench.MeasureWhy, bench.MeasureFootprint,
		bench.MeasureCheck, bench.MeasureSession, bench.MeasureLoad, bench.MeasureSoak, bench.MeasureHosts)
	in.options.View = record.ViewSuite
	in.command.RunE = func(command *cobra.Command, args []string) error {
		suite := mcpfine.BuiltInSuite()
		if len(args) == 1 {
			var err error
			suite = mcpfine.Suite(args[0])
			in.figures, err = mcpfine.ReadFigures(args[0])
			if err != nil {
				return err
			}
		}
		if in.options.InstallOnly { // there will be nothing to draw
			in.figures = nil
		}
		suites, err := in.variants([]template{fixedTemplate(suite)})
		if err != nil {
			return err
		}
		return in.measure(func(options mcpfine.Options) (*record.Run, error) {
			return mcpfine.Measure(command.Context(), options, suites...)
		})
	}
	return in.command
}

func (a *app) compareCommand() *cobra.Command {
	in := a.invocation(&cobra.Command{
		Use:   "compare BASE HEAD",
		Short: "The CI gate: did a change make the server worse?",
		Long: `Each side is a target, a suite file or a saved run. Live sides are measured in the same rounds and
compared in pairs, for 25, 50 or 100 rounds until the verdict is clear; --runs fixes the launches.
With --call, all that those calls cost is compared too: tokens, first call, latency and memory kept.

` + targetHelp,
		Example: `  mcpfine compare 'node old/server.js' 'node new/server.js'
  mcpfine compare --base-ref origin/main --build 'npm ci && npm run build' 'node dist/server.js'
  mcpfine compare baseline/run.json 'node server.js' --format markdown`,
	}, bench.InCompare, "base-ref build call fail-on-breaking max-slowdown max-token-growth format out",
		bench.MeasureStartup, bench.MeasureTokens, bench.MeasureSession, bench.MeasureFootprint, bench.MeasureCheck,
		bench.MeasureLoad, bench.MeasureSoak, bench.MeasureHosts)
	in.command.RunE = func(_ *cobra.Command, args []string) error { return in.compare(args) }
	return in.command
}

func (in *invocation) compare(args []string) error {
	const usage = "give BASE and HEAD, or --base-ref REF and one TARGET or both"
	if len(args) == 0 {
		return errors.New(usage)
	}
	targets, err := in.targets(args)
	if err != nil {
		return err
	}
	return in.measure(func(options mcpfine.Options) (*record.Run, error) {
		switch {
		case in.baseRef != "" && len(targets) <= 2:
			return mcpfine.CompareAtRef(in.command.Context(), options, in.baseRef, targets[0], targets[len(targets)-1])
		case in.baseRef == "" && len(targets) == 2:
			return mcpfine.Compare(in.command.Context(), options, targets[0], targets[1])
		}
		return nil, errors.New(usage + "; quote a command that has spaces")
	})
}
