package main

import (
	"github.com/spf13/cobra"

	"github.com/mcpfine/mcpfine/internal/suite"
)

func (a *app) tokensCommand() *cobra.Command {
	m := a.newMeasuring(&cobra.Command{
		Use:   "tokens TARGET...",
		Short: "Where the tokens go, and which can be removed",
		Long:  "Counts a server's listings, resource bodies and errors. It calls a real tool only if --call names it.",
		Example: `  mcpfine tokens 'node server.js'
  mcpfine tokens tools.json --format json
  mcpfine tokens --call 'search={"query":"disk"}' -- python server.py`,
	})
	m.addCallFlag(m.command)
	m.addBudgetFlags("max-tokens", "max-tool-tokens")
	m.hide("runs", "warmup", "seed")
	return m.runOnTargets(suite.Tokens)
}
