package main

import (
	"github.com/spf13/cobra"

	"github.com/mcpfine/mcpfine/bench/record"
)

func (a *app) reportCommand() *cobra.Command {
	var o output
	command := &cobra.Command{
		Use:   "report RUN.json...",
		Short: "Tables, charts and a page from saved runs; starts no server",
		Example: `  mcpfine report results/run.json --format markdown
  mcpfine report results/run.json --out figures`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, paths []string) error {
			if err := o.check(); err != nil {
				return err
			}
			run, err := record.Read(paths[0])
			if err != nil {
				return err
			}
			return a.write(run, &o)
		},
	}
	o.addFlags(command)
	return command
}
