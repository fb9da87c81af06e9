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
		Short: "Record the traffic between a host and a server, to count its tokens",
		Long: `Put this command in a host's config in place of the server's command. It passes all input, output,
signals and the exit code through unchanged, and logs every message. Read the log with mcpfine report.

The log contains your conversation's data, so only you can read the file.`,
		Example: `  mcpfine tap --log /tmp/mcp.jsonl -- node server.js
  mcpfine report /tmp/mcp.jsonl
  mcpfine report --as-suite /tmp/mcp.jsonl`,
	}
	log := command.Flags().String("log", "", "append to `FILE`, as JSON Lines")
	command.Flags().SetInterspersed(false)
	command.RunE = func(_ *cobra.Command, argv []string) error {
		if *log == "" || len(argv) == 0 {
			return errors.New("tap needs a log file and a command, for example: mcpfine tap --log mcp.jsonl -- node server.js")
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
