package install

import (
	"context"
	"fmt"
	"strings"

	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/secret"
)

// With a Sandbox, a published package is installed in two steps. The package manager fetches it with the network, and runs
// none of its code. All that may run its code then runs in the sandbox, without the user's variables.

// fetchOnly keeps the package managers from running a package's code. npm would build a dependency from git, and pip one
// that has no wheel, whatever else they are told.
var fetchOnly = []string{
	"npm_config_ignore_scripts=true", "npm_config_allow_git=none", "npm_config_git=false", "PIP_ONLY_BINARY=:all:", "UV_NO_BUILD=1",
	"UV_COMPILE_BYTECODE=0",
}

// harmless are the variables that a package's own code is given. The last keeps a user's wish that no script be run.
var harmless = lazy.Regexp(`^(?i:PATH|HOME|TMPDIR|LANG|LC_\w+|LD_LIBRARY_PATH|npm_config_ignore_scripts)$`)

// isSealed is false of the built-in servers, which are mcpfine's own, and of programs, which run no script anyway.
func (in *Installer) isSealed(j *job) bool {
	return in.Sandbox != nil && j.Source == nil && !j.IsProgram
}

// fetch runs a step that downloads.
func (in *Installer) fetch(ctx context.Context, j *job, dir string, argv ...string) error {
	command := proc.Command{Argv: argv, Dir: dir, Env: in.toolEnv()}
	if in.isSealed(j) {
		command.Env = append(command.Env, fetchOnly...)
	}
	_, err := proc.Run(ctx, command)
	return in.explainSeal(j, err)
}

// runPackage runs a step in which the package's own code may run. Any start of its Python is one, by way of a .pth file.
func (in *Installer) runPackage(ctx context.Context, j *job, dir string, argv ...string) (string, error) {
	if !in.isSealed(j) {
		return in.run(ctx, dir, argv...)
	}
	command := in.Sandbox.Keeping(dir, in.uvCache()).Confine(proc.Command{Argv: argv, Dir: dir, Env: in.toolEnv()})
	command.Inherits = func(name, value string) bool {
		// uv keeps its cache by index, so it must know which.
		isIndex := strings.HasPrefix(name, "UV_") && strings.Contains(name, "INDEX") && len(secret.InSetting(name, value)) == 0
		return harmless().MatchString(name) || isIndex
	}
	outcome, err := proc.Run(ctx, command)
	return strings.TrimSpace(outcome.Stdout), in.explainSeal(j, err)
}

func (in *Installer) explainSeal(j *job, err error) error {
	if err == nil || !in.isSealed(j) {
		return err
	}
	return fmt.Errorf("%w; under --no-network or --sandbox nothing is built from source or git, and install scripts have no network, "+
		"so if it needs that and you trust it, run --install-only first without that flag", err)
}

// installOnce is once for a package's own folder. A sealed install may lack what a script would have downloaded, so it is
// kept apart. An ordinary one that is there already serves as well.
func (in *Installer) installOnce(j *job, name string, key []string, build buildStep) (string, error) {
	if in.isSealed(j) && !isComplete(in.folderOf(name, key)) {
		key = append(key, "sealed")
	}
	return in.once(j.ctx, name, key, build)
}
