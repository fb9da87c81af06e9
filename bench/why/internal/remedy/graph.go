package remedy

import (
	"slices"

	"github.com/mcpfine/mcpfine/bench/why/internal/jssource"
	"github.com/mcpfine/mcpfine/bench/why/internal/trace"
)

// move is a top-level import statement that an edit could stop from loading at startup.
type move struct {
	file    string
	line    int
	imports []trace.Import
	// changedLines estimates the size of the edit.
	changedLines int
	// isOwn is true if the statement imports one of the server's own modules.
	isOwn bool
	// staysBecause, if set, explains why the edit could change the behavior of the server or its tests.
	staysBecause string
	// subpaths is set if the edit imports subpaths of a package, instead of moving the statement into functions.
	subpaths map[string]jssource.Subpath
}

// graph is the import graph. It is used to work out what would still be loaded without certain imports.
type graph struct {
	importsOf map[string][]trace.Import
	roots     []string
	costs     map[string]float64
}

func (o *optimizer) graph() graph {
	g := graph{importsOf: map[string][]trace.Import{}, costs: o.Costs}
	for _, i := range o.Imports {
		if g.importsOf[i.From] == nil && len(o.Chain(i.From)) == 0 {
			g.roots = append(g.roots, i.From)
		}
		g.importsOf[i.From] = append(g.importsOf[i.From], i)
	}
	return g
}

// reach returns the files that are reachable from the given files without the moved imports.
func (g graph) reach(files []string, without []move) map[string]bool {
	cut, reached := map[string][]trace.Import{}, map[string]bool{}
	for _, m := range without {
		for _, i := range m.imports {
			cut[i.From] = append(cut[i.From], i)
		}
	}
	for queue := slices.Clone(files); len(queue) > 0; queue = queue[1:] {
		if reached[queue[0]] {
			continue
		}
		reached[queue[0]] = true
		removed := cut[queue[0]]
		for _, i := range g.importsOf[queue[0]] {
			if !slices.Contains(removed, i) {
				queue = append(queue, i.To)
			}
		}
	}
	return reached
}

// importedBy returns everything that the statements import, directly or not.
func (g graph) importedBy(moves ...move) map[string]bool {
	var files []string
	for _, m := range moves {
		for _, i := range m.imports {
			files = append(files, i.To)
		}
	}
	return g.reach(files, nil)
}

// addedMS returns the load time of everything that the statements import, excluding the files that are loaded anyway.
func (g graph) addedMS(loaded map[string]bool, moves ...move) (ms float64) {
	for file := range g.importedBy(moves...) {
		if !loaded[file] {
			ms += g.costs[file]
		}
	}
	return ms
}

// savedMS returns the load time of the files that are no longer loaded after the moves.
func (g graph) savedMS(moves []move) float64 { return g.addedMS(g.reach(g.roots, moves), moves...) }

// fewest drops the moves that are not needed, and then those that save the least time per changed line, as long as the rest save nearly
// as much. It also drops each move that saves less than leastMS.
func (g graph) fewest(moves []move, leastMS float64) []move {
	const keptShare, roundingMS = 0.9, 1e-6
	without := func(i int) []move { return slices.Delete(slices.Clone(moves), i, i+1) }
	most := g.savedMS(moves)
	bySize := func(a, b move) int { return a.changedLines - b.changedLines }
	moves = slices.SortedStableFunc(slices.Values(moves), bySize)
	for i := len(moves) - 1; i >= 0; i-- {
		if g.savedMS(without(i)) > most-roundingMS {
			moves = without(i)
		}
	}
	for {
		saved, weakest, lowest := g.savedMS(moves), -1, 0.0
		for i, m := range moves {
			rest := g.savedMS(without(i))
			perLine := (saved - rest) / float64(max(1, m.changedLines))
			if (rest >= keptShare*most || saved-rest < leastMS) && (weakest < 0 || perLine < lowest) {
				weakest, lowest = i, perLine
			}
		}
		if weakest < 0 {
			return moves
		}
		moves = without(weakest)
	}
}
