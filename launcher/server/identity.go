// Package server identifies the server behind a command: its runtime, entry point, project and SDK. It inspects the running
// processes, because a command line does not show what a wrapper will start.
package server

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/paths"
	"github.com/mcpfine/mcpfine/internal/textfile"
	"github.com/mcpfine/mcpfine/internal/wrapper"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/connection"
	"github.com/mcpfine/mcpfine/launcher/server/native"
	"github.com/mcpfine/mcpfine/launcher/server/python"
)

// Identity describes a server's runtime and files.
type Identity struct {
	// Runtime is nil if the server's process cannot be seen.
	Runtime Runtime
	// Program is the path that the runtime or compiled server was started with.
	Program string
	// Entry is the server's main file, and Project the nearest folder with a manifest. Either can be empty.
	Entry, Project  string
	SDK, SDKVersion string
	// Binary is set if the entry is a script that only starts this compiled program.
	Binary string
	// Unknown is the reason that the server's files cannot be found, or "" if they were found.
	Unknown string
}

// Record returns the identity in the form that a run record stores.
func (id *Identity) Record() *record.Identity {
	r := &record.Identity{Entry: id.Entry, Project: id.Project, SDK: id.SDK, SDKVersion: id.SDKVersion, Unknown: id.Unknown}
	if id.Runtime != nil {
		r.Runtime = id.Runtime.Name()
	}
	return r
}

// Uses reports whether the server is known to run on the runtime of that name.
func (id *Identity) Uses(runtime string) bool {
	return id != nil && id.Runtime != nil && id.Runtime.Name() == runtime
}

// Elsewhere is the Unknown reason for a server behind a relay, such as docker or ssh.
const Elsewhere = "the server runs in a container or on another machine"

// Observe identifies the server behind a connection that has listed its tools. If the launch has several processes, Observe lists
// the tools again to see which process responds.
func Observe(ctx context.Context, target *launcher.Target, s *connection.Connection) *Identity {
	tree := s.Tree()
	switch {
	case tree == nil:
		return &Identity{Unknown: "mcpfine did not start the server, so it cannot see the server's files"}
	case tree.Container != nil:
		return &Identity{Unknown: Elsewhere}
	}
	chain := tree.Chain(func() (size int) {
		if listing, err := s.List(ctx, "tools/list"); err == nil {
			size = 1
			for _, tool := range listing.Items {
				size += len(tool) / 2 // a lower bound, since a wrapper may reformat the JSON
			}
		}
		return size
	})
	if len(chain) == 0 {
		return FromCommand(target)
	}
	return fromChain(asStarted(chain, typedCommand(target)), target.Dir)
}

func typedCommand(target *launcher.Target) proc.Link {
	dir, _ := filepath.Abs(target.Dir)
	return proc.Link{Argv: Interpreted(target), Env: slices.Concat(os.Environ(), target.Env), Dir: dir}
}

// FromCommand identifies a server from only its command line, for when it cannot be observed. It sets Unknown if the command may
// be a wrapper.
func FromCommand(target *launcher.Target) *Identity {
	if wrapper.KindOf(target.Argv[0]) != 0 {
		return behindWrapper(target.Argv[0])
	}
	link := typedCommand(target)
	startsAnother := slices.ContainsFunc(link.Argv[1:], func(arg string) bool { return lookPath(arg, link) != "" })
	if IsNative(RuntimeOf(link.Argv[0])) && startsAnother {
		return behindWrapper(link.Argv[0])
	}
	return identify(link, target.Dir)
}

func behindWrapper(program string) *Identity {
	if wrapper.KindOf(program) == wrapper.Relay {
		return &Identity{Unknown: Elsewhere}
	}
	return &Identity{Unknown: "mcpfine could not determine which program " + filepath.Base(program) + " starts"}
}

