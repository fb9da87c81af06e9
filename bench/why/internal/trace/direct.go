package trace

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/internal/hook"
	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/secret"
	"github.com/mcpfine/mcpfine/internal/textfile"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/connection"
	"github.com/mcpfine/mcpfine/launcher/server"
)

// startsProgram reports whether the target's command runs the program directly, by name or through a shebang.
func (s *Server) startsProgram(program string) bool {
	command := connection.CommandOf(s.target)
	command.Argv = server.Interpreted(s.target)
	path, _ := proc.LookPath(command)
	return textfile.Same(path, program)
}

// hasArguments reports whether the runtime received the arguments of the target's command. It did not if it first ran a launcher
// written in the same language, such as npx or poetry.
func (s *Server) hasArguments(argv []string) bool {
	sameName := func(a, b string) bool { return filepath.Base(a) == filepath.Base(b) }
	return slices.EqualFunc(server.Interpreted(s.target)[1:], argv[1:], sameName)
}

// findShim returns a name for the shim or wrapper that the target's command resolves to on PATH, or "" if there is none. argv is the
// command line of the server's process. A command such as "python3 server.py" looks like it has no launcher, but pyenv, asdf and
// similar tools put a script of that name on PATH, and the script can take longer than Python does to start.
func (s *Server) findShim(argv []string) string {
	command := connection.CommandOf(s.target)
	command.Argv = server.Interpreted(s.target)
	path, err := proc.LookPath(command)
	if err != nil || textfile.Same(path, argv[0]) {
		return ""
	}
	name, folder := filepath.Base(path), filepath.Dir(path)
	runsScriptOfSameName := len(argv) > 1 && filepath.Base(argv[1]) == name // Console scripts get shims too.
	switch {
	case !s.hasArguments(argv) && !runsScriptOfSameName:
		return ""
	case filepath.Base(folder) == "shims":
		return strings.TrimPrefix(filepath.Base(filepath.Dir(folder)), ".") + " shim"
	case server.RuntimeOf(name).TakesHooks():
		return name + " wrapper"
	}
	return ""
}

// setDirect works out how to start the server without its launcher, from the process that turned out to be the server.
func (s *Server) setDirect(argv []string, dir, program string, launched bool) {
	direct := *s.target
	switch install := s.target.Install; {
	case s.target.Direct || !launched && install == nil:
		s.Direct = s.target
	case install != nil:
		direct.Argv, s.Direct = install.Direct, &direct
	case program != "" && len(argv) > 0:
		direct.Argv, direct.Dir, s.Direct = slices.Concat([]string{program}, argv[1:]), dir, &direct
	}
}

// launcherVariables matches the environment variables that shells and package managers set for their own use. macOS adds some with
// lowercase names, and Windows adds some with an empty name.
var launcherVariables = lazy.Regexp(`^(|[a-z_]\w*|PATH|(OLD)?PWD|SHLVL|LC_CTYPE|NODE|COLOR|EDITOR|(INIT|PROJECT)_CWD|VIRTUAL_ENV\w*|UV|` +
	`(UV|PYENV|NVM|PNPM|YARN|BERRY|COREPACK|POETRY|MCPFINE)_\w+)$`)

// addedByLauncher returns the environment variables that the server got from its launcher rather than from mcpfine.
func addedByLauncher(env []string, started *launcher.Target, hooks string) (pairs []string) {
	for _, pair := range env {
		name, value, isPair := strings.Cut(pair, "=")
		if isPair && !launcherVariables().MatchString(name) && value != hook.Variable(started, name) && !strings.Contains(value, hooks) {
			pairs = append(pairs, pair)
		}
	}
	return pairs
}

// inheritEnv adds the launcher's variables to the direct launch. It also registers secrets in the variables and arguments for
// masking, because a launcher can supply secrets that the user never gave to mcpfine.
func (s *Server) inheritEnv(pairs []string) {
	if s.Direct == nil || !s.IsLaunched() || s.target.Install != nil {
		return
	}
	s.Direct = hook.With(s.Direct, pairs...)
	s.Direct.Secrets = slices.Concat(s.Direct.Secrets, secret.InEnv(pairs), secret.InArgs(s.Direct.Argv))
	for _, pair := range pairs {
		name, _, _ := strings.Cut(pair, "=")
		s.SetByLauncher = append(s.SetByLauncher, name)
	}
	slices.Sort(s.SetByLauncher)
}

// ChangesFolder reports whether the launcher starts the server in a different working directory.
func (s *Server) ChangesFolder() bool {
	return !textfile.Same(filepath.Clean(s.target.Dir), filepath.Clean(s.Direct.Dir))
}
