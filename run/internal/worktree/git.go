package worktree

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/mcpfine/mcpfine/internal/client/proc"
)

// runGit runs every git command of this package, with hooks and maintenance disabled. Like all programs that mcpfine starts, git does
// not inherit the variables that point a hook at its repository, so it uses the repository that dir or the arguments name.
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

// inheritedEnv returns the named environment variables that are set, as K=V.
func inheritedEnv(names ...string) (env []string) {
	for _, name := range names {
		if value, isSet := os.LookupEnv(name); isSet {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// inheritedConfig returns the git settings passed in the environment, such as safe.directory in CI. They do not select a repository.
func inheritedConfig() []string { return inheritedEnv("GIT_CONFIG_COUNT", "GIT_CONFIG_PARAMETERS") }

// git runs a command in the user's repository. The command must not write to it.
func (c Checkout) git(ctx context.Context, args ...string) (string, error) {
	return runGit(ctx, c.Root, inheritedConfig(), append([]string{"--git-dir", c.gitDir, "--work-tree", c.Root}, args...)...)
}

// names splits the NUL-separated output of git's -z option.
func names(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}
