package main

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/mcpfine/mcpfine"
	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
)

// onTargets makes the command run the named measurements on its targets, and show them in the given view.
func (in *invocation) onTargets(view string, names ...string) *cobra.Command {
	in.options.View, in.options.Measure = view, names
	return in.givingTargetsTo(mcpfine.Measure)
}

func (in *invocation) givingTargetsTo(call func(context.Context, mcpfine.Options, ...mcpfine.Target) (*record.Run, error)) *cobra.Command {
	in.command.Long += "\n\n" + targetHelp(in.kind)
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
		Use:   "review [TARGET...]",
		Short: "Summarize what a server costs, and what to fix first",
		Long: `Measures startup time, memory, install size and tokens, runs the protocol checks, and lists the most
useful things to fix. It launches the server about 20 times and never calls its tools.

With --config, it ranks all the servers that a host uses. It exits with 1 if a required check fails.`,
		Example: `  mcpfine review
  mcpfine review 'node server.js'
  mcpfine review --no-network 'npm:@modelcontextprotocol/server-filesystem .'
  mcpfine review --config .mcp.json`,
	}
	return a.invocation(command, bench.InReview, "config env format out",
		bench.MeasureStartup, bench.MeasureTools, bench.MeasureFootprint, bench.MeasureCheck).givingTargetsTo(mcpfine.Review)
}

func (a *app) benchCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "bench [TARGET...]",
		Short: "Compare the startup time, memory and tokens of several servers",
		Long: `Times each target from spawn to the end of its tools/list response, and measures its memory and
tokens. The targets take turns in random order, so that noise affects them all equally.`,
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
		Use:   "why [TARGET...]",
		Short: "Profile a server's startup or a call, and measure ways to speed it up",
		Long: `Breaks startup time down by package, using the profiler of Node, Python or Go. It then applies each
suitable optimization to a copy of the server, and times it against an unchanged copy.

--patch writes the best optimization as a diff. Your own files are not modified.

With --call, it also splits the time of that call into requests, functions and waiting. The calls are
real. An optimization is then only accepted if the call still returns the same result.`,
		Example: `  mcpfine why 'node server.js'
  mcpfine why --patch startup.diff --build 'npm run build' 'node dist/server.js'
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
		Use:   "tokens [TARGET...]",
		Short: "Show where a server's tokens go, and which can be removed",
		Long: `Counts the tokens in a server's tool definitions, resources, prompts and error messages, and finds the
ones that can be removed. It only calls a tool if you name it with --call.`,
		Example: `  mcpfine tokens 'node server.js'
  mcpfine tokens --goal 50% 'node server.js'
  mcpfine tokens tools.json --model gpt-oss --fail-on-refusal
  mcpfine tokens tools.json --tool search --depth 4
  mcpfine tokens tools.json --slim slim.json --context 200000 --price 3
  mcpfine tokens --call 'search={"query":"disk"}' -- python server.py`,
	}
	in := a.invocation(command, bench.InTokens, "goal model call patch slim tool max-tokens max-sent-tokens format out",
		bench.MeasureTokens)
	return in.onTargets(record.ViewSetup, bench.MeasureTokens)
}

func (a *app) sessionCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "session [TARGET...]",
		Short: "Measure the latency and tokens of a sequence of tool calls",
		Long: `Makes the calls given with --call, in order, on a newly started server in every round. The calls are
real. In a call's arguments, the string "{{tool.path}}" is replaced with that part of an earlier result.`,
		Example: `  mcpfine session --call count --call 'search={"text":"note {{count}}"}' 'node server.js'
  mcpfine session --call count --price 3 --max-result-tokens 500 'node server.js'`,
	}
	in := a.invocation(command, bench.InSession, "call record replay runs price max-result-tokens format out",
		bench.MeasureSession, bench.MeasureTools, bench.MeasureCalls)
	return in.onTargets(record.ViewSession, bench.MeasureSession)
}

func (a *app) footprintCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "footprint [TARGET...]",
		Short: "Measure a server's install size, and how much of it is loaded",
		Long: `Counts the packages, files and bytes that a user has to install, and launches the server once to see
which packages it loads. A TARGET can also be a project folder, which is measured but not launched.`,
		Example: `  mcpfine footprint npm:@modelcontextprotocol/server-memory@2026.8.31
  mcpfine footprint 'node dist/server.js' '.venv/bin/python server.py' ./native-server
  mcpfine footprint . --max-install-size 20MB`,
	}
	in := a.invocation(command, bench.InFootprint, "max-install-size top format out", bench.MeasureFootprint)
	return in.onTargets(record.ViewTables, bench.MeasureFootprint)
}

func (a *app) checkCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "check [TARGET...]",
		Short: "Check that a server follows the MCP specification",
		Long: `Tests the protocol, error handling and authorization. Over stdio, it launches the server several
times. It exits with 1 if a required (MUST) check fails.

It only calls a tool if you name it with --call. In a call's arguments, the string "{{tool.path}}" is
replaced with that part of an earlier result.`,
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
		Use:   "load [TARGET...]",
		Short: "Measure call latency and throughput under load",
		Long: `Sends tools/list repeatedly, or the calls given with --call. With a fixed --rate, latency is measured
from the time when each request was due, so it includes any time spent in a queue.`,
		Example: `  mcpfine load 'node server.js' 'python server.py'
  mcpfine load --call 'search={"query":"disk"}' --concurrency 16 http://localhost:3000/mcp
  mcpfine load --rate 200 --duration 30s --max-p99 20ms --max-error-rate 0% 'node server.js'`,
	}
	in := a.invocation(command, bench.InLoad, "call duration concurrency rate format out", bench.MeasureLoad)
	return in.onTargets(record.ViewTables, bench.MeasureLoad)
}

