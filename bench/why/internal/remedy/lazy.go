package remedy

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/why/internal/trace"
	"github.com/mcpfine/mcpfine/bench/why/internal/workcopy"
	"github.com/mcpfine/mcpfine/internal/show"
)

// move is a top-level import statement that could move into the functions that use it.
type move struct {
	file    string
	line    int
	imports []trace.Import
	// isOwn is true if the statement imports one of the server's own modules.
	isOwn bool
	// staysBecause, if set, explains why moving the statement could change the behavior of the server or its tests.
	staysBecause string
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
	cut, reached := map[trace.Import]bool{}, map[string]bool{}
	for _, m := range without {
		for _, i := range m.imports {
			cut[i] = true
		}
	}
	for queue := slices.Clone(files); len(queue) > 0; queue = queue[1:] {
		if reached[queue[0]] {
			continue
		}
		reached[queue[0]] = true
		for _, i := range g.importsOf[queue[0]] {
			if !cut[i] {
				queue = append(queue, i.To)
			}
		}
	}
	return reached
}

// addedMS returns the load time of everything that the statements import, excluding the files that are loaded anyway.
func (g graph) addedMS(loaded map[string]bool, moves ...move) (ms float64) {
	var files []string
	for _, m := range moves {
		for _, i := range m.imports {
			files = append(files, i.To)
		}
	}
	for file := range g.reach(files, nil) {
		if !loaded[file] {
			ms += g.costs[file]
		}
	}
	return ms
}

// findMoves returns the imports worth making lazy: those that are safe to move, not needed during startup, and slow to load.
func (o *optimizer) findMoves(ctx context.Context) (moves []move, err error) {
	const minShare = 0.005
	g := o.graph()
	candidates, err := o.moveCandidates(ctx, g)
	if err != nil {
		return nil, err
	}
	var declined error = noGain("no slow import can be moved safely")
	withoutAny, mostMS := g.reach(g.roots, candidates), usefulShare*o.StartMS
	for _, m := range candidates {
		if m.staysBecause == "" {
			moves = append(moves, m)
		} else if ms := g.addedMS(withoutAny, m); ms > mostMS {
			reason := fmt.Sprintf("the import at %s cannot be made lazy, because %s", o.Place(m.file, m.line), m.staysBecause)
			declined, mostMS = notTried(reason), ms
		}
	}
	if g.addedMS(g.reach(g.roots, moves), moves...) >= usefulShare*o.StartMS/2 {
		moves = o.notRunAtStart(ctx, moves)
	}
	loaded := g.reach(g.roots, moves)
	moves = slices.DeleteFunc(moves, func(m move) bool { return !loaded[m.file] || g.addedMS(loaded, m) < minShare*o.StartMS })
	if g.addedMS(loaded, moves...) < usefulShare*o.StartMS/2 {
		return nil, declined
	}
	return moves, nil
}

func (o *optimizer) describeMoves(moves []move) (lines []string) {
	if len(moves) == 0 {
		return nil
	}
	const mostNamed = 8
	g := o.graph()
	for _, m := range moves[:min(len(moves), mostNamed)] {
		lines = append(lines, "  "+o.Place(m.file, m.line)+": "+show.Clip(strings.TrimSpace(o.lineOf(m.file, m.line)), 70))
	}
	if len(moves) > mostNamed {
		lines = append(lines, fmt.Sprintf("  and %d more", len(moves)-mostNamed))
	}
	cost := show.MS(g.addedMS(g.reach(g.roots, moves), moves...))
	return append([]string{"These imports move into the functions that use them, which adds up to " + cost + " to the first calls:"},
		lines...)
}

// notRunAtStart applies all the moves to a copy, and drops those whose import still runs during startup, such as an import in main.
func (o *optimizer) notRunAtStart(ctx context.Context, moves []move) []move {
	var traced *trace.Server
	var copied *workcopy.Copy
	edits, err := o.pythonEdits(ctx, pythonChanges{}, moves)
	if err == nil {
		copied, err = o.Copy(ctx, edits)
	}
	if err == nil {
		traced, err = trace.Inspect(ctx, copied.Target())
	}
	return slices.DeleteFunc(moves, func(m move) bool {
		if err != nil { // The likely cause is the changed order of the server's own modules.
			return m.isOwn
		}
		return slices.ContainsFunc(traced.Imports, func(ran trace.Import) bool {
			isSame := func(i trace.Import) bool { return i.Specifier == ran.Specifier }
			return slices.ContainsFunc(m.imports, isSame) && copied.AsOriginal(ran.From) == o.Source(m.file)
		})
	})
}
