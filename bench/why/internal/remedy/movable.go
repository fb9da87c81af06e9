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

// pythonFile is what edit_imports.py reports about one of the author's files.
type pythonFile struct {
	// Movable has the imports whose names are only used inside functions. UsedBy is another file that may reach one of those names.
	Movable []struct {
		First, Last int
		UsedBy      string
	}
	// Guarded has the first and last line of each block that may catch the failure of an import.
	Guarded [][2]int
	// Submodules are dotted names that the file uses without importing them.
	Submodules []string
}

// candidates lists the imports that could move as far as their own file goes. Those that must stay for another reason say so.
func (l *lab) candidates(ctx context.Context, g graph) (moves []move, err error) {
	loadedAs := map[string]string{}
	for _, file := range l.OwnFiles() {
		loadedAs[l.Source(file)] = file
	}
	var found map[string]pythonFile
	request := map[string]any{"project": l.SearchCheckout(".py"), "loaded": slices.Sorted(maps.Keys(loadedAs))}
	if err := l.askPython(ctx, editImports, request, &found); err != nil {
		return nil, err
	}
	var withSideEffects []string
	if err := l.askPython(ctx, sideEffects, l.OwnFiles(), &withSideEffects); err != nil {
		return nil, err
	}
	staying := reasons{}
	for _, file := range slices.Concat(l.ChangeProcess, withSideEffects) {
		staying.add(l.Chain(file), l.Place(file, 0)+" may have side effects when it is imported")
	}
	sources := slices.Sorted(maps.Keys(found))
	for _, source := range sources {
		l.keepGuardedImports(staying, g, loadedAs[source], found[source].Guarded)
		l.keepSubmodules(staying, loadedAs[source], found[source].Submodules)
	}
	for _, source := range sources {
		for _, statement := range found[source].Movable {
			m := move{file: loadedAs[source], line: statement.First,
				imports: g.importsAt(loadedAs[source], statement.First, statement.Last)}
			if statement.UsedBy != "" {
				m.staysBecause = filepath.Base(statement.UsedBy) + " may use or patch that name in this module"
			}
			for _, i := range m.imports {
				m.isOwn = m.isOwn || l.Owner(i.To).Kind == record.PartOwn
				m.staysBecause = cmp.Or(m.staysBecause, staying[i])
			}
			moves = append(moves, m)
		}
	}
	return moves, nil
}

// reasons say why imports must stay where they are.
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

// keepGuardedImports is for code that falls back to something else if an import fails. A lazy import would fail too late for that.
func (l *lab) keepGuardedImports(staying reasons, g graph, file string, guarded [][2]int) {
	for _, lines := range guarded {
		var imported []string
		for _, i := range g.importsAt(file, lines[0], lines[1]) {
			imported = append(imported, i.To)
		}
		for reached := range g.reach(imported, nil) {
			staying.add(g.importsOf[reached], l.Place(file, lines[0])+" may rely on catching its failure")
		}
	}
}

// keepSubmodules is for a file that uses urllib.request, say, and only imports urllib. That works while another import loads it.
func (l *lab) keepSubmodules(staying reasons, file string, names []string) {
	if len(names) == 0 {
		return
	}
	for _, loaded := range l.Files() {
		module := strings.TrimSuffix(strings.TrimSuffix(filepath.ToSlash(loaded), ".py"), "/__init__")
		for _, name := range names {
			if !strings.HasSuffix(module, "/"+strings.ReplaceAll(name, ".", "/")) {
				continue
			}
			parent := filepath.Join(filepath.Dir(module), "__init__.py")
			if chain := l.Chain(loaded); !slices.ContainsFunc(chain, func(i trace.Import) bool { return i.From == parent }) {
				staying.add(chain, l.Place(file, 0)+" uses "+name+" without importing it")
			}
		}
	}
}
