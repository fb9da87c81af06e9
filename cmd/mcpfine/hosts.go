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
		Use:   "hosts TARGET...",
		Short: "What real hosts give the model: tokens, what is lost, and what arrives of a result",
		Long: `Runs real hosts against a model that mcpfine plays, with no key and a scratch home. They talk to a
stand-in that repeats what the target said, so none can call a real tool. Each host is fetched from
npm once; all five take 1.5 GB.`,
		Example: `  mcpfine hosts 'node server.js'
  mcpfine hosts --host claude-code,gemini --call 'search={"query":"disk"}' -- python server.py
  mcpfine hosts --host codex,codex@latest tools.json
  mcpfine hosts --install-only`,
	}
	in := a.invocation(command, bench.InHosts, "host call install-only max-host-tokens format out",
		bench.MeasureHosts, bench.MeasureTools, bench.MeasureCalls)
	in.onTargets(record.ViewHosts, bench.MeasureHosts)
	measure := command.RunE
	command.RunE = func(command *cobra.Command, args []string) error {
		if in.options.InstallOnly && len(args) == 0 && in.config == "" {
			args = []string{"hosts"} // a target in name only, which is never started
		}
		return measure(command, args)
	}
	return command
}

// hostSetting is --host. One id alone says whose rules apply. Under hosts, or with a version or several ids, it says which to run.
func (in *invocation) hostSetting() bench.Setting {
	setting := bench.Setting{
		Flag: "host", With: bench.OnServers, Idle: in.aHostsRules, Default: "told from the config",
		Usage: "the host whose rules and limits apply: " + strings.Join(hosts.IDs(), ", "),
	}
	runsHosts := in.kind == bench.InHosts
	if runsHosts {
		setting.Usage, setting.Default = "the hosts to run, each as `ID` or ID@VERSION: "+strings.Join(hosts.Runnable(), ", "), "all"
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
