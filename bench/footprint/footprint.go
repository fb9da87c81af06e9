// Package footprint measures a server's install size, and finds which of the installed packages it loads at startup.
package footprint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/paths"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/connection"
	"github.com/mcpfine/mcpfine/launcher/server"
	"github.com/mcpfine/mcpfine/launcher/server/python"
)

// installed is a set of packages on disk.
type installed struct {
	runtime  string // node, python or java
	packages []*pkg
	// own is the server's own code. It is also in packages if the server was installed as a package.
	own *pkg
	*declarations
	// resolve locates a package's dependencies. It is set only for Node.
	resolve resolver
	// owners maps each file, with symbolic links resolved, to its package.
	owners map[string]*pkg
	// counted contains the inodes of the hard-linked files that are already counted.
	counted map[any]bool
}

type pkg struct {
	record.Package
	dir      string
	requires string // the minimum version of the runtime
}

// addFile adds a file to a package. Like du, it counts hard links only once: esbuild's installer links its binary twice.
func (in *installed) addFile(p *pkg, path string, info fs.FileInfo) {
	if in.owners[path] != nil {
		return
	}
	in.owners[path] = p
	if inode := inodeOf(info); inode != nil {
		if in.counted[inode] {
			return
		}
		in.counted[inode] = true
	}
	p.Files++
	p.Bytes += info.Size()
}

func newInstalled(runtime string) *installed {
	return &installed{runtime: runtime, owners: map[string]*pkg{}, counted: map[any]bool{}}
}

// measure measures a job's install. If listImports is true, it also launches the server once, instrumented and untimed, to see
// which packages it loads. That launch also identifies the server if no earlier launch did.
func measure(ctx context.Context, job *bench.Job, listImports bool) (*record.Footprint, error) {
	target := job.Target
	if container := proc.ContainerOf(connection.CommandOf(target)); container != nil {
		size, err := container.ImageSize(ctx)
		if err != nil {
			return nil, err
		}
		return &record.Footprint{Bytes: size, Image: true, ImageStore: container.ImageStore(ctx),
			LoadedNotMeasured: "the server runs in a container"}, nil
	}
	launch := sync.OnceValues(func() (string, error) { return importLog(ctx, job) })
	id := &server.Identity{}
	switch {
	case target.Install != nil:
		id.Entry = target.Install.Entry
	case job.Identity != nil:
		id = job.Identity
	case len(target.Argv) > 0:
		_, _ = launch() // the install can be measured even if the server fails to start
		id = job.Identity
		if id == nil {
			id = server.FromCommand(target)
		}
	}
	found, err := locate(target, id)
	var footprint *record.Footprint
	switch {
	case err != nil:
		return nil, err
	case found == nil && target.Install == nil && !paths.Exists(id.Entry): // go run deletes the program when it exits
		launchErr := withImportLogs(ctx, *target, func(s *connection.Connection, _ map[int]string) {
			footprint, err = native(server.Observe(ctx, target, s).Entry)
		})
		err = cmp.Or(launchErr, err)
	case found == nil:
		footprint, err = native(id.Entry)
	default:
		footprint, err = found.measure(id, launch, listImports)
	}
	if install := target.Install; install != nil && err == nil {
		footprint.SourceLines, footprint.SourceBytes = install.SourceLines, install.SourceBytes
		footprint.RuntimeRequired = cmp.Or(footprint.RuntimeRequired, install.BuildRequires)
	}
	return footprint, err
}

// locate finds the target's packages. It returns nil for a compiled server, whose install is a single file.
func locate(t *launcher.Target, id *server.Identity) (*installed, error) {
	const advice = "pass npm:NAME@VERSION, pypi:NAME@VERSION, a project folder, or the command that starts the server directly"
	switch {
	case t.Project != "":
		return inProject(t.Project)
	case t.Install != nil:
		return inInstall(t.Install)
	case len(t.Argv) == 0:
		return nil, errors.New("a URL or a saved response has no install to measure; pass a package, a command or a project folder")
	case id.Unknown != "":
		return nil, fmt.Errorf("%s; %s", id.Unknown, advice)
	case server.IsNative(id.Runtime):
		return nil, nil
	case id.Runtime.Registry() == launcher.NPM:
		return nodePackages(id.Project, false)
	case id.Runtime.Registry() != launcher.PyPI:
		return nil, fmt.Errorf("mcpfine cannot find the packages of a %s server", id.Runtime.Name())
	case python.Venv(id.Program) == "":
		return nil, errors.New("this Python is not in a virtual environment, so the server's packages cannot be separated from others; " +
			"use the python of a virtual environment, or pass pypi:NAME@VERSION")
	}
	return pythonPackages(python.Venv(id.Program), id.Project)
}

// inInstall finds the packages of a server that mcpfine installed. It returns nil for a compiled server.
func inInstall(install *launcher.Install) (*installed, error) {
	switch install.Ecosystem {
	case launcher.NPM:
		return nodePackages(filepath.Join(install.Dir, "node_modules", install.Name), true)
	case launcher.PyPI:
		return installedFromPyPI(filepath.Join(install.Dir, "venv"), install.Name)
	case launcher.Maven:
		return jars(filepath.Join(install.Dir, "lib"))
	case launcher.MCPB:
		return inBundle(install)
	}
	return nil, nil
}

// inProject finds the packages that are installed in a project folder.
func inProject(dir string) (*installed, error) {
	for _, venv := range []string{".venv", "venv", "."} {
		if paths.Exists(dir, venv, "pyvenv.cfg") {
			return pythonPackages(filepath.Join(dir, venv), dir)
		}
	}
	if paths.Exists(dir, "package.json") {
		return nodePackages(dir, false)
	}
	const advice = "install its dependencies first, or pass the compiled binary if it is a native server"
	return nil, fmt.Errorf("%s has no package.json, .venv or venv; %s", dir, advice)
}

// summarize returns the totals, the packages from largest to smallest, and the highest runtime version that any package requires.
func (in *installed) summarize() *record.Footprint {
	footprint := &record.Footprint{Packages: new(len(in.packages))}
	strictest := ""
	slices.SortFunc(in.packages, func(a, b *pkg) int { return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), strings.Compare(a.Name, b.Name)) })
	for _, p := range in.packages {
		if p.requires != "" {
			p.Requires = in.runtime + " " + p.requires
		}
		p.Own = p == in.own
		footprint.Files += p.Files
		footprint.Bytes += p.Bytes
		footprint.Installed = append(footprint.Installed, p.Package)
		if compareVersions(p.requires, strictest) > 0 {
			strictest = p.requires
			footprint.RuntimeRequired, footprint.RequiredBy = p.Requires, p.Name
		}
	}
	in.summarizeOwn(footprint)
	return footprint
}
