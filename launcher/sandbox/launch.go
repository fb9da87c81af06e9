package sandbox

import (
	"errors"
	"net"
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
	// If port is set, Prepare sets listener to a socket that listens on that port inside the sandbox.
	port     int
	listener net.Listener
}

// ErrNoListener is returned if the sandbox has no private loopback interface.
var ErrNoListener = errors.New("a private network needs Linux with user namespaces")

// PrepareWithListener is like proc.Prepare, but the program can connect to one address: the returned listener, at 127.0.0.1:port.
func (s *Sandbox) PrepareWithListener(command proc.Command, port int) (*proc.Process, net.Listener, error) {
	if s == nil || s.method != supervisor.Namespaces {
		return nil, nil, ErrNoListener
	}
	l := &launch{Sandbox: s, port: port}
	command.Sandbox = l
	process, err := proc.Prepare(command)
	return process, l.listener, err
}

// request builds the supervisor's request. If the sandbox denies writes, it also creates a private temporary folder if needed.
func (l *launch) request(path string, argv []string, attr *os.ProcAttr) (r supervisor.Request, temporary *scratch.Folder, err error) {
	r = supervisor.Request{Method: l.method, NetworkOnly: l.networkOnly, Port: l.port, Path: path, Argv: argv, Env: attr.Env}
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
