package remedy

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/why/internal/trace"
	"github.com/mcpfine/mcpfine/bench/why/internal/workshop"
	"github.com/mcpfine/mcpfine/internal/show"
)

// move is a statement at the top of a file that can go into the functions that use it.
type move struct {
	file    string
	line    int
	imports []trace.Import
	// isOwn is true if it imports one of the author's modules.
	isOwn bool
	// staysBecause, if set, says why moving it could change what the server or its tests do.
	staysBecause string
}

// graph answers what would be loaded if some imports were not made.
type graph struct {
	importsOf map[string][]trace.Import
	roots     []string
	costs     map[string]float64
}

func (l *lab) graph() graph {
	g := graph{importsOf: map[string][]trace.Import{}, costs: l.Costs}
	for _, i := range l.Imports {
		if g.importsOf[i.From] == nil && len(l.Chain(i.From)) == 0 {
			g.roots = append(g.roots, i.From)
		}
		g.importsOf[i.From] = append(g.importsOf[i.From], i)
	}
	return g
}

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

// brings is the time of all that some statements load beyond the files that are loaded anyway.
func (g graph) brings(loaded map[string]bool, moves ...move) (ms float64) {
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

// findMoves keeps the moves that are safe, that startup does not undo, and that keep something costly from being loaded.
func (l *lab) findMoves(ctx context.Context) (moves []move, err error) {
	const leastShare = 0.005
	g := l.graph()
	candidates, err := l.candidates(ctx, g)
	if err != nil {
		return nil, err
	}
	var declined error = noGain("no slow import can be moved safely")
	withoutAny, mostMS := g.reach(g.roots, candidates), usefulShare*l.StartMS
	for _, m := range candidates {
		if m.staysBecause == "" {
			moves = append(moves, m)
		} else if ms := g.brings(withoutAny, m); ms > mostMS {
			declined, mostMS = notTried(fmt.Sprintf("the import at %s must stay, because %s", l.Place(m.file, m.line), m.staysBecause)), ms
		}
	}
	if g.brings(g.reach(g.roots, moves), moves...) >= usefulShare*l.StartMS/2 {
		moves = l.notRunAtStart(ctx, moves)
	}
	loaded := g.reach(g.roots, moves)
	moves = slices.DeleteFunc(moves, func(m move) bool { return !loaded[m.file] || g.brings(loaded, m) < leastShare*l.StartMS })
	if g.brings(loaded, moves...) < usefulShare*l.StartMS/2 {
		return nil, declined
	}
	return moves, nil
}

func (l *lab) describeMoves(moves []move) (lines []string) {
	if len(moves) == 0 {
		return nil
	}
	const mostNamed = 8
	g := l.graph()
	for _, m := range moves[:min(len(moves), mostNamed)] {
		lines = append(lines, "  "+l.Place(m.file, m.line)+": "+show.Clip(strings.TrimSpace(l.lineOf(m.file, m.line)), 70))
	}
	if len(moves) > mostNamed {
		lines = append(lines, fmt.Sprintf("  and %d more", len(moves)-mostNamed))
	}
	cost := show.MS(g.brings(g.reach(g.roots, moves), moves...))
	return append([]string{"These imports move into the functions that use them. The first calls pay for them, up to " + cost + ":"},
		lines...)
}

// notRunAtStart makes all the moves in a copy, and drops those whose function the start calls, as it does main.
func (l *lab) notRunAtStart(ctx context.Context, moves []move) []move {
	var survey *trace.Survey
	var copied *workshop.Copy
	edits, err := l.pythonEdits(ctx, pythonChanges{}, moves)
	if err == nil {
		copied, err = l.Copy(ctx, edits)
	}
	if err == nil {
		survey, err = trace.NewSurvey(ctx, copied.Target())
	}
	return slices.DeleteFunc(moves, func(m move) bool {
		if err != nil { // the order of the author's own modules is the likely cause
			return m.isOwn
		}
		return slices.ContainsFunc(survey.Imports, func(ran trace.Import) bool {
			isSame := func(i trace.Import) bool { return i.Specifier == ran.Specifier }
			return slices.ContainsFunc(m.imports, isSame) && copied.AsOriginal(ran.From) == l.Source(m.file)
		})
	})
}
