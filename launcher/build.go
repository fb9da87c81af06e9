package launcher

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/paths"
	"github.com/mcpfine/mcpfine/launcher/sandbox"
)

// Offline lists the variables that make package managers use their caches instead of waiting for an unavailable network.
var Offline = []string{"npm_config_offline=true", "YARN_ENABLE_OFFLINE_MODE=1", "UV_OFFLINE=1", "PIP_RETRIES=0"}

var (
	// environmentFolder matches the variables that name the folder of an activated Python environment.
	environmentFolder = lazy.Regexp(`^(VIRTUAL_ENV|CONDA_PREFIX(_\d+)?)$`)
	// activation matches the other variables that are set when a Python environment is activated.
	activation = lazy.Regexp(`^(VIRTUAL_ENV_PROMPT|CONDA_(DEFAULT_ENV|SHLVL|PROMPT_MODIFIER)|(POETRY|PIPENV|HATCH_ENV)_ACTIVE)$`)
)

// BuildCommand returns the command that runs --build in a temporary copy of a project, in the sandbox if there is one.
//
// The build does not inherit an activated venv or conda environment. Otherwise "pip install -e ." would point the user's own
// environment at the copy, which is deleted afterwards.
func BuildCommand(line, dir string, env []string, box *sandbox.Sandbox) proc.Command {
	command := proc.Shell(line)
	command.Dir = dir
	command.Inherits = func(name, value string) bool {
		return !pointsToEnvironment(name, value) && !activation().MatchString(name)
	}
	if path, changed := pathWithoutEnvironments(); changed {
		// The next pip on PATH must not install the copy into the user's global Python instead.
		command.Env = []string{"PATH=" + path, "PIP_REQUIRE_VIRTUALENV=1"}
	}
	if box != nil {
		command.Env = append(command.Env, Offline...)
	}
	command.Env = append(command.Env, env...)
	return box.Confine(command)
}

// pointsToEnvironment reports whether a variable points to a Python environment outside the project copy.
func pointsToEnvironment(name, value string) bool {
	switch name {
	case "UV_PROJECT_ENVIRONMENT":
		return filepath.IsAbs(value)
	case "UV_PYTHON", "PIP_PYTHON": // the value may also be a version number
		environment := filepath.Dir(filepath.Dir(value))
		return filepath.IsAbs(value) && (isAnEnvironment(value) || isAnEnvironment(environment))
	}
	return environmentFolder().MatchString(name)
}

func isAnEnvironment(folder string) bool {
	return paths.Exists(folder, "pyvenv.cfg") || paths.Exists(folder, "conda-meta")
}

// BuildAdvice returns sentences to append to a build error, explaining how the build's environment differed from the user's shell.
// It returns "" if there was no difference.
func BuildAdvice(box *sandbox.Sandbox) (advice string) {
	if _, changed := pathWithoutEnvironments(); changed {
		advice += ". The build cannot use your activated Python environment, or programs such as uv that are installed in it, " +
			"so it must create its own: python3 -m venv .venv"
	}
	if box != nil {
		advice += ". The build ran in the sandbox, which has no network"
	}
	return advice
}

// pathWithoutEnvironments returns PATH without the folders of Python environments, and whether it removed any.
func pathWithoutEnvironments() (path string, changed bool) {
	var activated, kept []string
	for _, pair := range os.Environ() {
		if name, value, _ := strings.Cut(pair, "="); environmentFolder().MatchString(name) && value != "" {
			activated = append(activated, value)
		}
	}
	folders := filepath.SplitList(os.Getenv("PATH"))
	for _, folder := range folders {
		isActivated := slices.ContainsFunc(activated, func(environment string) bool { return paths.Within(environment, folder) })
		isInAVenv := filepath.IsAbs(folder) && paths.Exists(folder, "..", "pyvenv.cfg")
		if !isActivated && !isInAVenv {
			kept = append(kept, folder)
		}
	}
	return strings.Join(kept, string(filepath.ListSeparator)), len(kept) < len(folders)
}
