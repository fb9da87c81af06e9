package worktree

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/mcpfine/mcpfine/internal/client/proc"
)

// runGit is the one door to git. Like every program, it inherits none of the variables by which a hook is told of its
// repository, so it works on the one that its folder or its arguments name. It runs no hook and no upkeep.
func runGit(ctx context.Context, dir string, env []string, args ...string) (string, error) {
	argv := []string{"git", "--no-optional-locks"}
	for _, setting := range []string{"core.hooksPath=" + os.DevNull, "core.fsmonitor=false", "gc.auto=0", "maintenance.auto=false"} {
		argv = append(argv, "-c", setting)
	}
	outcome, err := proc.Run(ctx, proc.Command{Argv: append(argv, args...), Dir: dir, Env: append(env, "GIT_TERMINAL_PROMPT=0")})
	if _, output := proc.AsRunError(err); output != "" {
		err = errors.New(strings.TrimSpace(output))
	}
	return strings.TrimSuffix(outcome.Stdout, "\n"), err
}

// callers gives those of the named variables that are set, as K=V.
func callers(names ...string) (env []string) {
	for _, name := range names {
		if value, isSet := os.LookupEnv(name); isSet {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// callersSettings are the settings that came through the environment, such as CI's safe.directory. They name no repository.
func callersSettings() []string { return callers("GIT_CONFIG_COUNT", "GIT_CONFIG_PARAMETERS") }

// git asks the user's repository. Nothing that is run through it may write there.
func (c Checkout) git(ctx context.Context, args ...string) (string, error) {
	return runGit(ctx, c.Root, callersSettings(), append([]string{"--git-dir", c.gitDir, "--work-tree", c.Root}, args...)...)
}

// names cuts the output of -z.
func names(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}
