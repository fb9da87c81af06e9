package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mcpfine/mcpfine/bench"
)

// targetHelp lists the kinds of target that the commands accept.
func targetHelp(commands bench.Commands) string {
	text := "A TARGET is one of:"
	for _, kind := range []struct {
		with             bench.Commands
		example, meaning string
	}{
		{bench.TypedTargets, "(none), or a folder", "the project's server, from mcpfine.yaml, package.json and so on"},
		{bench.TypedTargets, "server.py, dist/index.js", "a script, run with its project's Python or Node"},
		{bench.TypedTargets, "'node server.js --flag'", "a command, in quotes (it is not run through a shell)"},
		{bench.TypedTargets, "-- node server.js --flag", "the same command, as separate arguments"},
		{bench.Connecting, "https://host/mcp", "the URL of a running server"},
		{bench.TypedTargets, "'npm:NAME@VERSION ARGS'", "a package, which is installed once; also pypi:NAME@VERSION"},
		{bench.TypedTargets, "./server-1.0.0.tgz", "a package file; also .whl and .mcpb"},
		{bench.InTokens | bench.InHosts | bench.InCompare, "tools.json", "a saved tools/list response (for tokens, hosts and compare)"},
		{bench.Standalone, "--config FILE", "every server in a host's config; without FILE, lists the configs found"},
	} {
		if kind.with&commands != 0 {
			text += fmt.Sprintf("\n  %-26s %s", kind.example, kind.meaning)
		}
	}
	return text
}

const exitCodeHelp = `Exit codes:
  0    success
  1    a threshold or budget was exceeded, or a required check failed
  2    invalid arguments, or a file could not be read
  3    a target could not be measured, or a comparison was inconclusive
  130  interrupted`

const (
	// groupKey is the annotation that holds the heading under which a flag is listed.
	groupKey    = "group"
	commonGroup = "Common flags"
	otherGroup  = "Other flags"
	helpWidth   = 100
)

func init() { cobra.EnableCommandSorting = false }

// installHelp makes "COMMAND --help" show the common flags, and "mcpfine help COMMAND" show them all.
func (a *app) installHelp(root *cobra.Command) {
	root.SetHelpFunc(func(command *cobra.Command, _ []string) {
		isFull := len(a.args) > 0 && a.args[0] == "help"
		blocks := []string{cmp.Or(command.Long, command.Short)}
		if command == root {
			blocks = append(blocks, rootHelp(root, isFull)...)
		} else {
			blocks = append(blocks, commandHelp(command, isFull)...)
		}
		_, _ = fmt.Fprintln(a.stdout, strings.Join(blocks, "\n\n"))
	})
}

func rootHelp(root *cobra.Command, isFull bool) []string {
	blocks := []string{"Examples:\n" + root.Example}
	for _, group := range root.Groups() {
		blocks = append(blocks, group.Title+commandList(root, group.ID))
	}
	if isFull {
		blocks = append(blocks, "Other commands:"+commandList(root, ""), targetHelp(bench.TypedTargets), exitCodeHelp)
		blocks = append(blocks, flagBlocks(root)...)
		return append(blocks, `Run "mcpfine help COMMAND" for all the flags of a command.`)
	}
	return append(blocks, `Run "mcpfine COMMAND --help" for a command's examples and common flags.
Run "mcpfine help" for the kinds of target, the exit codes and shell completion.`)
}

// commandList returns a line for each subcommand in a group.
func commandList(parent *cobra.Command, group string) (lines string) {
	for _, command := range parent.Commands() {
		if command.GroupID == group && !command.Hidden {
			lines += fmt.Sprintf("\n  %-11s %s", command.Name(), command.Short)
		}
	}
	return lines
}

func commandHelp(command *cobra.Command, isFull bool) []string {
	blocks := []string{"Usage:\n  " + command.UseLine()}
	if command.HasSubCommands() {
		blocks = append(blocks, "Commands:"+commandList(command, ""))
	}
	if command.Example != "" {
		blocks = append(blocks, "Examples:\n"+command.Example)
	}
	flags := flagBlocks(command)
	if isFull || len(flags) == 1 {
		return append(blocks, flags...)
	}
	return append(blocks, flags[0], fmt.Sprintf(`Run "mcpfine help %s" to see all flags.`, command.Name()))
}

// flagBlocks returns the help for each group of a command's flags, starting with the common flags.
func flagBlocks(command *cobra.Command) (blocks []string) {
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
	for _, title := range titles {
		if groups[title] == nil {
			continue
		}
		usages := strings.TrimRight(groups[title].FlagUsagesWrapped(helpWidth), "\n")
		if len(groups) == 1 {
			title = "Flags"
		}
		blocks = append(blocks, title+":\n"+usages)
	}
	return blocks
}

func groupOf(flag *pflag.Flag) string {
	if titles := flag.Annotations[groupKey]; len(titles) > 0 {
		return titles[0]
	}
	return otherGroup
}