// identify describes the process that is the server. dir is the folder in which the command was started.
func identify(link proc.Link, dir string) *Identity {
	if len(link.Argv) == 0 {
		return &Identity{Runtime: native.Runtime{}, Unknown: "the operating system does not report the arguments of " + link.Name}
	}
	id := &Identity{Runtime: RuntimeOf(cmp.Or(link.Program, link.Argv[0])), Program: link.Program}
	// The operating system reports the executable with symbolic links resolved, which would hide a virtual environment.
	startedAs := cmp.Or(proc.Getenv(link.Env, "__PYVENV_LAUNCHER__"), link.Argv[0])
	if link.Program == "" || !IsNative(id.Runtime) && RuntimeOf(startedAs) == id.Runtime {
		id.Program = cmp.Or(lookPath(startedAs, link), link.Program, startedAs)
	}
	entry, isNamed := id.Runtime.Entry(id.Program, link.Argv[1:], finder(link, dir))
	if isNamed && entry == "" {
		id.Unknown = "mcpfine cannot find the file that " + filepath.Base(id.Program) +
			" runs; the server may have changed its process title"
		return id
	}
	id.Entry, id.Project = entry, projectOf(id.Runtime, cmp.Or(entry, link.Dir))
	if id.Project == "" && id.Runtime.Registry() == "" { // as with go run, which builds into a cache
		id.Project = projectOf(id.Runtime, link.Dir)
	}
	venv := python.Venv(id.Program)
	if entry == "" && venv != "" && (id.Project == "" || !paths.Within(filepath.Dir(venv), id.Project)) {
		id.Project = cmp.Or(projectOf(id.Runtime, venv), id.Project) // with python -m, only the environment shows the project
	}
	if other := scriptOfAnotherProject(id, link.Argv[1:], finder(link, dir)); other != "" {
		id.Unknown = filepath.Base(entry) + " has the argument " + filepath.Base(other) +
			", a script from another project, so either could be the server"
	}
	id.SDK, id.SDKVersion = id.Runtime.SDK(id.Program, id.Project)
	return id
}

var scriptExtension = lazy.Regexp(`\.([cm]?[jt]s|py)$`)

// scriptOfAnotherProject returns a script from another project among the arguments after the entry point, or "" if there is none.
// The entry point could be a runner that loads that script in its own process.
func scriptOfAnotherProject(id *Identity, args []string, find func(string) string) string {
	at := slices.IndexFunc(args, func(arg string) bool { return find(arg) == id.Entry })
	if id.Entry == "" || at < 0 || id.Runtime.Registry() == "" {
		return ""
	}
	for _, arg := range args[at+1:] {
		if file := find(arg); scriptExtension().MatchString(file) && !strings.Contains(filepath.Base(file), ".config.") {
			if project := projectOf(id.Runtime, file); project != "" && project != id.Project {
				return file
			}
		}
	}
	return ""
}

// finder returns a function that resolves a path against the process's working directory, and then against dir.
func finder(link proc.Link, dir string) func(string) string {
	return func(name string) string {
		for _, folder := range []string{link.Dir, cmp.Or(dir, ".")} {
			path := name
			if !filepath.IsAbs(name) {
				path, _ = filepath.Abs(filepath.Join(folder, name))
			}
			if resolved, err := filepath.EvalSymlinks(path); err == nil && folder != "" && name != "" {
				return resolved
			}
		}
		return ""
	}
}

func lookPath(program string, link proc.Link) string {
	path, _ := proc.LookPath(proc.Command{Argv: []string{program}, Env: link.Env, Dir: link.Dir})
	return path
}

// projectOf returns the nearest folder at or above a path that has one of the runtime's manifests. A package.json that only sets
// the module type, like those that builds put in dist, counts only if there is no other.
func projectOf(runtime Runtime, path string) (project string) {
	for dir := path; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		for _, name := range runtime.Manifests() {
			text, err := textfile.Read(filepath.Join(dir, name))
			if err != nil {
				continue
			}
			manifest, err := jsontree.Parse(text)
			if err != nil || manifest.Get("name") != nil || manifest.Get("dependencies") != nil {
				return dir
			}
			project = cmp.Or(project, dir)
		}
	}
	return project
}
