package bundle

import (
	"path/filepath"
	"slices"
)

// orderError names a setup module, such as one that sets process.env, that would run too late in a bundle.
type orderError struct{ file string }

func (e orderError) Error() string { return e.file + " would run too late" }

// step is one module in the order in which Node runs them at startup.
type step struct {
	// file is empty for a package that esbuild could not read.
	file string
	// chunk is the output file that contains the module. It is empty for a module outside the bundle.
	chunk       string
	setsUpLater bool // the module may set up state for later modules
}

// checkOrder checks that a module such as dotenv/config still runs before the modules that are imported after it.
//
// An ES module's imports run before its own code. So in a bundle, external modules and shared chunks run before all code of the main
// chunk, wherever they were imported.
func (p *planner) checkOrder(final graph) error {
	if !p.IsESM {
		return nil
	}
	steps := p.startupOrder(final)
	for i, s := range steps {
		runsFirst := func(later step) bool { return later.chunk != final.chunks[p.Entry] && later.chunk != s.chunk }
		if s.setsUpLater && slices.ContainsFunc(steps[i+1:], runsFirst) {
			return orderError{s.file}
		}
	}
	return nil
}

func (p *planner) startupOrder(final graph) (steps []step) {
	visited, known := map[string]bool{p.Entry: true}, map[string]bool{}
	var visit func(file string)
	visit = func(file string) {
		for _, e := range p.imports[file] {
			if !e.isStatement || visited[e.file] || filepath.Ext(e.file) == ".json" {
				continue
			}
			if e.file == "" {
				steps = append(steps, step{})
				continue
			}
			visited[e.file] = true
			if !p.isOutside(e.file) {
				visit(e.file)
			}
			isForEffect := p.isOwn(file) && slices.Contains(p.modules[file].ImportsForEffect, e.specifier)
			if chunk, hasCode := final.chunks[e.file]; hasCode || p.isOutside(e.file) {
				steps = append(steps, step{e.file, chunk, isForEffect || p.isOwn(e.file) && p.setsUpProcess(e.file, known)})
			}
		}
	}
	visit(p.Entry)
	return steps
}

// setsUpProcess reports whether one of the server's own modules may change global state: directly, by importing a package such as
// dotenv, or by calling another such module while it loads.
func (p *planner) setsUpProcess(file string, known map[string]bool) bool {
	if does, isKnown := known[file]; isKnown {
		return does
	}
	m := p.modules[file]
	known[file] = m.SetsUpProcess || m.MayWriteEnv
	for _, e := range p.imports[file] {
		switch {
		case known[file] || e.file == "":
		case p.isOwn(e.file):
			known[file] = slices.Contains(m.CallsWhileLoading, e.specifier) && p.setsUpProcess(e.file, known)
		default:
			known[file] = slices.ContainsFunc(p.files[p.unitOf(e.file)], func(f string) bool { return p.modules[f].MayWriteEnv })
		}
	}
	return known[file]
}
