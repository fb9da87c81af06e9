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
  mcpfine report results/run.json --out figures
  mcpfine report shard-1/run.json shard-2/run.json --out all`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, paths []string) error {
			if err := o.check(); err != nil {
				return err
			}
			var runs []*record.Run
			for _, path := range paths {
				run, err := record.Read(path)
				if err != nil {
					return err
				}
				runs = append(runs, run)
			}
			run, err := record.Merge(runs...)
			if err != nil {
				return err
			}
			return a.write(run, &o)
		},
	}
	o.addFlags(command)
	return command
}
