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
	"github.com/mcpfine/mcpfine/bench/why/internal/trace"
	"github.com/mcpfine/mcpfine/bench/why/internal/workcopy"
	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/paths"
)

// nodeChanges selects the optimizations that turn the entry point into a small loader, and move its code to a file next to it. That way,
// "bin" in package.json and the start command do not change.
type nodeChanges struct{ bundle, cache bool }

func (o *optimizer) isModule() bool {
	switch filepath.Ext(o.Entry) {
	case ".mjs", ".mts":
		return true
	case ".cjs", ".cts":
		return false
	}
	entry, err := o.entryModule()
	return o.Manifest().Get("type").Str() == "module" || err == nil && entry.IsESM
}

// freePath returns a path that does not exist yet, so that a patch never overwrites one of the project's files.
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

// CheckCompileCache returns the reason why Node's compile cache cannot be turned on for a server, or nil if it can.
func CheckCompileCache(s *trace.Server) error {
	switch {
	case !isAtLeast(s.Version, 22, 8):
		return notTried("requires Node 22.8 or later (found " + s.Version + ")")
	case hook.Variable(s.Direct, "NODE_COMPILE_CACHE") != "" || strings.Contains(workcopy.Read(s.Entry), "enableCompileCache"):
		return noGain("the compile cache is already enabled")
	}
	return nil
}

// checkLoader returns the parsed entry point, or an error if putting a loader in front of it could change the server's behavior.
func (o *optimizer) checkLoader() (*jssource.Module, error) {
	entry, err := o.entryModule()
	name := o.FromRoot(o.Entry)
	if err != nil {
		return nil, notTried(fmt.Sprintf("cannot parse %s: %v", name, err))
	}
	if entry.UsesMetaMain {
		return nil, notTried(name + " may read import.meta.main, which would be false once this change puts a loader in front of it")
	}
	for _, i := range o.Imports {
		if i.To == o.Entry && filepath.IsAbs(i.From) {
			return nil, notTried(fmt.Sprintf("%s imports %s, which this change would replace with a loader", o.Place(i.From, 0), name))
		}
	}
	if !checksIfMain(entry) {
		return entry, nil
	}
	// The entry point checks whether it is the main module. To keep that true, the loader points process.argv[1] at the moved code.
	for _, file := range o.OwnFiles() {
		m, err := jssource.Analyze(file, workcopy.Read(file))
		if err == nil && file != o.Entry && m.ReadsScriptPath && !m.UsesOwnPath {
			return nil, notTried(o.FromRoot(file) + " reads process.argv[1], which this change would have to modify")
		}
	}
	return entry, nil
}

// checkCopiedExports returns an error if a loader cannot import the server's code dynamically and re-export copies of its values.
func (o *optimizer) checkCopiedExports(entry *jssource.Module) error {
	name := o.FromRoot(o.Entry)
	if entry.ExportsAVariable || slices.Contains(entry.Exports, "*") {
		return notTried(name + " has exports that could not be re-exported by the loader that this change adds")
	}
	isLibrary := false
	for _, field := range []*jsontree.Node{o.Manifest().Get("main"), o.Manifest().Get("exports")} {
		if field != nil {
			field.Walk(func(n *jsontree.Node) { isLibrary = isLibrary || n.Is('"') && path.Clean(n.Text) == name })
		}
	}
	if isLibrary { // The loader uses top-level await, which require does not support.
		return notTried(name + " is also the package's library entry point, and this change would break loading it with require")
	}
	return nil
}

func checksIfMain(m *jssource.Module) bool { return m.UsesOwnPath || m.ComparesRequireMain }

func (o *optimizer) bundleServer() bundle.Server {
	server := bundle.Server{Root: o.Root(), Entry: o.Entry, IsESM: o.isModule(), PackageOf: o.NodePackage}
	for _, i := range o.Imports {
		server.Loaded = append(server.Loaded, [2]string{i.From, i.To})
	}
	return server
}

// esbuild returns the command that runs esbuild. It prefers the project's own esbuild, because the patch will use that one.
func (o *optimizer) esbuild() ([]string, error) {
	if path, err := exec.LookPath(filepath.Join(o.Root(), "node_modules", ".bin", "esbuild")); err == nil {
		return []string{path}, nil
	}
	return bundle.Esbuild()
}

func (changes nodeChanges) patch(o *optimizer) (n nodePatch, err error) {
	if changes.cache {
		if err := CheckCompileCache(o.Server); err != nil {
			return n, err
		}
	}
	ending := cmp.Or(filepath.Ext(o.Entry), ".js")
	n = nodePatch{
		optimizer: o, nodeChanges: changes,
		source: freePath(strings.TrimSuffix(o.Entry, ending)+".source", ending),
		script: freePath(filepath.Join(o.Root(), "scripts", addedScript), ".mjs"),
	}
	n.entry, err = o.checkLoader()
	if err != nil {
		return n, err
	}
	if len(n.entry.Exports) > 0 && !n.reexports() {
		if err := o.checkCopiedExports(n.entry); err != nil {
			return n, err
		}
	}
	if changes.bundle {
		ending = ".cjs"
		if o.isModule() {
			ending = ".mjs"
		}
		n.bundled = freePath(filepath.Join(filepath.Dir(o.Entry), "bundle"), ending)
		n.plan, err = o.plannedBundle()
	}
	return n, err
}

// runBuildStep runs the patch's new script in a copy, unless the copy's build has already run it.
func (n nodePatch) runBuildStep(ctx context.Context, c *workcopy.Copy, wasBuilt bool, env []string) error {
	if !n.IsBuilt && !n.bundle || wasBuilt && (n.IsBuilt || paths.Exists(c.Path(n.bundled))) {
		return nil
	}
	if !c.Contains(n.Entry) || !c.Contains(n.Root()) {
		return notTried("the entry point is behind a symlink that leads outside the project")
	}
	return c.Run(ctx, "the new build step", proc.Command{Argv: []string{n.Program, c.Path(n.script)}, Env: env})
}

// addedScript is the name of the script that a patch adds to a project without a bundler.
const addedScript = "optimize-startup"
