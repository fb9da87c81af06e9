package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/mcpfine/mcpfine"
	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
)

func (a *app) historyCommand() *cobra.Command {
	in := a.invocation(&cobra.Command{
		Use:   "history (--commits A..B TARGET | --last N PACKAGE | RUN.json...)",
		Short: "Find the commit or version that made a server worse",
		Long: `Builds each commit, or installs each version, and measures them all in the same rounds. Each change
is confirmed against the previous commit or version with the same test that compare uses. Long
ranges are bisected, and your checkout is not modified.

You can also give saved runs. Their tokens and sizes can be compared, but their times cannot.`,
		Example: `  mcpfine history --commits HEAD~1.. --build 'npm ci && npm run build' 'node dist/server.js'
  mcpfine history --last 4 'npm:@modelcontextprotocol/server-filesystem .'
  mcpfine history baseline/run.json results/run.json --out trend`,
	}, bench.InHistory, "commits last build call format out",
		bench.MeasureStartup, bench.MeasureTokens, bench.MeasureSession, bench.MeasureFootprint)
	in.command.RunE = func(command *cobra.Command, args []string) error {
		if !in.given("commits") && !in.given("last") {
			return in.historyOfRuns(args)
		}
		targets, err := in.targets(args)
		if err != nil {
			return err
		}
		if len(targets) != 1 || in.given("commits") && in.given("last") {
			return errors.New("history needs one TARGET, and either --commits or --last; put quotes around a command that has spaces")
		}
		return in.measure(func(options mcpfine.Options) (*record.Run, error) {
			if in.given("last") {
				return mcpfine.HistoryOfVersions(command.Context(), options, in.last, targets[0])
			}
			return mcpfine.HistoryOfCommits(command.Context(), options, in.commits, targets[0])
		})
	}
	return in.command
}

func (in *invocation) historyOfRuns(paths []string) error {
	var inputs []mcpfine.Target
	for _, path := range paths {
		inputs = append(inputs, mcpfine.Saved(path))
	}
	if err := in.checkInputsAreSafe(inputs); err != nil {
		return err
	}
	return in.measure(func(options mcpfine.Options) (*record.Run, error) { return mcpfine.HistoryOfRuns(options, paths...) })
}
