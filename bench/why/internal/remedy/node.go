package remedy

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/mcpfine/mcpfine/bench/internal/hook"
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

var (
	moduleSyntax = lazy.Regexp(`(^|[;\n])\s*(import\s*[\w{*"']|export\s)|import\.meta`)
	exportsNames = lazy.Regexp(`(?m)^export\s+[\w*]|^export\s*\{\s*\w`)
	outputFolder = lazy.Regexp(`^(dist|build|out)/`)
)

func (l *lab) fromRoot(path string) string {
	name, _ := filepath.Rel(l.Root(), path)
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
	return l.manifest().Get("type").Str() == "module" || moduleSyntax().MatchString(workshop.Read(l.Entry))
}

// entryIsBuilt is true if the package's build writes the entry, so that a patch must change the build and not that file.
func (l *lab) entryIsBuilt(ctx context.Context) bool {
	if l.manifest().Get("scripts", "build") == nil {
		return false
	}
	_, err := proc.Run(ctx, proc.Command{Argv: []string{"git", "check-ignore", "--quiet", l.Entry}, Dir: l.Root()})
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

func (l *lab) checkCompileCache() error {
	var major, minor int
	_, _ = fmt.Sscanf(l.Version, "%d.%d", &major, &minor)
	switch {
	case major < 22 || major == 22 && minor < 8:
		return notTried("it needs Node 22.8, and this is " + l.Version)
	case hook.Variable(l.Direct, "NODE_COMPILE_CACHE") != "" || strings.Contains(workshop.Read(l.Entry), "enableCompileCache"):
		return noGain("the compile cache is on already")
	}
	return nil
}

func (changes nodeChanges) prepare(l *lab, ctx context.Context) (t trial, err error) {
	if changes.cache {
		if err := l.checkCompileCache(); err != nil {
			return t, err
		}
	}
	ending := cmp.Or(filepath.Ext(l.Entry), ".js")
	n := nodePatch{
		lab: l, nodeChanges: changes, isBuilt: l.entryIsBuilt(ctx), source: freePath(strings.TrimSuffix(l.Entry, ending)+".source", ending),
		script: freePath(filepath.Join(l.Root(), "scripts", "start-sooner"), ".mjs"),
	}
	if changes.bundle {
		n.bundling, err = l.plannedBundle()
		if err != nil {
			return t, err
		}
		n.bundled = freePath(filepath.Join(n.folder, "bundle"), ".cjs")
		if l.isModule() {
			n.bundled = freePath(filepath.Join(n.folder, "bundle"), ".mjs")
		}
	}
	if l.isModule() && exportsNames().MatchString(workshop.Read(l.Entry)) && !n.loadsStatically() {
		return t, notTried("its entry exports names, which a loader before it would hide")
	}
	t.edits, t.how = n.edits(), n.describe()
	err = l.tryOnACopy(ctx, &t, func(c *workshop.Copy) error {
		if t.edits[n.script] == "" || l.Build != "" && (n.isBuilt || paths.Exists(c.Path(n.bundled))) { // the build has run it
			return nil
		}
		if !c.Holds(l.Entry) || !c.Holds(cmp.Or(n.folder, l.Root())) {
			return notTried("its entry lies behind a link, outside the project")
		}
		step := proc.Command{Argv: []string{l.Program, c.Path(n.script)}, Env: []string{"ESBUILD=" + launcher.Join(n.esbuild)}}
		return workshop.Run(ctx, "the new step of the build", step)
	})
	return t, err
}