func (a *app) soakCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "soak [TARGET...]",
		Short: "Find memory leaks, idle CPU use, blocking calls and orphaned processes",
		Long: `Repeats the calls given with --call, or tools/list if there are none. The calls are real, and are made
thousands of times. For Node and Python servers, it names the object that leaks.

A server without a leak takes up to a minute. Confirming a leak takes about three minutes.

It exits with 1 if it finds a problem.`,
		Example: `  mcpfine soak --call 'search={"query":"disk"}' 'node server.js'
  mcpfine soak --duration 5m --allow leak-abandoned http://localhost:3000/mcp`,
	}
	in := a.invocation(command, bench.InSoak, "call duration allow memory-cap format out", bench.MeasureSoak)
	return in.onTargets(record.ViewTables, bench.MeasureSoak)
}

func (a *app) smokeCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "smoke [TARGET...]",
		Short: "Call every tool in a sandbox, and see what the model gets when the backend fails",
		Long: `Calls every tool with generated arguments, or with those given by --call. The server runs in a sandbox,
where mcpfine stands in for every HTTP service: it returns errors, refuses connections and hangs. No
request leaves the sandbox, and no real key is needed. Each call gets 60 s, unless you set --timeout.

It exits with 1 if a tool reports a backend failure as a success, hangs, crashes, retries too fast or
leaks a key.`,
		Example: `  mcpfine smoke
  mcpfine smoke --env API_KEY=any-long-value --timeout 10s 'node server.js'
  mcpfine smoke --call 'search={"query":"disk"}' --allow no-timeout:search`,
	}
	in := a.invocation(command, bench.InSmoke, "call allow timeout env format out", bench.MeasureSmoke)
	return in.onTargets(record.ViewTables, bench.MeasureSmoke)
}

func (a *app) suiteCommand() *cobra.Command {
	in := a.invocation(&cobra.Command{
		Use:   "suite [FILE]",
		Short: "Run the measurements in a suite file, or the built-in SDK comparison",
		Long: `Runs every target and measurement that a suite file lists. Without FILE, it runs the built-in suite,
which compares one small server written with each MCP SDK.`,
		Example: `  mcpfine suite --out results
  mcpfine suite suite.yaml --runs 50`,
		Args: cobra.MaximumNArgs(1),
	}, bench.InSuite, "measure all runs format out",
		bench.MeasureStartup, bench.MeasureCold, bench.MeasureTokens, bench.MeasureWhy, bench.MeasureFootprint,
		bench.MeasureCheck, bench.MeasureSession, bench.MeasureLoad, bench.MeasureSoak, bench.MeasureSmoke, bench.MeasureHosts)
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
		if in.options.InstallOnly { // nothing is measured, so there are no figures to write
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
		Use:   "compare [BASE HEAD]",
		Short: "Fail a CI job if a change made the server worse",
		Long: `With no arguments, compares the working tree with the default branch, as mcpfine.yaml describes.
Otherwise compares BASE (before a change) with HEAD (after it): targets, suite files or saved runs.

Both sides are measured in the same rounds. It stops after 10 to 100 rounds, as soon as the result
is statistically clear, unless you set --runs. With --call, it also compares the calls' tokens,
latency and leaks.

It exits with 1 if HEAD is worse by more than a threshold, and with 3 if it cannot tell.

` + targetHelp(bench.InCompare),
		Example: `  mcpfine compare
  mcpfine compare 'node old/server.js' 'node new/server.js'
  mcpfine compare --base-ref origin/main --build 'npm ci && npm run build' 'node dist/server.js'
  mcpfine compare baseline/run.json 'node server.js' --format markdown`,
	}, bench.InCompare, "base-ref build call replay fail-on-breaking max-slowdown max-token-growth format out",
		bench.MeasureStartup, bench.MeasureTokens, bench.MeasureSession, bench.MeasureFootprint, bench.MeasureCheck,
		bench.MeasureLoad, bench.MeasureSoak, bench.MeasureSmoke, bench.MeasureHosts)
	in.command.RunE = func(_ *cobra.Command, args []string) error { return in.compare(args) }
	return in.command
}

func (in *invocation) compare(args []string) error {
	targets, err := in.targets(args)
	if err != nil {
		return err
	}
	// With no target or one folder, the other side is the default branch.
	isOneProject := len(targets) == 1 && (len(args) == 0 || isDir(args[0]))
	return in.measure(func(options mcpfine.Options) (*record.Run, error) {
		switch {
		case in.baseRef != "" && len(targets) <= 2 || isOneProject:
			return mcpfine.CompareAtRef(in.command.Context(), options, in.baseRef, targets[0], targets[len(targets)-1])
		case in.baseRef == "" && len(targets) == 2:
			return mcpfine.Compare(in.command.Context(), options, targets[0], targets[1])
		}
		return nil, errors.New("compare needs no target, BASE and HEAD, or --base-ref REF with one or two targets; " +
			"put quotes around a command that has spaces")
	})
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
