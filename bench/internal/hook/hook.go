// Package hook injects code into a Node or Python server through environment variables, without changing the server's files.
package hook

import (
	"context"
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/paths"
	"github.com/mcpfine/mcpfine/internal/scratch"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/connection"
)

// Folder is a temporary directory that contains hook scripts and the files that they write.
type Folder struct{ *scratch.Folder }

//go:embed hooks/sitecustomize.py
var pythonLoader embed.FS

// Unpack copies the "hooks" directory of files to a new Folder. A Python hook must be named mcpfine_hook.py. The caller must call
// Remove.
func Unpack(files fs.FS) (Folder, error) {
	folder, err := scratch.New("hooks")
	if err != nil {
		return Folder{}, err
	}
	if err := errors.Join(os.CopyFS(folder.Path(), files), os.CopyFS(folder.Path(), pythonLoader)); err != nil {
		folder.Remove()
		return Folder{}, err
	}
	return Folder{folder}, nil
}

// Attach returns a copy of target that has the extra environment variables, and that can write to the folder even in a sandbox.
func (f Folder) Attach(target *launcher.Target, env ...string) *launcher.Target {
	hooked := With(target, env...)
	hooked.Sandbox = target.Sandbox.Keeping(f.Path())
	return hooked
}

// Write creates a file for the hooks to read.
func (f Folder) Write(name, content string) error {
	return paths.WriteInside(f.Path(), name, []byte(content), 0o600)
}

// ForNode returns the NODE_OPTIONS setting that makes Node run a hook before any other preloaded module.
func (f Folder) ForNode(target *launcher.Target, script string) string {
	own := Variable(target, "NODE_OPTIONS")
	if sandboxed().MatchString(own + " " + strings.Join(target.Argv, " ")) { // --permission would make Node exit when the hook reads a file
		return "NODE_OPTIONS=" + own
	}
	return "NODE_OPTIONS=--require " + strconv.Quote(f.Path("hooks", script)) + " " + own
}

var sandboxed = lazy.Regexp(`(^| )--(experimental-)?permission( |$)`)

// ForPython returns the PYTHONPATH setting that makes Python run the hook, followed by the server's own sitecustomize.
func (f Folder) ForPython(target *launcher.Target) string {
	const separator = string(filepath.ListSeparator)
	return "PYTHONPATH=" + strings.TrimSuffix(f.Path("hooks")+separator+Variable(target, "PYTHONPATH"), separator)
}

// Variable returns the value of an environment variable as the target's process would see it.
func Variable(target *launcher.Target, name string) string {
	value := os.Getenv(name)
	if target.Inherits != nil && !target.Inherits(name, value) {
		value = ""
	}
	return proc.Getenv(append([]string{name + "=" + value}, target.Env...), name)
}

// With returns a copy of target with extra environment variables.
func With(target *launcher.Target, env ...string) *launcher.Target {
	changed := *target
	changed.Env = slices.Concat(target.Env, env)
	return &changed
}

// Listed launches target without timing it, lists its tools, and calls look while the server is still running.
func Listed(ctx context.Context, target *launcher.Target, look func(*connection.Connection, *wire.Listing) error) error {
	connector := connection.NewConnector(target)
	if err := connector.Serve(ctx); err != nil {
		return err
	}
	defer connector.Stop()
	s, err := connector.Connect(ctx)
	if err != nil {
		return err
	}
	defer s.Close()
	listing, err := s.ListTools(ctx)
	if err != nil {
		return s.Fail(err)
	}
	return look(s, listing)
}
