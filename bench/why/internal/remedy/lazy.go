package remedy

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/why/internal/trace"
	"github.com/mcpfine/mcpfine/bench/why/internal/workcopy"
	"github.com/mcpfine/mcpfine/internal/show"
)

// leastShare is the share of startup time that each edited import must save.
const leastShare = 0.005

// editableGraph returns the import graph whose edges are the statements that a patch can edit.
func (o *optimizer) editableGraph() (graph, error) {
	if o.Runtime == trace.Node {
		return o.sources()
	}
	return o.graph(), nil
}

// findMoves returns the imports worth making lazy: those that are safe to move, and that keep something slow from loading at startup.
func (o *optimizer) findMoves(ctx context.Context) (moves []move, err error) {
	g, err := o.editableGraph()
	if err != nil {
		return nil, err
	}
	var candidates []move
	if o.Runtime == trace.Node {
		candidates = o.nodeMoveCandidates(g)
	} else {
		candidates, err = o.moveCandidates(ctx, g)
	}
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
	enoughMS := usefulShare * o.StartMS / 2
	if g.savedMS(moves) < enoughMS {
		return nil, declined
	}
	moves, err = o.effective(ctx, g, moves)
	if err == nil && g.savedMS(moves) < enoughMS {
		return nil, declined
	}
	return moves, err
}

// effective returns the fewest moves that really keep modules from loading. The graph alone cannot tell, because startup may call the
// function that an import has moved into. So the moves are applied to a copy, which is then traced.
func (o *optimizer) effective(ctx context.Context, g graph, moves []move) ([]move, error) {
	const mostTraces = 4
	project, err := o.rebuilding(ctx)
	if err != nil {
		return nil, err
	}
	g.costs = maps.Clone(g.costs)
	for range mostTraces {
		chosen := g.fewest(moves, leastShare*o.StartMS)
		if len(chosen) == 0 {
			break
		}
		loaded, err := o.loadedWith(ctx, project, chosen)
		if err != nil && slices.ContainsFunc(chosen, func(m move) bool { return m.isOwn }) {
			moves = slices.DeleteFunc(moves, func(m move) bool { return m.isOwn }) // The likely cause is the changed order of modules.
			continue
		}
		if err != nil {
			return nil, err
		}
		ranAtStartup := func(m move) bool {
			return slices.ContainsFunc(chosen, func(c move) bool { return c.file == m.file && c.line == m.line }) && o.ranIn(loaded, g, m)
		}
		before, expectedMS := len(moves), g.savedMS(chosen)
		moves = slices.DeleteFunc(moves, ranAtStartup)
		if len(moves) < before {
			continue
		}
		for file := range loaded { // Something that the graph does not show may import them.
			g.costs[file] = 0
		}
		if g.savedMS(chosen) > expectedMS-leastShare*o.StartMS {
			return chosen, nil
		}
	}
	return g.fewest(moves, leastShare*o.StartMS), nil
}

// ranIn reports whether everything that a statement imports was loaded. It only looks at dependencies, because a bundler merges the
// server's own files.
func (o *optimizer) ranIn(loaded map[string]bool, g graph, m move) bool {
	for file := range g.importedBy(m) {
		if g.costs[file] > 0 && !loaded[file] {
			return false
		}
	}
	return true
}

// loadedWith returns the files that a copy with the moves loads at startup.
func (o *optimizer) loadedWith(ctx context.Context, project *workcopy.Project, moves []move) (map[string]bool, error) {
	var err error
	edits := workcopy.Edits{}
	if o.Runtime == trace.Node {
		err = applyMoves(edits, moves)
	} else {
		edits, err = o.pythonEdits(ctx, nil, moves)
	}
	if err != nil {
		return nil, err
	}
	edits = o.Formatted(ctx, edits)
	copied, err := project.Copy(ctx, edits)
	if err != nil {
		return nil, err
	}
	traced, err := trace.Inspect(ctx, copied.Target())
	if err != nil {
		return nil, fmt.Errorf("the server failed at %w", err)
	}
	o.probed, o.probedEdits = copied, edits
	sources, loaded := map[string]bool{}, map[string]bool{}
	for _, file := range traced.Files() {
		sources[copied.AsOriginal(file)] = true
	}
	for _, file := range o.Files() {
		if sources[file] || sources[o.Source(file)] {
			loaded[file] = true
		}
	}
	return loaded, nil
}

func (o *optimizer) describeMoves(moves []move) []string {
	if len(moves) == 0 {
		return nil
	}
	g, _ := o.editableGraph()
	lead := "These imports move into the functions that use them, which adds up to " + show.MS(g.savedMS(moves)) + " to the first calls:"
	return append([]string{lead}, o.listStatements(moves)...)
}

// listStatements returns a line with the place and text of each statement.
func (o *optimizer) listStatements(moves []move) (lines []string) {
	const mostNamed = 8
	moves = slices.SortedFunc(slices.Values(moves), func(a, b move) int { return cmp.Or(cmp.Compare(a.file, b.file), a.line-b.line) })
	for _, m := range moves[:min(len(moves), mostNamed)] {
		statement := strings.TrimSpace(o.lineOf(m.file, m.line))
		if strings.HasSuffix(statement, "{") {
			statement += fmt.Sprintf(" ... } from %q", m.imports[0].Specifier)
		}
		lines = append(lines, "  "+o.Place(m.file, m.line)+": "+show.Clip(statement, 70))
	}
	if len(moves) > mostNamed {
		lines = append(lines, fmt.Sprintf("  and %d more", len(moves)-mostNamed))
	}
	return lines
}
