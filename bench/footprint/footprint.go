// Package footprint counts what a user must install for a server, and what of that it loads at start.
package footprint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/internal/hook"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/paths"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/session"
)

// installed is a set of packages on disk.
type installed struct {
	runtime  string // node, python or java
	packages []*pkg
	// own is the server itself. It is one of the packages only where it was installed as one.
	own *pkg
	*declarations
	// owners maps each file, with symbolic links resolved, to its package.
	owners map[string]*pkg
	// counted has the files so far by their sizes, to find a second hard link to one of them.
	counted map[int64][]fs.FileInfo
}

type pkg struct {
	record.Package
	dir      string
	requires string // the least version of the runtime
}

// addFile counts a file once, however many names it has, as du does. esbuild's installer gives its program two.
func (in *installed) addFile(p *pkg, path string, info fs.FileInfo) {
	if in.owners[path] != nil {
		return
	}
	in.owners[path] = p
	if size := info.Size(); size > 0 {
		if slices.ContainsFunc(in.counted[size], func(other fs.FileInfo) bool { return os.SameFile(info, other) }) {
			return
		}
		in.counted[size] = append(in.counted[size], info)
	}
	p.Files++
	p.Bytes += info.Size()
}

func newInstalled(runtime string) *installed {
	return &installed{runtime: runtime, owners: map[string]*pkg{}, counted: map[int64][]fs.FileInfo{}}
}

// Measure counts a target's install. With launch it also starts the server once, instrumented and
// untimed, to see which packages it loads.
func Measure(ctx context.Context, target *launcher.Target, launch bool) (*record.Footprint, error) {
	if container := proc.ContainerOf(session.CommandOf(target)); container != nil {
		size, err := container.ImageSize(ctx)
		if err != nil {
			return nil, err
		}
		return &record.Footprint{Bytes: size, Image: true, ImageStore: container.ImageStore(ctx),
			LoadedNotMeasured: "it runs in a container"}, nil
	}
	if len(target.Argv) > 0 && !standIn().MatchString(filepath.Base(target.Argv[0])) { // npx too is a script with a shebang
		named := *target
		named.Argv = hook.Interpreted(target)
		target = &named
	}
	found, binary, err := locate(ctx, target)
	var footprint *record.Footprint
	switch {
	case err != nil:
		return nil, err
	case binary != "":
		footprint, err = native(binary)
		if err != nil {
			return nil, err
		}
	default:
		footprint, err = found.measure(ctx, target, launch)
		if err != nil {
			return nil, err
		}
	}
	if install := target.Install; install != nil {
		footprint.SourceLines, footprint.SourceBytes = install.SourceLines, install.SourceBytes
		footprint.RuntimeRequired = cmp.Or(footprint.RuntimeRequired, install.BuildRequires)
	}
	return footprint, nil
}

var (
	// The size of one of these says nothing of the server that it runs.
	standIn = lazy.Regexp(`^(npx|npm|pnpm|yarn|bunx|uvx?|pipx|poetry|go|cargo|java|dotnet|ruby|perl|php|` +
		`docker|podman|ssh|env|sudo|unshare|nice|timeout|(ba|da|z)?sh|cmd|pwsh|powershell)$`)
)

// locate finds the target's packages, or else the native program that it is.
func locate(ctx context.Context, t *launcher.Target) (found *installed, binary string, err error) {
	switch {
	case t.Project != "":
		found, err = inProject(t.Project)
		return found, "", err
	case t.Install != nil && t.Install.Ecosystem == launcher.NPM:
		found, err = nodePackages(filepath.Join(t.Install.Dir, "node_modules", t.Install.Name), true)
		return found, "", err
	case t.Install != nil && t.Install.Ecosystem == launcher.PyPI:
		found, err = installedFromPyPI(filepath.Join(t.Install.Dir, "venv"), t.Install.Name)
		return found, "", err
	case t.Install != nil && t.Install.Ecosystem == launcher.Maven:
		found, err = jars(filepath.Join(t.Install.Dir, "lib"))
		return found, "", err
	case t.Install != nil && t.Install.Ecosystem == launcher.MCPB:
		found, err = inBundle(filepath.Join(t.Install.Dir, launcher.BundleFolder))
		return found, "", err
	case t.Install != nil:
		return nil, t.Install.Entry, nil
	case len(t.Argv) == 0:
		return nil, "", errors.New("nothing is installed here for a URL or a saved reply; give a package, a command or a project's folder")
	}
	program := t.Argv[0]
	if filepath.Base(program) != program && !filepath.IsAbs(program) {
		program, _ = filepath.Abs(filepath.Join(t.Dir, program))
	}
	name := strings.TrimSuffix(strings.TrimSuffix(filepath.Base(program), ".exe"), ".cmd")
	switch {
	case hook.RuntimeOf(name) == "node" || name == "bun" || name == "deno":
		found, err = nodePackages(projectOf(t, "package.json"), false)
	case hook.RuntimeOf(name) == "python":
		found, err = interpreterPackages(ctx, t, projectOf(t, "pyproject.toml", "requirements.txt"))
	case standIn().MatchString(name):
		const advice = "give npm:NAME@VERSION, pypi:NAME@VERSION, a project's folder, or the server's own command"
		err = fmt.Errorf("mcpfine cannot tell what %s installs; %s", name, advice)
	default:
		binary, err = exec.LookPath(program)
	}
	return found, binary, err
}

// projectOf is the nearest folder with one of the files, at or above a command's script. It is empty if there is none.
func projectOf(t *launcher.Target, markers ...string) string {
	for dir := scriptOf(t); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if slices.ContainsFunc(markers, func(name string) bool { return paths.Exists(dir, name) }) {
			return dir
		}
	}
	return ""
}

var sourceEnding = lazy.Regexp(`\.[cm]?[jt]sx?$`)

// scriptOf is the first argument that exists, or else the command's folder. If that is an installed package's, and a
// script that is not follows it, it is only a runner such as tsx.
func scriptOf(t *launcher.Target) string {
	dir, _ := filepath.Abs(t.Dir)
	var existing []string
	for _, arg := range t.Argv[1:] {
		if !filepath.IsAbs(arg) {
			arg = filepath.Join(dir, arg)
		}
		if path, err := filepath.EvalSymlinks(arg); err == nil {
			existing = append(existing, path)
		}
	}
	isInstalled := func(path string) bool { return strings.Contains(filepath.ToSlash(path), "/node_modules/") }
	own := slices.IndexFunc(existing, func(path string) bool { return !isInstalled(path) && sourceEnding().MatchString(path) })
	if own > 0 && isInstalled(existing[0]) && !strings.Contains(filepath.Base(existing[own]), ".config.") {
		return existing[own]
	}
	return cmp.Or(cmp.Or(existing...), dir)
}

func inProject(dir string) (*installed, error) {
	for _, venv := range []string{".venv", "venv", "."} {
		if paths.Exists(dir, venv, "pyvenv.cfg") {
			return pythonPackages(filepath.Join(dir, venv), dir)
		}
	}
	if paths.Exists(dir, "package.json") {
		return nodePackages(dir, false)
	}
	const advice = "install its dependencies first, or for a native server give the built program"
	return nil, fmt.Errorf("%s has no package.json, .venv or venv; %s", dir, advice)
}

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
