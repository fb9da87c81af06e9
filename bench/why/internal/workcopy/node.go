package workcopy

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/internal/packlist"
	"github.com/mcpfine/mcpfine/bench/why/internal/bundle"
	"github.com/mcpfine/mcpfine/bench/why/internal/trace"
	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/textfile"
)

// ManifestIn returns the package.json in a folder, or nil.
func ManifestIn(folder string) *jsontree.Node {
	text, _ := textfile.Read(filepath.Join(folder, "package.json"))
	manifest, _ := jsontree.Parse(text)
	return manifest
}

// Manifest returns the project's package.json, or nil.
func (p *Project) Manifest() *jsontree.Node { return ManifestIn(p.Root()) }

// FromRoot returns a file's path relative to the server's package, with forward slashes.
func (p *Project) FromRoot(file string) string { return filepath.ToSlash(rebased(file, p.Root(), "")) }

var outputFolder = lazy.Regexp(`^(dist|build|out)/`)

// findOutIfBuilt sets IsBuilt.
func (p *Project) findOutIfBuilt(ctx context.Context) {
	if p.Runtime != trace.Node || p.Entry == "" || p.Manifest().Get("scripts", "build") == nil {
		return
	}
	_, err := proc.Run(ctx, p.Sandbox.Confine(proc.Command{Argv: []string{"git", "check-ignore", "--quiet", p.Entry}, Dir: p.Root()}))
	p.IsBuilt = err == nil || outputFolder().MatchString(p.FromRoot(p.Entry))
}

// HasSources reports whether the server runs built files whose sources are in the project. An installed package only has the built files.
func (p *Project) HasSources() bool { return p.IsBuilt && !strings.Contains(p.Root(), "node_modules") }

// Rebuilding returns the project in a form whose copies are built from their sources. Without a build command from the user, a copy runs
// the package's own build script, but only in the sandbox.
func (p *Project) Rebuilding() (*Project, error) {
	if p.Build != "" || !p.HasSources() {
		return p, nil
	}
	if !p.Sandbox.ProtectsFiles() {
		return nil, errors.New("outside the sandbox, mcpfine only builds the edited sources with the command that you give to --build")
	}
	rebuilding := *p
	rebuilding.runsBuildScript = true
	return &rebuilding, nil
}

// Builds reports whether each copy is built.
func (p *Project) Builds() bool { return p.Build != "" || p.runsBuildScript }

// NodeSources returns the source of a Node server's entry point, and the imports of each source file that it leads to.
func (p *Project) NodeSources() (entry string, imports map[string][]bundle.SourceImport, err error) {
	entry = p.Entry
	if p.HasSources() {
		entry = p.sourceOfEntry()
	}
	if entry == "" {
		return "", nil, fmt.Errorf("mcpfine cannot tell which source file %s is built from; build it with a source map",
			p.FromRoot(p.Entry))
	}
	imports, err = bundle.Sources(p.Root(), entry)
	if err != nil {
		return "", nil, fmt.Errorf("cannot follow the imports of %s: %w", p.FromRoot(entry), err)
	}
	return entry, imports, nil
}

// sourceOfEntry finds the source of a built entry point through its source map. Without a map, it looks for the same path in the src
// folder or at the top of the package. It returns "" if it finds nothing.
func (p *Project) sourceOfEntry() string {
	sources := p.search(p.Root(), ".ts", ".mts", ".cts", ".js", ".mjs", ".cjs")
	if mapped := trace.LastSourceOf(p.Entry); slices.Contains(sources, mapped) {
		return mapped
	}
	stem := func(file string) string { return strings.TrimSuffix(p.FromRoot(file), filepath.Ext(file)) }
	_, inOutput, _ := strings.Cut(stem(p.Entry), "/")
	for _, name := range []string{"src/" + inOutput, inOutput} {
		if i := slices.IndexFunc(sources, func(file string) bool { return stem(file) == name }); i >= 0 {
			return sources[i]
		}
	}
	return ""
}

// PackageSize returns the unpacked size of the npm package that a copy would publish, or 0 if it is not a package.
func (c *Copy) PackageSize() (bytes int64) {
	root := c.Path(c.project.Root())
	for _, file := range packlist.NPM(root, ManifestIn(root)) {
		if info, err := os.Stat(filepath.Join(root, file)); err == nil {
			bytes += info.Size()
		}
	}
	return bytes
}

// BuiltCode returns the text of the JavaScript files in the folder into which a copy's entry point is built.
func (c *Copy) BuiltCode() string {
	p := c.project
	output, _, _ := strings.Cut(p.FromRoot(p.Entry), "/")
	var code strings.Builder
	for _, file := range p.search(c.Path(filepath.Join(p.Root(), output)), ".js", ".mjs", ".cjs") {
		code.WriteString(Read(file))
	}
	return code.String()
}
