package remedy

import (
	"cmp"
	"context"
	_ "embed"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/why/internal/trace"
)

//go:embed hooks/side_effects.py
var sideEffects string

// pythonFile is what edit_imports.py reports about one of the server's own files.
type pythonFile struct {
	// Movable lists the imports whose names are only used inside functions. UsedBy is another file that may access one of the names.
	Movable []struct {
		First, Last int
		// Users is the number of functions that the import would move into.
		Users  int
		UsedBy string
	}
	// Guarded has the first and last line of each block that may catch an import error.
	Guarded [][2]int
	// Submodules are dotted names that the file uses without importing them.
	Submodules []string
}

// moveCandidates returns the imports that could move, considering only the file that they are in. If something elsewhere in the
// project prevents a move, its staysBecause is set.
func (o *optimizer) moveCandidates(ctx context.Context, g graph) (moves []move, err error) {
	loadedAs := map[string]string{}
	for _, file := range o.OwnFiles() {
		loadedAs[o.Source(file)] = file
	}
	var found map[string]pythonFile
	request := map[string]any{"project": o.SearchCheckout(".py"), "loaded": slices.Sorted(maps.Keys(loadedAs))}
	if err := o.askPython(ctx, editImports, request, &found); err != nil {
		return nil, err
	}
	var withSideEffects []string
	if err := o.askPython(ctx, sideEffects, o.OwnFiles(), &withSideEffects); err != nil {
		return nil, err
	}
	staying := reasons{}
	for _, file := range slices.Concat(o.ChangeProcess, withSideEffects) {
		staying.add(o.Chain(file), o.Place(file, 0)+" may have side effects when it is imported")
	}
	sources := slices.Sorted(maps.Keys(found))
	for _, source := range sources {
		o.keepGuardedImports(staying, g, loadedAs[source], found[source].Guarded)
		o.keepSubmodules(staying, loadedAs[source], found[source].Submodules)
	}
	for _, source := range sources {
		for _, statement := range found[source].Movable {
			m := move{file: loadedAs[source], line: statement.First,
				imports: g.importsAt(loadedAs[source], statement.First, statement.Last)}
			m.changedLines = 1 + statement.Last - statement.First + 2*statement.Users
			if statement.UsedBy != "" {
				m.staysBecause = filepath.Base(statement.UsedBy) + " may use or patch the imported name through this module"
			}
			for _, i := range m.imports {
				m.isOwn = m.isOwn || o.Owner(i.To).Kind == record.PartOwn
				m.staysBecause = cmp.Or(m.staysBecause, staying[i])
			}
			moves = append(moves, m)
		}
	}
	return moves, nil
}

// reasons records why each import must stay where it is.
type reasons map[trace.Import]string

func (r reasons) add(imports []trace.Import, reason string) {
	for _, i := range imports {
		r[i] = cmp.Or(r[i], reason)
	}
}

func (g graph) importsAt(file string, first, last int) (imports []trace.Import) {
	for _, i := range g.importsOf[file] {
		if i.Line >= first && i.Line <= last {
			imports = append(imports, i)
		}
	}
	return imports
}

// keepGuardedImports pins everything that is imported within a try or with block. Such code may fall back to something else if an
// import fails, and a lazy import would fail too late for that.
func (o *optimizer) keepGuardedImports(staying reasons, g graph, file string, guarded [][2]int) {
	for _, lines := range guarded {
		var imported []string
		for _, i := range g.importsAt(file, lines[0], lines[1]) {
			imported = append(imported, i.To)
		}
		for reached := range g.reach(imported, nil) {
			staying.add(g.importsOf[reached], o.Place(file, lines[0])+" may rely on catching an error from it")
		}
	}
}

// keepSubmodules pins the imports that load a submodule that a file uses without importing it. For example, a file can import only
// urllib and use urllib.request, as long as another import has loaded urllib.request.
func (o *optimizer) keepSubmodules(staying reasons, file string, names []string) {
	if len(names) == 0 {
		return
	}
	for _, loaded := range o.Files() {
		module := strings.TrimSuffix(strings.TrimSuffix(filepath.ToSlash(loaded), ".py"), "/__init__")
		for _, name := range names {
			if !strings.HasSuffix(module, "/"+strings.ReplaceAll(name, ".", "/")) {
				continue
			}
			parent := filepath.Join(filepath.Dir(module), "__init__.py")
			if chain := o.Chain(loaded); !slices.ContainsFunc(chain, func(i trace.Import) bool { return i.From == parent }) {
				staying.add(chain, o.Place(file, 0)+" uses "+name+" without importing it")
			}
		}
	}
}
