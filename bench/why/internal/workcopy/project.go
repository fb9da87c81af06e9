// Package workcopy makes working copies of a server's project, applies edits to them, starts them, and formats the edits as a diff.
// It never writes to the original project.
package workcopy

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/why/internal/trace"
	"github.com/mcpfine/mcpfine/internal/paths"
	"github.com/mcpfine/mcpfine/internal/scratch"
	"github.com/mcpfine/mcpfine/launcher/sandbox"
)

// Project is a server's source tree.
type Project struct {
	*trace.Server
	// Build is a shell command that builds a copy, and BuildEnv has KEY=VALUE pairs for the command.
	Build    string
	BuildEnv []string
	// Sandbox confines everything that runs in a copy.
	Sandbox *sandbox.Sandbox
	// Base is the folder that paths in a diff are relative to: the root of the git checkout, or else the project's folder.
	Base string
	// IsBuilt is true if the build script of a Node package generates the entry point. A patch must then change the sources or the build.
	IsBuilt bool
	// runsBuildScript is true if each copy runs the package's build script, which is only done without Build.
	runsBuildScript bool
	// top is the folder that is copied. If only is set, just those entries are copied. Everything else up to outer is symlinked.
	top, outer string
	only       []string
	// sources is the folder in which files are edited. It differs from Root for a Python project that runs from site-packages.
	sources string
	scratch *scratch.Folder
	// copies counts the copies, and formatted caches the output of formatters.
	copies    *int
	formatted map[[3]string]string
}

// Edits maps the path of each edited file to its new text.
type Edits map[string]string

// Open finds the sources of a traced server. The caller must call Remove.
func Open(ctx context.Context, traced *trace.Server, build string, env []string, box *sandbox.Sandbox) (p *Project, err error) {
	p = &Project{Server: traced, Build: build, BuildEnv: env, Sandbox: box, sources: traced.Root()}
	p.copies, p.formatted = new(int), map[[3]string]string{}
	p.findOutIfBuilt(ctx)
	if strings.HasSuffix(p.sources, "-packages") {
		p.findInstalledSources()
	}
	p.top, p.outer, p.Base = p.sources, p.sources, p.sources
	for dir := p.sources; p.only == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if paths.Exists(dir, "pyproject.toml") && p.top == p.sources && p.Runtime == trace.Python && filepath.Dir(p.sources) == dir {
			p.top, p.outer, p.Base = dir, dir, dir // In a src layout, the project is the parent of src.
		}
		if paths.Exists(dir, "node_modules") || paths.Exists(dir, "package.json") {
			p.outer = dir
		}
		if paths.Exists(dir, ".git") && !strings.Contains(p.sources[len(dir):], "node_modules") && p.Direct.Install == nil {
			p.outer, p.Base = dir, dir
			break
		}
	}
	if build != "" {
		p.top = p.Base
	}
	p.scratch, err = scratch.New("copies")
	return p, err
}

// findInstalledSources looks in the current folder for source files identical to the installed files that run. If it finds none, the
// installed files are copied instead.
func (p *Project) findInstalledSources() {
	own := slices.DeleteFunc(p.OwnFiles(), func(file string) bool { return !paths.Within(p.Root(), file) })
	here, _ := os.Getwd()
	here, _ = filepath.EvalSymlinks(here)
	for _, folder := range []string{filepath.Join(here, "src"), here} {
		differs := func(file string) bool { return Read(file) != Read(rebased(file, p.Root(), folder)) }
		if len(own) > 0 && !slices.ContainsFunc(own, differs) {
			p.sources = folder
			return
		}
	}
	p.only = []string{}
	for _, file := range own {
		name, _, _ := strings.Cut(filepath.ToSlash(rebased(file, p.Root(), "")), "/")
		p.only = append(p.only, name)
	}
}

// Remove deletes every copy.
func (p *Project) Remove() { p.scratch.Remove() }

// OwnFiles returns the loaded files that are the server's own code.
func (p *Project) OwnFiles() []string {
	return slices.DeleteFunc(p.Files(), func(file string) bool { return p.Owner(file).Kind != record.PartOwn || p.IsGenerated(file) })
}

// Source returns the file to edit in order to change a file that the server loads.
func (p *Project) Source(file string) string {
	if !paths.Within(p.Root(), file) {
		return file
	}
	return rebased(file, p.Root(), p.sources)
}

// SearchCheckout returns the checkout's files with one of the given extensions. That includes tests outside the project's folder.
func (p *Project) SearchCheckout(endings ...string) []string { return p.search(p.Base, endings...) }

func (p *Project) search(top string, endings ...string) (files []string) {
	const most = 20_000
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case len(files) == most:
			return fs.SkipAll
		case err != nil:
		case entry.IsDir() && path != top && (isInstalled(path) || entry.Name()[0] == '.' || p.leavesOut(path)):
			return fs.SkipDir
		case slices.Contains(endings, filepath.Ext(path)) && !p.leavesOut(path):
			files = append(files, path)
		}
		return nil
	})
	return files
}

func (p *Project) leavesOut(path string) bool {
	return p.only != nil && filepath.Dir(path) == p.top && !slices.Contains(p.only, filepath.Base(path))
}

// Diff formats the edits as a patch for git apply.
func (p *Project) Diff(edits Edits) (diff string) {
	for _, path := range slices.Sorted(maps.Keys(edits)) {
		name := filepath.ToSlash(rebased(path, p.Base, ""))
		before, after := quoted("a/"+name), quoted("b/"+name)
		diff += "diff --git " + before + " " + after + "\n"
		if !paths.Exists(path) {
			diff, before = diff+"new file mode 100644\n", "/dev/null"
		}
		diff += udiff.Unified(before, after, Read(path), edits[path])
	}
	return diff
}

// ChangedLines returns the number of lines that the edits add or remove.
func ChangedLines(edits Edits) (count int) {
	for path, text := range edits {
		_, hunks, _ := strings.Cut(udiff.Unified("a", "b", Read(path), text), "\n@@")
		count += strings.Count(hunks, "\n+") + strings.Count(hunks, "\n-")
	}
	return count
}

// Names returns the names of the edited files as they appear in the diff.
func (p *Project) Names(edits Edits) (names []string) {
	for _, path := range slices.Sorted(maps.Keys(edits)) {
		names = append(names, filepath.ToSlash(rebased(path, p.Base, "")))
	}
	return names
}

func quoted(name string) string {
	if strings.ContainsAny(name, " \t\n\"\\") {
		return strconv.Quote(name)
	}
	return name
}

// Read returns the text of a file, or "" if the file cannot be read.
func Read(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}

func rebased(path, from, to string) string {
	rest, _ := filepath.Rel(from, path)
	return filepath.Join(to, rest)
}

// isInstalled reports whether a folder contains installed dependencies.
func isInstalled(folder string) bool {
	return filepath.Base(folder) == "node_modules" || paths.Exists(folder, "pyvenv.cfg")
}
