// Package hook gets code into a server's Node or Python through the environment, so that no file of the server changes.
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

// Folder is a temporary copy of some hooks, with room for what they write.
type Folder struct{ *scratch.Folder }

//go:embed hooks/sitecustomize.py
var pythonLoader embed.FS

// Unpack copies the folder "hooks" of some embedded files. A Python hook must be named mcpfine_hook.py. Remove must follow.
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

// Attach returns a copy of the target that has the variables, and that can write to the folder even in a sandbox.
func (f Folder) Attach(target *launcher.Target, env ...string) *launcher.Target {
	hooked := With(target, env...)
	hooked.Sandbox = target.Sandbox.Keeping(f.Path())
	return hooked
}

// Write makes a file for the hooks to read.
func (f Folder) Write(name, content string) error {
	return paths.WriteInside(f.Path(), name, []byte(content), 0o600)
}

// ForNode is the variable that has Node run a hook before whatever it was told to load.
func (f Folder) ForNode(target *launcher.Target, script string) string {
	own := Variable(target, "NODE_OPTIONS")
	if sandboxed().MatchString(own + " " + strings.Join(target.Argv, " ")) { // Node would end at the hook's first read
		return "NODE_OPTIONS=" + own
	}
	return "NODE_OPTIONS=--require " + strconv.Quote(f.Path("hooks", script)) + " " + own
}

var sandboxed = lazy.Regexp(`(^| )--(experimental-)?permission( |$)`)

// ForPython is the variable that has Python run the hook, and then the server's own sitecustomize.
func (f Folder) ForPython(target *launcher.Target) string {
	const separator = string(filepath.ListSeparator)
	return "PYTHONPATH=" + strings.TrimSuffix(f.Path("hooks")+separator+Variable(target, "PYTHONPATH"), separator)
}

// Variable is the value that the target's process would see.
func Variable(target *launcher.Target, name string) string {
	value := os.Getenv(name)
	if target.Inherits != nil && !target.Inherits(name, value) {
		value = ""
	}
	return proc.Getenv(append([]string{name + "=" + value}, target.Env...), name)
}

// With is a copy of the target that has more variables.
func With(target *launcher.Target, env ...string) *launcher.Target {
	changed := *target
	changed.Env = slices.Concat(target.Env, env)
	return &changed
}

// Listed starts a target, untimed, and lets look see it once it has listed its tools.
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
