// Package workshop makes edits to real copies of a server's project, starts those, and writes the edits as a diff.
// The project itself is never written.
package workshop

import (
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

// Project is the sources of a server.
type Project struct {
	*trace.Survey
	// Build is a shell command that builds a copy, and BuildEnv holds K=V pairs for it.
	Build    string
	BuildEnv []string
	// Sandbox confines all that runs in a copy.
	Sandbox *sandbox.Sandbox
	// Base is the folder from which a diff names its files: the checkout, or else the project.
	Base string
	// top is the folder that is copied, or of which only some entries are. Between it and outer, all else is linked.
	top, outer string
	only       []string
	// sources is where the files are edited that run from the survey's root. It is another folder for a Python project that is installed.
	sources string
	scratch *scratch.Folder
	copies  int
}

// Edits are new texts by the paths of the project's files.
type Edits map[string]string

// Open finds the sources of a server that has been surveyed. Remove must follow.
func Open(survey *trace.Survey, build string, env []string, box *sandbox.Sandbox) (p *Project, err error) {
	p = &Project{Survey: survey, Build: build, BuildEnv: env, Sandbox: box, sources: survey.Root()}
	if strings.HasSuffix(p.sources, "-packages") {
		p.findInstalledSources()
	}
	p.top, p.outer, p.Base = p.sources, p.sources, p.sources
	for dir := p.sources; p.only == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if paths.Exists(dir, "pyproject.toml") && p.top == p.sources && p.Runtime == trace.Python && filepath.Dir(p.sources) == dir {
			p.top, p.outer, p.Base = dir, dir, dir // above src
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

// findInstalledSources looks in the current folder for the very files that run. Without those, the installed ones are copied.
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

// OwnFiles are those of the author's that the server loads.
func (p *Project) OwnFiles() []string {
	return slices.DeleteFunc(p.Files(), func(file string) bool { return p.Owner(file).Kind != record.PartOwn || p.IsGenerated(file) })
}

// Source is the file to edit for one that the server loads.
func (p *Project) Source(file string) string {
	if !paths.Within(p.Root(), file) {
		return file
	}
	return rebased(file, p.Root(), p.sources)
}

// Search lists the project's own files that have one of some endings, tests included.
func (p *Project) Search(endings ...string) []string { return p.search(p.top, endings...) }

// SearchCheckout is Search for the whole checkout, whose tests may lie outside the project's folder.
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

// Diff is for git apply.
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

// Names are those of the edited files, as the diff has them.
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

// Read is empty for a file that cannot be read.
func Read(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}

func rebased(path, from, to string) string {
	rest, _ := filepath.Rel(from, path)
	return filepath.Join(to, rest)
}

// isInstalled is true of a folder of other people's packages.
func isInstalled(folder string) bool {
	return filepath.Base(folder) == "node_modules" || paths.Exists(folder, "pyvenv.cfg")
}
