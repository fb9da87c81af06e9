// Package bundle decides how a Node server can be bundled without changing what it does.
//
// A module that depends on its own location stays outside the bundle, and Node loads it as before. Everything that such a module
// imports stays outside too. Otherwise that code would exist twice, each copy with its own state. If there is no safe split, planning
// fails with the reason. The bundle is always written to the entry point's folder.
package bundle

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/why/internal/jssource"
	"github.com/mcpfine/mcpfine/internal/paths"
)

// Server is what a plan needs to know about a server.
type Server struct {
	// Root is the folder of the server's own package.
	Root, Entry string
	IsESM       bool
	// PackageOf returns the name and folder of the package that a file belongs to. Both are empty for the server's own files.
	PackageOf func(file string) (name, folder string)
	// Loaded has each import that was seen at startup, as the importing file and the imported file.
	Loaded [][2]string
}

// Plan is a safe way to bundle a server.
type Plan struct {
	// Flags are the flags for esbuild, except those that name the output files.
	Flags []string
	// External lists the packages and files that the bundle imports from outside.
	External []string
	// Reasons explain why modules must stay outside the bundle.
	Reasons []string
}

// Unsafe is the reason why a bundle could change what the server does.
type Unsafe string

func (u Unsafe) Error() string { return string(u) }

// planner divides a server into units. Each of the server's own files is a unit, and so is each package with all its versions.
type planner struct {
	Server
	graph
	modules map[string]*jssource.Module // by file
	files   map[string][]string         // by unit
	// outside maps each unit that stays outside the bundle to the reason.
	outside map[string]string
	// opaque has the folders of the packages whose imports are not all known.
	opaque map[string]bool
	// absent lists the optional packages that are imported but not installed.
	absent []string
}

func newPlanner(s Server) *planner {
	return &planner{
		Server: s, modules: map[string]*jssource.Module{}, files: map[string][]string{}, outside: map[string]string{},
		opaque: map[string]bool{},
	}
}

// New plans a bundle. If no safe plan exists, the error is an Unsafe.
func New(s Server) (*Plan, error) {
	p := newPlanner(s)
	if err := p.readGraph(); err != nil {
		return nil, err
	}
	for _, file := range slices.Sorted(maps.Keys(p.imports)) {
		if err := p.place(file); err != nil {
			return nil, err
		}
	}
	for _, name := range peersOf(s.Root) {
		if p.files[name] != nil {
			p.keepOutside(name, name+" is a peer dependency, so its version is chosen by whoever installs the server")
		}
	}
	p.followUnseenImports()
	for {
		plan, err := p.finish()
		misordered, ok := errors.AsType[orderError](err)
		if !ok {
			return plan, err
		}
		if p.isOutside(misordered.file) {
			return nil, Unsafe(p.name(misordered.file) + " must run before the modules that follow it, and bundling would change the order")
		}
		p.keepOutside(p.unitOf(misordered.file), p.name(misordered.file)+" must run before the modules that follow it")
	}
}

func (p *planner) unitOf(file string) string {
	if name, _ := p.PackageOf(file); name != "" {
		return name
	}
	return file
}

func (p *planner) isOwn(file string) bool { return p.unitOf(file) == file }

func (p *planner) isOutside(file string) bool { return p.outside[p.unitOf(file)] != "" }

// name returns the name of a file's package or, for one of the server's own files, its path relative to the root.
func (p *planner) name(file string) string {
	if !p.isOwn(file) {
		return p.unitOf(file)
	}
	name, _ := paths.Relative(p.Root, file)
	return name
}

