package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const targetHelp = `A TARGET is one of:
  'node server.js --flag'    a command line, split as a shell would and run without one
  -- node server.js --flag   the same, as separate arguments
  https://host/mcp           a running server
  'npm:NAME@VERSION ARGS'    a package, installed once; also pypi:NAME@VERSION
  ./server-1.0.0.tgz         a package's file, installed alone; also .whl and .mcpb
  tools.json                 a saved tools/list reply (tokens and compare)
  --config FILE              every server in a host's config; without FILE, lists the configs found`

const (
	// groupKey is the annotation that holds the heading under which a flag is listed.
	groupKey    = "group"
	commonGroup = "Common flags"
	otherGroup  = "Other flags"
	helpWidth   = 100
)

func init() {
	cobra.EnableCommandSorting = false
	cobra.AddTemplateFunc("groupedFlags", groupedFlags)
}

func groupFlagsInHelp(root *cobra.Command) {
	const flat = "Flags:\n{{.LocalFlags.FlagUsages | trimTrailingWhitespaces}}"
	root.SetUsageTemplate(strings.Replace(root.UsageTemplate(), flat, "{{groupedFlags .}}", 1))
}

// groupedFlags lists a command's flags under their headings, the common ones first.
func groupedFlags(command *cobra.Command) string {
	titles, groups := []string{commonGroup}, map[string]*pflag.FlagSet{}
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		title := groupOf(flag)
		if !slices.Contains(titles, title) {
			titles = append(titles, title)
		}
		if groups[title] == nil {
			groups[title] = &pflag.FlagSet{}
		}
		groups[title].AddFlag(flag)
	})
	var blocks []string
	for _, title := range titles {
		if groups[title] != nil {
			blocks = append(blocks, title+":\n"+strings.TrimRight(groups[title].FlagUsagesWrapped(helpWidth), "\n"))
		}
	}
	if len(blocks) == 1 {
		return strings.Replace(blocks[0], otherGroup, "Flags", 1)
	}
	return strings.Join(blocks, "\n\n")
}

func groupOf(flag *pflag.Flag) string {
	if titles := flag.Annotations[groupKey]; len(titles) > 0 {
		return titles[0]
	}
	return otherGroup
}
