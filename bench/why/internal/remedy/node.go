package remedy

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/internal/hook"
	"github.com/mcpfine/mcpfine/bench/why/internal/bundle"
	"github.com/mcpfine/mcpfine/bench/why/internal/jssource"
	"github.com/mcpfine/mcpfine/bench/why/internal/workshop"
	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/paths"
	"github.com/mcpfine/mcpfine/internal/textfile"
	"github.com/mcpfine/mcpfine/launcher"
)

// nodeChanges both turn the entry into a small loader. The entry's own code moves to a file beside it, so that the bin and
// the start command stay as they are.
type nodeChanges struct{ bundle, cache bool }

var outputFolder = lazy.Regexp(`^(dist|build|out)/`)

func (l *lab) fromRoot(file string) string {
	name, _ := filepath.Rel(l.Root(), file)
	return filepath.ToSlash(name)
}

func (l *lab) manifest() *jsontree.Node {
	text, _ := textfile.Read(filepath.Join(l.Root(), "package.json"))
	manifest, _ := jsontree.Parse(text)
	return manifest
}

func (l *lab) isModule() bool {
	switch filepath.Ext(l.Entry) {
	case ".mjs", ".mts":
		return true
	case ".cjs", ".cts":
		return false
	}
	entry, err := l.entryModule()
	return l.manifest().Get("type").Str() == "module" || err == nil && entry.IsESM
}

// entryIsBuilt is true if the package's build writes the entry, so that a patch must change the build and not that file.
func (l *lab) entryIsBuilt(ctx context.Context) bool {
	if l.manifest().Get("scripts", "build") == nil {
		return false
	}
	_, err := proc.Run(ctx, l.Sandbox.Confine(proc.Command{Argv: []string{"git", "check-ignore", "--quiet", l.Entry}, Dir: l.Root()}))
	return err == nil || outputFolder().MatchString(l.fromRoot(l.Entry))
}

// freePath keeps a patch from replacing a file of the author's.
func freePath(stem, ending string) string {
	path := stem + ending
	for n := 2; paths.Exists(path); n++ {
		path = fmt.Sprint(stem, "-", n, ending)
	}
	return path
}

func isAtLeast(version string, major, minor int) bool {
	var has [2]int
	_, _ = fmt.Sscanf(version, "%d.%d", &has[0], &has[1])
	return slices.Compare(has[:], []int{major, minor}) >= 0
}

func (l *lab) checkCompileCache() error {
	switch {
	case !isAtLeast(l.Version, 22, 8):
		return notTried("it needs Node 22.8, and this is " + l.Version)
	case hook.Variable(l.Direct, "NODE_COMPILE_CACHE") != "" || strings.Contains(workshop.Read(l.Entry), "enableCompileCache"):
		return noGain("the compile cache is on already")
	}
	return nil
}

// checkLoader declines a loader in front of the entry point if that would change which module is the main one.
func (l *lab) checkLoader() (*jssource.Module, error) {
	entry, err := l.entryModule()
	name := l.fromRoot(l.Entry)
	if err != nil {
		return nil, notTried(fmt.Sprintf("%s cannot be parsed: %v", name, err))
	}
	if entry.UsesMetaMain {
		return nil, notTried(name + " may read import.meta.main, which would be false behind a loader")
	}
	for _, i := range l.Imports {
		if i.To == l.Entry && filepath.IsAbs(i.From) {
			return nil, notTried(fmt.Sprintf("%s imports %s, and would get the loader instead", l.Place(i.From, 0), name))
		}
	}
	if !checksIfMain(entry) {
		return entry, nil
	}
	// The loader then points process.argv[1] at the moved code, so that the entry point's own check still passes.
	for _, file := range l.OwnFiles() {
		m, err := jssource.Analyze(file, workshop.Read(file))
		if err == nil && file != l.Entry && m.ReadsScriptPath && !m.UsesOwnPath {
			return nil, notTried(l.fromRoot(file) + " reads process.argv[1], which a loader would have to change")
		}
	}
	return entry, nil
}

