package mcpfine

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/paths"
	"github.com/mcpfine/mcpfine/internal/warning"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/project"
	"github.com/mcpfine/mcpfine/run/plan"
	"github.com/mcpfine/mcpfine/run/suite"
)

// AmbiguousError is the error of Find for a folder that has several servers. Its Choices are targets, as ParseTarget reads them.
type AmbiguousError = project.AmbiguousError

// Find returns the server in a project's folder, and a sentence that says how it will be started. It uses the folder's mcpfine.yaml if
// there is one, and otherwise files such as server.json, package.json, pyproject.toml and go.mod. It builds and installs nothing.
//
// A required variable that is not set gets a placeholder, and the server then runs without network access.
func Find(dir string) (target Target, how string, err error) {
	dir = filepath.Clean(dir)
	if paths.Exists(dir, suite.ProjectFile) {
		path := filepath.Join(dir, suite.ProjectFile)
		return Target{suite: func() (plan.Source, error) { return readProjectFile(dir, path) }}, "Using " + path + ".", nil
	}
	if paths.Exists(dir, "mcpfine.yml") {
		return Target{}, "", fmt.Errorf("%s would be ignored; rename it to %s", filepath.Join(dir, "mcpfine.yml"), suite.ProjectFile)
	}
	server, err := project.FindOne(dir)
	if err != nil {
		return Target{}, "", err
	}
	if server.Dir != dir && paths.Exists(server.Dir, suite.ProjectFile) {
		return Find(server.Dir)
	}
	target = Target{Dir: server.Dir}.starting(dir, server)
	how = "Found the server: " + launcher.Join(server.Command)
	if server.Dir != "." {
		target.Name, how = filepath.ToSlash(server.Dir), "Found the server in "+server.Dir+": "+launcher.Join(server.Command)
	}
	return target, how + " (from " + target.entry.Found.In + ")", nil
}

// starting returns the target, set to start a server that was found in or below a folder.
func (t Target) starting(folder string, server project.Server) Target {
	found := &plan.Found{Folder: folder, In: strings.Join(server.Sources, ", and "), Build: plan.BuildIn(server.Dir, server.Build)}
	t.entry, t.found = &plan.Entry{Command: server.Command, Env: map[string]string{}, Found: found}, &server
	for _, variable := range server.Variables {
		t.entry.Env[variable.Name] = variable.Reference()
	}
	return t
}

// measureFound measures a target that Find worked out. If the server refuses to start and says what it lacks, it is given that, and
// tried again.
func measureFound(ctx context.Context, options Options, target Target) (*record.Run, error) {
	guessed := target.found.Command
	for {
		run, err := measureOnce(ctx, options, target)
		if err != nil {
			return nil, err
		}
		server, result := *target.found, run.Targets[0]
		if run.Interrupted || !server.Supply(result.Error) {
			if added := server.Command[len(guessed):]; len(added) > 0 {
				result.Warn(warning.AddedArguments, "the server asked for more arguments, so mcpfine added these: "+launcher.Join(added))
			}
			return run, nil
		}
		target, options.Planned = target.starting(target.entry.Found.Folder, server), nil
	}
}

func readProjectFile(dir, path string) (plan.Source, error) {
	source, err := suite.Read(path)
	for i := range source.Entries {
		source.Entries[i].Found = &plan.Found{Folder: dir, In: suite.ProjectFile, Build: source.Build}
	}
	return source, err
}

func notReady(server project.Server) error {
	if server.Build == "" {
		return fmt.Errorf("the server cannot start, because %s; build it, or give the command that starts it", server.NotReady)
	}
	return fmt.Errorf("the server cannot start yet, because %s. To install and build it, run:\n    %s", server.NotReady,
		plan.BuildIn(server.Dir, server.Build))
}

// sourceForCheckouts is like source, for a target that will run in fresh checkouts instead of the user's own. build is the user's
// --build. A build that mcpfine has only worked out is never run unasked.
func (t Target) sourceForCheckouts(build string) (plan.Source, error) {
	if t.found == nil {
		return t.source()
	}
	entry, server := *t.entry, *t.found
	if build == "" && entry.Found.Build != "" {
		return plan.Source{}, fmt.Errorf("each commit has to be installed and built in a fresh copy. To save the build command in %s, run:"+
			"\n    mcpfine init\nor add this flag:\n    %s", suite.ProjectFile, launcher.Join([]string{"--build", entry.Found.Build}))
	}
	if build == entry.Found.Build && server.BuiltCommand != nil {
		entry.Command = server.BuiltCommand
	}
	t.entry, t.found = &entry, nil
	return t.source()
}