// readGraph gets the module graph by bundling everything. It excludes packages that esbuild cannot read, such as native addons.
func (p *planner) readGraph() error {
	var unreadable, causes []string
	for {
		g, problems, err := build(p.Server, slices.Concat(unreadable, p.absent))
		if err != nil {
			return fmt.Errorf("esbuild failed: %w", err)
		}
		if len(problems) == 0 {
			p.graph = g
			break
		}
		known := len(unreadable) + len(p.absent)
		for _, problem := range problems {
			name, missing := p.unitOf(problem.file), packageName(problem.unresolved())
			switch {
			case slices.Contains(p.absent, missing):
			case missing != "" && findPackage(filepath.Dir(problem.file), missing) == "":
				p.absent = append(p.absent, missing)
			case !p.isOwn(problem.file) && !slices.Contains(unreadable, name):
				unreadable, causes = append(unreadable, name), append(causes, problem.file)
			}
		}
		if len(unreadable)+len(p.absent) == known {
			return Unsafe(fmt.Sprintf("esbuild cannot read %s: %v", p.name(problems[0].file), problems[0]))
		}
	}
	for file := range p.imports {
		p.files[p.unitOf(file)] = append(p.files[p.unitOf(file)], file)
	}
	for _, file := range causes {
		_, folder := p.PackageOf(file)
		p.keepOpaque(p.unitOf(file), folder, "esbuild cannot read "+p.name(file))
	}
	return nil
}

// place analyzes a file, and keeps it outside the bundle if necessary.
func (p *planner) place(file string) error {
	m := &jssource.Module{}
	if filepath.Ext(file) != ".json" {
		code, _ := os.ReadFile(file)
		var err error
		m, err = jssource.Analyze(file, string(code))
		if err != nil {
			m = &jssource.Module{LoadsComputedPath: true} // Assume the worst about a file that cannot be parsed.
		}
	}
	p.modules[file] = m
	unit, name := p.unitOf(file), p.name(file)
	_, folder := p.PackageOf(file)
	loadsUnknownCode := m.LoadsComputedPath || slices.ContainsFunc(m.HiddenLoads, isLocalCode)
	switch reason := p.reasonToStayOutside(file, m); {
	case loadsUnknownCode && p.isOwn(file):
		return Unsafe(name + " loads modules in a way that a bundler cannot follow, so bundled code could end up loaded twice")
	case loadsUnknownCode:
		p.keepOpaque(unit, folder, name+" loads modules in a way that a bundler cannot follow")
	case reason != "":
		p.keepOutside(unit, name+" "+reason)
	}
	for _, specifier := range m.HiddenLoads {
		if loaded := packageName(specifier); loaded != "" {
			p.keepOpaque(loaded, findPackage(filepath.Dir(file), loaded), name+" loads "+loaded+" through createRequire")
		}
	}
	return nil
}

func isLocalCode(specifier string) bool {
	return packageName(specifier) == "" && !strings.HasSuffix(specifier, ".json")
}

func (p *planner) reasonToStayOutside(file string, m *jssource.Module) string {
	_, folder := p.PackageOf(file)
	// __dirname does not exist in an ES module, nor import.meta in CommonJS.
	keepsItsFolder := p.isOwn(file) && filepath.Dir(file) == filepath.Dir(p.Entry) && (m.IsESM == p.IsESM || file == p.Entry)
	switch {
	case p.isOwn(file) && filepath.Ext(file) == ".json":
		return "is a data file that may change after the build"
	case m.UsesOwnPath && file != p.Entry:
		return "uses its own file path"
	case m.UsesFolder && !keepsItsFolder:
		return "looks for files relative to its own folder"
	case m.ReadsOwnCode:
		return "uses eval or converts a function to a string"
	case m.NeedsSloppyMode: // A CommonJS bundle is also strict if its entry point is.
		return "does not work in strict mode"
	case folder != "" && hasNativeCode(folder):
		return "has native code"
	}
	return ""
}

// keepOutside keeps a unit and everything that it imports outside the bundle.
func (p *planner) keepOutside(unit, reason string) {
	if p.outside[unit] != "" {
		return
	}
	p.outside[unit] = reason
	for _, file := range p.files[unit] {
		for _, e := range p.imports[file] {
			if e.file != "" {
				p.keepOutside(p.unitOf(e.file), reason)
			}
		}
	}
}

// keepOpaque is keepOutside for a package whose imports are not all known. It assumes that all declared dependencies are imported.
func (p *planner) keepOpaque(name, folder, reason string) {
	p.keepOutside(name, reason)
	if folder == "" || p.opaque[folder] {
		return
	}
	p.opaque[folder] = true
	for _, dependency := range dependenciesOf(folder) {
		p.keepOpaque(dependency, findPackage(folder, dependency), reason)
	}
}

