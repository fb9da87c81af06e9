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

// startsProgram reports whether the target's own command is that program, named outright or by a shebang.
func (s *Survey) startsProgram(program string) bool {
	command := connection.CommandOf(s.target)
	command.Argv = server.Interpreted(s.target)
	path, _ := proc.LookPath(command)
	return textfile.Same(path, program)
}

// hasArguments is false where the runtime ran a launcher that is written in its own language, such as npx or poetry.
func (s *Survey) hasArguments(argv []string) bool {
	sameName := func(a, b string) bool { return filepath.Base(a) == filepath.Base(b) }
	return slices.EqualFunc(server.Interpreted(s.target)[1:], argv[1:], sameName)
}

func (s *Survey) setDirect(argv []string, dir, program string, launched bool) {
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

// launchersOwn are the variables that shells and package managers set for themselves. macOS adds some in lower case, and
// Windows some with no name.
var launchersOwn = lazy.Regexp(`^(|[a-z_]\w*|PATH|(OLD)?PWD|SHLVL|LC_CTYPE|NODE|COLOR|EDITOR|(INIT|PROJECT)_CWD|VIRTUAL_ENV\w*|UV|` +
	`(UV|PYENV|NVM|PNPM|YARN|BERRY|COREPACK|POETRY|MCPFINE)_\w+)$`)

// handedDown lists the variables that a server was given by its launcher, and not by mcpfine.
func handedDown(env []string, started *launcher.Target, hooks string) (pairs []string) {
	for _, pair := range env {
		name, value, isPair := strings.Cut(pair, "=")
		if isPair && !launchersOwn().MatchString(name) && value != hook.Variable(started, name) && !strings.Contains(value, hooks) {
			pairs = append(pairs, pair)
		}
	}
	return pairs
}

// keepSettings gives the direct launch the launcher's variables. What the launcher adds may hold secrets that nobody typed.
func (s *Survey) keepSettings(pairs []string) {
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

// ChangesFolder is true if the launcher starts the server elsewhere than it was started itself.
func (s *Survey) ChangesFolder() bool {
	return !textfile.Same(filepath.Clean(s.target.Dir), filepath.Clean(s.Direct.Dir))
}
