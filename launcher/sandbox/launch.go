package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/paths"
	"github.com/mcpfine/mcpfine/internal/scratch"
	"github.com/mcpfine/mcpfine/launcher/sandbox/internal/supervisor"
)

// launch is the proc.Sandbox of one command.
type launch struct {
	*Sandbox
}

// request builds the supervisor's request. If the sandbox denies writes, it also creates a private temporary folder if needed.
func (l *launch) request(path string, argv []string, attr *os.ProcAttr) (r supervisor.Request, temporary *scratch.Folder, err error) {
	r = supervisor.Request{Method: l.method, NetworkOnly: l.networkOnly, Path: path, Argv: argv, Env: attr.Env}
	r.SharesNetwork, r.Intercepts = l.gateway != nil || l.visitors != nil, l.gateway != nil
	r.Dir, err = filepath.Abs(attr.Dir)
	if err != nil || l.networkOnly {
		return r, nil, err
	}
	tmp := proc.Getenv(r.Env, "TMPDIR")
	if l.DiscardsWrites() {
		r.Writable, r.Expected = resolved(l.kept...), resolved(r.Dir, proc.Getenv(r.Env, "HOME"), tmp, "/var/tmp")
		return r, nil, nil
	}
	writable := slices.Concat(l.kept, l.disposable)
	if !slices.ContainsFunc(writable, func(folder string) bool { return paths.Within(folder, tmp) }) {
		temporary, err = scratch.New("sandbox")
		if err != nil {
			return r, nil, err
		}
		writable = append(writable, temporary.Path())
		var env []string
		for _, pair := range r.Env {
			if !strings.HasPrefix(pair, "TMPDIR=") {
				env = append(env, pair)
			}
		}
		env = append(env, "TMPDIR="+temporary.Path())
		r.Env = env
	}
	r.Writable = resolved(writable...)
	return r, temporary, nil
}

// resolved returns the real paths of the folders that exist.
func resolved(folders ...string) (real []string) {
	for _, folder := range folders {
		if path, err := filepath.EvalSymlinks(folder); err == nil && filepath.IsAbs(path) {
			real = append(real, path)
		}
	}
	return real
}
