package bundle

import "slices"

// overtakenError names a module that prepares the process, and that a later module would run before.
type overtakenError struct{ file string }

func (e overtakenError) Error() string { return e.file + " would run too late" }

// step is one module in the order in which Node runs them at startup.
type step struct {
	// file is empty for a package that esbuild could not read.
	file string
	// chunk is the bundle's file that holds the module, and is empty for a module outside the bundle.
	chunk       string
	setsUpLater bool
}

// checkOrder makes sure that a module such as dotenv/config still runs before the modules that are imported after it.
//
// An ES module's imports run before its own code. So in a bundle, external modules and shared chunks run before all code of the main
// chunk, wherever they were imported.
func (p *planner) checkOrder(final graph) error {
	if !p.IsESM {
		return nil
	}
	steps := p.startupOrder(final)
	for i, s := range steps {
		overtakes := func(later step) bool { return later.chunk != final.chunks[p.Entry] && later.chunk != s.chunk }
		if s.setsUpLater && slices.ContainsFunc(steps[i+1:], overtakes) {
			return overtakenError{s.file}
		}
	}
	return nil
}

func (p *planner) startupOrder(final graph) (steps []step) {
	visited := map[string]bool{p.Entry: true}
	var visit func(file string)
	visit = func(file string) {
		for _, e := range p.imports[file] {
			if !e.isStatement || visited[e.file] {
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
				steps = append(steps, step{e.file, chunk, isForEffect || p.isOwn(e.file) && p.modules[e.file].SetsUpProcess})
			}
		}
	}
	visit(p.Entry)
	return steps
}
