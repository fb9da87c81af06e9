package install

import (
	"context"
	"fmt"
	"strings"

	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/secret"
)

// With a Sandbox, a published package is installed in two steps. First the package manager downloads it without running any of
// its code. Then every step that may run its code runs in the sandbox, without the user's environment variables.

// fetchOnly keeps package managers from running a package's code. It also forbids git dependencies and packages without a wheel,
// because npm and pip would build those regardless of other settings.
var fetchOnly = []string{
	"npm_config_ignore_scripts=true", "npm_config_allow_git=none", "npm_config_git=false", "PIP_ONLY_BINARY=:all:", "UV_NO_BUILD=1",
	"UV_COMPILE_BYTECODE=0",
}

// safeVariables matches the variables that a package's code inherits. The last one preserves the user's ignore-scripts setting.
var safeVariables = lazy.Regexp(`^(?i:PATH|HOME|TMPDIR|LANG|LC_\w+|LD_LIBRARY_PATH|npm_config_ignore_scripts)$`)

// isSandboxed reports whether an install uses the sandbox. Built-in servers do not, because they are mcpfine's own code. Neither
// do host applications, whose scripts are never run.
func (in *Installer) isSandboxed(j *job) bool {
	return in.Sandbox != nil && j.Source == nil && !j.IsProgram
}

// fetch runs an install step that needs the network.
func (in *Installer) fetch(ctx context.Context, j *job, dir string, argv ...string) error {
	command := proc.Command{Argv: argv, Dir: dir, Env: in.toolEnv()}
	if in.isSandboxed(j) {
		command.Env = append(command.Env, fetchOnly...)
	}
	_, err := proc.Run(ctx, command)
	return in.explainSandbox(j, err)
}

// runPackage runs a step that may run the package's code. Any launch of its Python can do so, through a .pth file.
func (in *Installer) runPackage(ctx context.Context, j *job, dir string, argv ...string) (string, error) {
	if !in.isSandboxed(j) {
		return in.run(ctx, dir, argv...)
	}
	command := in.Sandbox.Keeping(dir, in.uvCache()).Confine(proc.Command{Argv: argv, Dir: dir, Env: in.toolEnv()})
	command.Inherits = func(name, value string) bool {
		// uv's cache is keyed by index, so uv needs the index settings.
		isIndex := strings.HasPrefix(name, "UV_") && strings.Contains(name, "INDEX") && len(secret.InSetting(name, value)) == 0
		return safeVariables().MatchString(name) || isIndex
	}
	outcome, err := proc.Run(ctx, command)
	return strings.TrimSpace(outcome.Stdout), in.explainSandbox(j, err)
}

// explainSandbox adds the sandbox's restrictions, and how to avoid them, to the error of a sandboxed install.
func (in *Installer) explainSandbox(j *job, err error) error {
	if err == nil || !in.isSandboxed(j) {
		return err
	}
	return fmt.Errorf("%w; with --no-network or --sandbox, nothing is built from source or git, and install scripts have no network. "+
		"If the package needs either and you trust it, first run with --install-only and without that flag", err)
}

// installOnce calls once for a package's own folder. A sandboxed install may lack files that a script would have downloaded, so it
// is cached under a different key. An existing regular install is reused.
func (in *Installer) installOnce(j *job, name string, key []string, build buildStep) (string, error) {
	if in.isSandboxed(j) && !isComplete(in.folderOf(name, key)) {
		key = append(key, "sealed")
	}
	return in.once(j.ctx, name, key, build)
}
