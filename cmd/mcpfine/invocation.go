package main

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpfine/mcpfine"
	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/measurements"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/report"
)

// settings holds the values of the flags. Most of them go straight into the library's options.
type settings struct {
	options mcpfine.Options
	report  mcpfine.ReportOptions

	names, servers, parameters     []string
	config, baseRef, slim, patch   string
	calls, expectations            []string
	repeat, context                int
	figures                        []mcpfine.Figure
	currency, figuresFile, commits string
	last                           int
	asSuite, noRemedies            bool
	price                          float64
}

// invocation is one command with its flags.
type invocation struct {
	*app
	settings
	command *cobra.Command
	kind    bench.Commands
	// measures lists the measurements that the command can make, and offered has the setting behind each of its flags.
	measures  []string
	offered   []bench.Setting
	readLater []func() error
	readsLogs bool
}

// invocation adds to a command the flags for its kind and for its measurements. common names the flags that --help shows.
func (a *app) invocation(command *cobra.Command, kind bench.Commands, common string, measures ...string) *invocation {
	in := &invocation{app: a, command: command, kind: kind, measures: measurements.WithParts(measures)}
	if a.runsOtherCommand(command) {
		return in
	}
	command.Flags().SortFlags = false
	for _, group := range in.flagGroups() {
		for _, setting := range group.settings {
			if setting.With != 0 && setting.With&kind == 0 {
				continue
			}
			if shared := slices.IndexFunc(in.offered, func(s bench.Setting) bool { return s.Flag == setting.Flag }); shared >= 0 {
				in.offered[shared].Unused = bench.AnyOf(in.offered[shared].Unused, setting.Unused)
				continue
			}
			in.declare(setting)
			in.offered = append(in.offered, setting)
			in.listUnder(group.title, setting.Flag)
			if setting.IsBudget {
				in.listUnder(budgetGroup, setting.Flag)
			}
		}
	}
	in.listUnder(commonGroup, strings.Fields(common)...)
	_ = command.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(report.Formats(), cobra.ShellCompDirectiveNoFileComp))
	return in
}

// runsOtherCommand reports whether the first argument names a different command. Skipping that command's flags saves startup time.
func (a *app) runsOtherCommand(command *cobra.Command) bool {
	if len(a.args) == 0 || a.args[0] == "help" || strings.HasPrefix(a.args[0], "-") || strings.HasPrefix(a.args[0], "_") {
		return false
	}
	return a.args[0] != command.Name() && a.args[0] != "completion"
}

func (in *invocation) measuresAny(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(in.measures, name) })
}

func (in *invocation) listUnder(title string, names ...string) {
	for _, name := range names {
		in.command.Flags().Lookup(name).Annotations = map[string][]string{groupKey: {title}}
	}
}

func (in *invocation) given(flag string) bool { return in.command.Flags().Changed(flag) }

// measure completes the options, makes one call to the library, and shows the run.
func (in *invocation) measure(call func(mcpfine.Options) (*record.Run, error)) error {
	options, err := in.completeOptions()
	if err := errors.Join(err, in.checkFlags()); err != nil {
		return err
	}
	bar := &progress{app: in.app, lastLine: time.Now()}
	options.Progress = bar.show
	run, err := call(options)
	bar.clear()
	if err != nil {
		return err
	}
	run.Version = currentVersion()
	if err := errors.Join(in.show(run), in.writeSlim(run), in.writePatch(run), in.writeFigures(run)); err != nil {
		return err
	}
	in.suggestPackages(run)
	return statusOf(run.Verdict)
}

func (in *invocation) completeOptions() (options mcpfine.Options, err error) {
	for _, read := range in.readLater {
		if err := read(); err != nil {
			return options, err
		}
	}
	options = in.options
	options.Args, options.Patch = in.args, in.patch != ""
	options.Planned = in.checkPlan
	options.Calls, err = parseCalls(in.calls, in.expectations, in.repeat)
	return options, err
}
