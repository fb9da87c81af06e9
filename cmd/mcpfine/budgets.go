package main

import "github.com/spf13/pflag"

// addBudgetFlags adds the named flags, each a limit that fails the command with status 1.
func (m *measuring) addBudgetFlags(names ...string) {
	b, all := &m.settings.Override.Budgets, pflag.NewFlagSet("budgets", pflag.ContinueOnError)
	all.IntVar(&b.Tokens, "max-tokens", 0, "budget for a catalogue's tokens")
	all.IntVar(&b.ToolTokens, "max-tool-tokens", 0, "budget for each tool's tokens")
	all.DurationVar(&b.Startup, "max-startup", 0, "budget for the median start-up, such as 500ms")
	all.Var(&b.Memory, "max-memory", "budget for the median memory, such as 80MB")
	all.Var(&b.InstallSize, "max-install-size", "budget for the install, such as 20MB")
	all.DurationVar(&b.P99, "max-p99", 0, "budget for p99 latency, such as 20ms")
	all.Var(&b.ErrorRate, "max-error-rate", "budget for failed requests, such as 0.1%")
	for _, name := range names {
		m.command.Flags().AddFlag(all.Lookup(name))
	}
}