// checkCopiedExports is for a loader that imports the server's code late, and then exports the values that it finds there.
func (l *lab) checkCopiedExports(entry *jssource.Module) error {
	name := l.fromRoot(l.Entry)
	if entry.ExportsAVariable || slices.Contains(entry.Exports, "*") {
		return notTried(name + " has exports that a loader in front of it could not pass on")
	}
	isLibrary := false
	for _, field := range []*jsontree.Node{l.manifest().Get("main"), l.manifest().Get("exports")} {
		if field != nil {
			field.Walk(func(n *jsontree.Node) { isLibrary = isLibrary || n.Is('"') && path.Clean(n.Text) == name })
		}
	}
	if isLibrary { // the loader has a top-level await
		return notTried(name + " is also the package's library, which could no longer be loaded with require")
	}
	return nil
}

func checksIfMain(m *jssource.Module) bool { return m.UsesOwnPath || m.ComparesRequireMain }

func (l *lab) planBundle() (*bundle.Plan, error) {
	server := bundle.Server{Root: l.Root(), Entry: l.Entry, IsESM: l.isModule(), PackageOf: l.NodePackage}
	for _, i := range l.Imports {
		server.Loaded = append(server.Loaded, [2]string{i.From, i.To})
	}
	return bundle.New(server)
}

// esbuild is the project's own, if it has one, since that is what the patch will run.
func (l *lab) esbuild() ([]string, error) {
	if path, err := exec.LookPath(filepath.Join(l.Root(), "node_modules", ".bin", "esbuild")); err == nil {
		return []string{path}, nil
	}
	return bundle.Esbuild()
}

func (changes nodeChanges) patch(l *lab, ctx context.Context) (n nodePatch, err error) {
	if changes.cache {
		if err := l.checkCompileCache(); err != nil {
			return n, err
		}
	}
	ending := cmp.Or(filepath.Ext(l.Entry), ".js")
	n = nodePatch{
		lab: l, nodeChanges: changes, isBuilt: l.entryIsBuilt(ctx), source: freePath(strings.TrimSuffix(l.Entry, ending)+".source", ending),
		script: freePath(filepath.Join(l.Root(), "scripts", "start-sooner"), ".mjs"),
	}
	n.entry, err = l.checkLoader()
	if err != nil {
		return n, err
	}
	if len(n.entry.Exports) > 0 && !n.reexports() {
		if err := l.checkCopiedExports(n.entry); err != nil {
			return n, err
		}
	}
	if changes.bundle {
		ending = ".cjs"
		if l.isModule() {
			ending = ".mjs"
		}
		n.bundled = freePath(filepath.Join(filepath.Dir(l.Entry), "bundle"), ending)
		n.plan, err = l.plannedBundle()
	}
	return n, err
}

func (changes nodeChanges) prepare(l *lab, ctx context.Context) (t trial, err error) {
	n, err := changes.patch(l, ctx)
	if err != nil {
		return t, err
	}
	esbuild, err := l.esbuild()
	if err != nil {
		return t, err
	}
	env := []string{"ESBUILD=" + launcher.Join(esbuild)}
	t.edits, t.how = n.edits(), n.describe()
	err = l.tryOnACopy(ctx, &t, func(c *workshop.Copy) error {
		if t.edits[n.script] == "" || l.Build != "" && (n.isBuilt || paths.Exists(c.Path(n.bundled))) { // the build has run it
			return nil
		}
		if !c.Holds(l.Entry) || !c.Holds(l.Root()) {
			return notTried("its entry lies behind a link, outside the project")
		}
		return c.Run(ctx, "the new step of the build", proc.Command{Argv: []string{l.Program, c.Path(n.script)}, Env: env})
	}, env...)
	return t, err
}