// followUnseenImports excludes files that were loaded at startup in a way that esbuild cannot see, such as by node --import.
func (p *planner) followUnseenImports() {
	for _, seen := range p.Loaded {
		from, to := seen[0], seen[1]
		isKnown := slices.ContainsFunc(p.imports[from], func(e edge) bool { return e.file == to })
		if isKnown || to == p.Entry || filepath.Ext(to) == ".json" {
			continue
		}
		reason := p.name(to) + " is loaded in a way that a bundler cannot follow"
		p.keepOutside(p.unitOf(to), reason)
		if p.imports[from] != nil && !p.isOwn(from) {
			p.keepOutside(p.unitOf(from), reason)
		}
	}
}

// finish works out the bundle's external imports, and checks the result.
func (p *planner) finish() (*Plan, error) {
	external, err := p.externalImports()
	if err != nil {
		return nil, err
	}
	if reason := p.outside[p.Entry]; reason != "" {
		return nil, Unsafe("the entry point cannot be bundled, because " + reason)
	}
	final, problems, err := build(p.Server, slices.Concat(external, p.absent))
	if len(problems) > 0 {
		err = problems[0]
	}
	if err != nil {
		return nil, fmt.Errorf("esbuild failed: %w", err)
	}
	for _, file := range slices.Sorted(maps.Keys(final.imports)) {
		if p.isOutside(file) {
			return nil, Unsafe(p.outside[p.unitOf(file)] + ", but " + p.name(file) + " cannot be kept outside the bundle")
		}
	}
	reasons := slices.Compact(slices.Sorted(maps.Values(p.outside)))
	return &Plan{Flags: flagsFor(p.Server, slices.Concat(external, p.absent)), External: external, Reasons: reasons}, p.checkOrder(final)
}

// externalImports returns what the bundled code imports from outside. The bundle must resolve each package to the same folder as the
// original importer did. That is only certain for the project's direct dependencies, so any other package keeps its importer outside too.
func (p *planner) externalImports() (external []string, err error) {
	direct := p.directDependencies()
	for _, file := range slices.Sorted(maps.Keys(p.imports)) {
		for _, e := range p.imports[file] {
			name := packageName(e.specifier)
			found := findPackage(filepath.Dir(file), name)
			switch {
			case e.file == "" && slices.Contains(p.absent, name) && found != "" && !p.isOutside(file):
				return nil, Unsafe(name + " is installed for " + p.name(file) + ", but not for every package that imports it")
			case p.isOutside(file), e.file != "" && !p.isOutside(e.file), e.file == "" && p.outside[name] == "":
			case e.isStatement && !p.IsESM && !jssource.IsTypeScript(file): // It would become require(), which cannot load all ES modules.
				p.keepOutside(p.unitOf(file), fmt.Sprintf("%s is an ES module that imports %s from outside the bundle", p.name(file),
					e.specifier))
				return p.externalImports()
			case e.file != "" && p.isOwn(e.file):
				external = append(external, "./"+p.name(e.file))
			case name != "" && direct[name] && found == findPackage(filepath.Dir(p.Entry), name):
				external = append(external, name)
			case p.isOwn(file):
				return nil, Unsafe(fmt.Sprintf("%s imports %s, which the bundle would not find from its own folder", p.name(file),
					e.specifier))
			default:
				p.keepOutside(p.unitOf(file), fmt.Sprintf("%s imports %s, which must stay outside the bundle", p.name(file), e.specifier))
				return p.externalImports()
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(external))), nil
}

// directDependencies returns the packages that the project declares or that the server's own files import.
func (p *planner) directDependencies() map[string]bool {
	direct := map[string]bool{}
	for _, name := range dependenciesOf(p.Root) {
		direct[name] = true
	}
	for file, edges := range p.imports {
		for _, e := range edges {
			direct[packageName(e.specifier)] = direct[packageName(e.specifier)] || p.isOwn(file)
		}
	}
	return direct
}
