package remedy

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/mcpfine/mcpfine/bench/internal/hook"
	"github.com/mcpfine/mcpfine/launcher"
)

// The remedies here keep compiled code between starts. Each trial keeps it in a temporary folder, which its check fills.

func (l *lab) compileCache(context.Context) (trial, error) { return l.cached(trial{target: l.Direct}) }

func (l *lab) cachedBundle(context.Context) (trial, error) {
	if err := l.hasCompileCache(); err != nil {
		return trial{}, err
	}
	t, err := l.bundled()
	if err != nil {
		return t, notTried("there is no bundle that works")
	}
	return l.cached(t)
}

func (l *lab) hasCompileCache() error {
	var major, minor int
	_, _ = fmt.Sscanf(l.Version, "%d.%d", &major, &minor)
	switch {
	case major < 22 || major == 22 && minor < 1:
		return notTried("it needs Node 22.1, and this is " + l.Version)
	case hook.Variable(l.Direct, "NODE_COMPILE_CACHE") != "":
		return noGain("NODE_COMPILE_CACHE is set already")
	}
	return nil
}

func (l *lab) cached(t trial) (trial, error) {
	const variable = "NODE_COMPILE_CACHE="
	how := slices.Clone(t.how)
	if len(how) == 0 {
		how = []string{
			"Set this variable, or call module.enableCompileCache() in a small entry that then imports the server:",
			launcher.Join(l.Direct.Argv),
		}
	}
	how[len(how)-1] = variable + "$HOME/.cache/node-compile " + how[len(how)-1]
	if err := l.hasCompileCache(); err != nil {
		return trial{how: how}, err
	}
	cache, err := os.MkdirTemp(l.Path(), "cache")
	return trial{target: hook.With(t.target, variable+cache), how: how}, err
}

func (l *lab) bytecode(context.Context) (trial, error) {
	command := slices.Concat([]string{l.Program, "-m", "compileall", "-q"}, l.UncompiledFolders())
	how := []string{"Compile once after each install, which uv does with --compile-bytecode or UV_COMPILE_BYTECODE=1:",
		launcher.Join(command)}
	target := hook.With(l.Direct, "PYTHONDONTWRITEBYTECODE=", "PYTHONPYCACHEPREFIX="+l.Path("bytecode"))
	target.Argv = slices.Clone(hook.Interpreted(target))
	if len(target.Argv) > 1 && target.Argv[1] == "-B" {
		target.Argv = slices.Delete(target.Argv, 1, 2)
	}
	return trial{target: target, how: how}, nil
}
