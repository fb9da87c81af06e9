package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine"
	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/secret"
	"github.com/mcpfine/mcpfine/launcher"
)

// find returns the server in a folder, and tells the user how it will be started.
func (in *invocation) find(dir string) (mcpfine.Target, error) {
	target, how, err := mcpfine.Find(dir)
	if err != nil {
		return target, in.withChoices(err, dir)
	}
	in.say("", secret.NewMasker(secret.InArgs(strings.Fields(how))...).Text(how))
	return target, nil
}

// withChoices turns an error about several servers into a list of commands to paste. typed is the folder that was searched.
func (a *app) withChoices(err error, typed string) error {
	ambiguous, isAmbiguous := errors.AsType[*mcpfine.AmbiguousError](err)
	if !isAmbiguous {
		return err
	}
	message := fmt.Sprintf("there are %d servers here. Choose one:", len(ambiguous.Choices))
	for _, choice := range ambiguous.Choices {
		message += "\n    " + a.commandWith(typed, choice)
	}
	return errors.New(message)
}

// commandWith returns the user's command line with one argument replaced. If it lacks that argument, the new one is added.
func (a *app) commandWith(old, replacement string) string {
	args := slices.Clone(a.args)
	if i := slices.Index(args[1:], old); i >= 0 {
		args[i+1] = replacement
	} else {
		args = append(args, replacement)
	}
	secret.Only(secret.InArgs(args)).Scrub(&args)
	return "mcpfine " + launcher.Join(args)
}

// findInFolders replaces each target that is a folder with the server in it. If only the install size is measured, a folder needs
// no server, and stays as it is.
func (in *invocation) findInFolders(targets []mcpfine.Target) error {
	if slices.Equal(in.options.Measure, []string{bench.MeasureFootprint}) {
		return nil
	}
	for i, typed := range targets {
		if typed.Folder() == "" {
			continue
		}
		found, err := in.find(typed.Folder())
		if err != nil {
			return err
		}
		found.Name, found.Variant = cmp.Or(typed.Name, found.Name), typed.Variant
		targets[i] = found
	}
	return nil
}

// packageName matches a package name with an optional version. Its groups are the name and the version.
var packageName = lazy.Regexp(`^((?:@[a-z0-9][\w.-]*/)?[A-Za-z0-9][\w-]*)(?:(?:@|==)([\w.+-]+))?$`)

// suggestPackages prints the commands that would measure a package, for each argument that looks like a package name and is not a
// program. It installs nothing, because the name could be a typo or belong to a stranger.
func (a *app) suggestPackages(run *record.Run) {
	for _, arg := range a.args[1:] {
		program, _, hasArguments := strings.Cut(arg, " ")
		match := packageName().FindStringSubmatch(program)
		isMissing := func(t *record.Target) bool {
			return t.Error != nil && strings.HasPrefix(t.Error.Message, "cannot run "+program+":")
		}
		// A missing program that has arguments, as in "deno run server.ts", is more likely a runtime than a package.
		isARuntime := hasArguments && !strings.Contains(program, "mcp") && !strings.HasPrefix(program, "@")
		if match == nil || isARuntime || !slices.ContainsFunc(run.Targets, isMissing) {
			continue
		}
		spec := strings.TrimSuffix(match[1]+"@"+match[2], "@") + strings.TrimPrefix(arg, program)
		a.say("", "If "+match[1]+" is a published package, install and measure it with:")
		if !strings.Contains(program, "==") {
			a.say("    ", a.commandWith(arg, "npm:"+spec))
		}
		if !strings.HasPrefix(program, "@") {
			a.say("    ", a.commandWith(arg, "pypi:"+spec))
		}
	}
}
