package main

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/launcher/connection"
	"github.com/mcpfine/mcpfine/launcher/hostconfig"
)

// allowBareConfig lets --config be given without a file, which the flag library cannot express.
func allowBareConfig(args []string) []string {
	args = append([]string{}, args...)
	for i, arg := range args {
		if arg == "--" {
			break
		}
		if arg == "--config" && (i+1 == len(args) || strings.HasPrefix(args[i+1], "-")) {
			args[i] = "--config="
		}
	}
	return args
}

// listConfigs prints the host config files on this machine, with the servers in each.
func (a *app) listConfigs() error {
	found, masker := hostconfig.Find(), connection.NewMasker(nil)
	if len(found) == 0 {
		a.say("", "No MCP host config was found in this folder or your home folder. Name one with --config FILE.")
		return nil
	}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	for _, location := range found {
		var names []string
		targets, err := hostconfig.Read(location.Path, nil)
		for _, target := range targets {
			names = append(names, target.Name)
		}
		if err != nil {
			names = []string{"(" + strings.TrimPrefix(err.Error(), location.Path+": ") + ")"}
		}
		servers := show.Inert(show.Clip(strings.Join(names, ", "), 60))
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\n", location.Host, show.Inert(masker.Text(location.Path)), servers)
	}
	err := table.Flush()
	a.say("", "No server was started. To measure the servers in one of these files, use --config FILE.")
	return err
}
