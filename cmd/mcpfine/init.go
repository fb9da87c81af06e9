package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpfine/mcpfine"
	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/input"
	"github.com/mcpfine/mcpfine/internal/secret"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/project"
	"github.com/mcpfine/mcpfine/run/setup"
	"github.com/mcpfine/mcpfine/run/suite"
)

// initializer is the init command with its flags.
type initializer struct {
	*app
	service, build string
	options        mcpfine.Options
}

func (a *app) initCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "init [FOLDER | COMMAND]",
		Short: "Write mcpfine.yaml for this project, and a CI workflow",
		Long: `Finds the project's server and writes mcpfine.yaml, with its command, its build, its variables and an
example call for each tool. The other commands then need no arguments.

It starts the server once to list its tools. It does not call them, and it never overwrites a file.`,
		Example: `  mcpfine init
  mcpfine init --ci github
  mcpfine init --env API_KEY=secret 'node server.js --stdio'`,
		Args: cobra.MaximumNArgs(1),
	}
	i := &initializer{app: a}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&i.service, "ci", "", "also write a workflow for this `SERVICE`: "+strings.Join(setup.Services, " or "))
	flags.StringVar(&i.build, "build", "", "shell command `CMD` that installs and builds a fresh checkout (default: from the lock file)")
	flags.StringArrayVar(&i.options.Env, "env", nil, "a variable `K=V` that the server needs; the file refers to it by name")
	flags.BoolVar(&i.options.NoNetwork, "no-network", false, "start the server without network access")
	command.RunE = func(command *cobra.Command, args []string) error {
		return i.run(command.Context(), append(args, ".")[0])
	}
	return command
}

func (i *initializer) run(ctx context.Context, target string) error {
	if err := errors.Join(input.OneOf("--ci", setup.Services, i.service), bench.ValidateEnv(i.options.Env)); err != nil {
		return err
	}
	folder := "."
	if isDir(target) {
		folder = filepath.Clean(target)
	}
	path := filepath.Join(folder, suite.ProjectFile)
	if _, err := os.Lstat(path); err == nil {
		i.say("", path+" already exists, and was left unchanged.")
	} else if err := i.writeSuiteFile(ctx, folder, target); err != nil {
		return err
	}
	if i.service != "" {
		if err := i.writeWorkflow(ctx, folder); err != nil {
			return err
		}
	}
	compare := "mcpfine compare"
	if folder != "." {
		compare += " " + launcher.Join([]string{folder})
	}
	i.say("", "Next: commit the new files. To compare your working tree with the default branch now, run:\n    "+compare)
	return nil
}

func (i *initializer) writeSuiteFile(ctx context.Context, folder, target string) error {
	server, err := i.server(folder, target)
	if err != nil {
		return i.withChoices(err, target)
	}
	isReal := func(value string) bool { return !strings.Contains(value, launcher.Placeholder) }
	secrets := secret.InArgs(append(slices.Clone(server.Command), server.Build))
	for _, word := range server.Command {
		secrets = append(secrets, secret.InIdentifier("", word)...)
	}
	if slices.ContainsFunc(secrets, isReal) {
		return errors.New("the command contains a secret, which must not be saved; pass it to the server with --env NAME=VALUE instead")
	}
	var tools []record.Item
	if server.NotReady != "" {
		i.say("warning: ", "the file has no example calls, because the server cannot start yet: "+server.NotReady)
	} else {
		tools, err = i.listTools(ctx, &server)
	}
	if err != nil {
		return err
	}
	content, err := setup.SuiteFile(ctx, folder, server, tools)
	if err != nil {
		return err
	}
	if server.NotReady == "" && server.BuiltCommand != nil && server.BuiltCommand[0] != server.Command[0] {
		i.say("warning: ", "the file starts "+server.BuiltCommand[0]+", which only exists after this build: "+server.Build)
	}
	return i.create(filepath.Join(folder, suite.ProjectFile), content)
}

// server returns the server to write. If the user gave a command, the project's files still supply its build and variables.
func (i *initializer) server(folder, target string) (server project.Server, err error) {
	if isDir(target) {
		server, err = project.FindOne(folder)
	} else {
		server, err = project.WithCommand(target)
	}
	if i.build != "" && i.build != server.Build {
		server.Build, server.BuiltCommand = i.build, nil
	}
	for _, pair := range i.options.Env {
		name, value, _ := strings.Cut(pair, "=")
		server.Variables = slices.DeleteFunc(server.Variables, func(v project.Variable) bool { return v.Name == name })
		variable := project.Given(name, value)
		server.Variables = append(server.Variables, variable)
		if variable.Fallback != value && !secret.IsName(name) {
			i.say("warning: ", name+" gets a placeholder when it is not set, because its value could be a secret. "+
				"If it is not a secret, replace the placeholder in "+suite.ProjectFile+" with the value.")
		}
	}
	return server, err
}

// listTools starts the server with the fallback of every variable, as CI will when it has no secrets.
func (i *initializer) listTools(ctx context.Context, server *project.Server) ([]record.Item, error) {
	i.say("", "Starting "+launcher.Join(server.Command)+" to list its tools.")
	options := mcpfine.Options{Measure: []string{bench.MeasureTools}, NoNetwork: i.options.NoNetwork}
	for _, variable := range server.Variables {
		options.Env = append(options.Env, variable.Name+"="+variable.Fallback)
	}
	target := mcpfine.Command(server.Command[0], server.Command[1:]...)
	target.Dir = server.Dir
	run, err := mcpfine.Measure(ctx, options, target)
	switch {
	case err != nil:
		return nil, err
	case run.Interrupted:
		return nil, interrupted
	case server.Supply(run.Targets[0].Error):
		return i.listTools(ctx, server)
	case run.Targets[0].Error != nil:
		i.printFailure(run.Targets[0].Name, run.Targets[0].Error, false)
		i.say("", "Nothing was written. Fix the error above, or give init the right command and --env flags.")
		return nil, notMeasured
	}
	i.say("", "The server has "+show.Plural(run.Targets[0].Tools.Count, "tool")+".")
	return run.Targets[0].Tools.Items, nil
}

func (i *initializer) writeWorkflow(ctx context.Context, folder string) error {
	file, err := suite.Read(filepath.Join(folder, suite.ProjectFile))
	if err != nil {
		return err
	}
	workflow, err := setup.NewWorkflow(ctx, i.service, folder, file)
	if err != nil {
		return fmt.Errorf("--ci: %w", err)
	}
	if err := i.create(workflow.Path, workflow.Content); err != nil {
		return err
	}
	if workflow.Include != "" {
		i.say("", "Add this to your .gitlab-ci.yml:\n    include:\n      - local: "+workflow.Include)
	}
	return nil
}

func (i *initializer) create(path string, content []byte) error {
	created, err := setup.Create(path, content)
	switch {
	case created:
		i.say("", "Wrote "+path)
	case err == nil:
		i.say("", path+" already exists, and was left unchanged.")
	}
	return err
}
