package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/launcher/hosts"
)

func (a *app) hostsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "hosts [TARGET...]",
		Short: "Show what Claude Code, Codex and other hosts really send to the model",
		Long: `Runs real MCP hosts against a mock model, with no API key and a temporary home folder. Reports the
tokens that each host sends, what it drops or truncates, and how much of a result reaches the model.
For hosts with tool search, it also tests whether the search finds each tool.

The hosts talk to a replay of your server, so they cannot call a real tool. Each host is downloaded
from npm once. All five take 1.5 GB.`,
		Example: `  mcpfine hosts 'node server.js'
  mcpfine hosts --host claude-code,gemini --call 'search={"query":"disk"}' -- python server.py
  mcpfine hosts --host codex,codex@latest tools.json
  mcpfine hosts --queries queries.json 'node server.js'
  mcpfine hosts --install-only`,
	}
	in := a.invocation(command, bench.InHosts, "host queries call install-only max-host-tokens format out",
		bench.MeasureHosts, bench.MeasureTools, bench.MeasureCalls)
	in.onTargets(record.ViewHosts, bench.MeasureHosts)
	measure := command.RunE
	command.RunE = func(command *cobra.Command, args []string) error {
		if in.options.InstallOnly && len(args) == 0 && in.config == "" {
			args = []string{"hosts"} // a placeholder target, which is never started
		}
		return measure(command, args)
	}
	return command
}

// hostSetting returns the --host flag. A single id selects whose rules and limits apply. In the hosts command, or with a version or
// several ids, it selects the hosts to run.
func (in *invocation) hostSetting() bench.Setting {
	setting := bench.Setting{
		Flag: "host", With: bench.OnServers, Unused: in.aHostsRules,
		Usage: "apply the rules and limits of this host: " + strings.Join(hosts.IDs(), ", "),
	}
	if in.kind&bench.Standalone != 0 {
		setting.Default = "detected from --config"
	}
	runsHosts := in.kind == bench.InHosts
	if runsHosts {
		setting.Usage, setting.Default = "hosts to run, each as `ID` or ID@VERSION: "+strings.Join(hosts.Runnable(), ", "), "all"
	}
	setting.Into = bench.Parsed{Kind: "string", Set: func(text string) error {
		if runsHosts || in.measuresAny(bench.MeasureHosts) && strings.ContainsAny(text, ",@") {
			in.options.Hosts = append(in.options.Hosts, strings.Split(text, ",")...)
		} else {
			in.options.Host = text
		}
		return nil
	}}
	return setting
}
