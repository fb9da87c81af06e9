package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/mcpfine/mcpfine/internal/secret"
	"github.com/mcpfine/mcpfine/run/tap"
)

func (a *app) tapCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "tap --log FILE -- COMMAND",
		Short: "Sit between a host and a server; record and weigh what passes",
		Long: `Put this in a host's config in place of the server. Bytes, stderr, signals and the exit status pass
unchanged. The log holds the conversation's data, and is readable by its owner alone.`,
		Example: `  mcpfine tap --log /tmp/mcp.jsonl -- node server.js
  mcpfine report /tmp/mcp.jsonl
  mcpfine report --as-suite /tmp/mcp.jsonl`,
	}
	log := command.Flags().String("log", "", "append to `FILE`, as JSON Lines")
	command.Flags().SetInterspersed(false)
	command.RunE = func(_ *cobra.Command, argv []string) error {
		if *log == "" || len(argv) == 0 {
			return errors.New("give a log and a command, as in: mcpfine tap --log mcp.jsonl -- node server.js")
		}
		state, err := tap.Run(argv, *log, tap.Streams{Stdin: os.Stdin, Stdout: a.stdout, Stderr: os.Stderr})
		if err != nil {
			a.say("mcpfine tap: ", secret.NewMasker(secret.InArgs(argv)...).Text(err.Error()))
			return notMeasured
		}
		return exitStatus(tap.ExitLike(state))
	}
	return command
}
