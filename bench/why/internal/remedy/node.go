package remedy

import (
	"context"
	"slices"

	"github.com/mcpfine/mcpfine/bench/why/internal/workcopy"
	"github.com/mcpfine/mcpfine/bench/why/label"
	"github.com/mcpfine/mcpfine/launcher"
)

// editNode applies changes to a Node server: first to its sources, then to its bundler's configuration, and then to its entry point.
func (o *optimizer) editNode(ctx context.Context, c changes) (t trial, err error) {
	t.edits = workcopy.Edits{}
	moves, err := o.editSources(&t, c)
	if err != nil {
		return trial{}, err
	}
	b := o.findBundler()
	if c.has(label.Bundle) && b != nil {
		if err := o.inlineSlowPackages(b, &t, moves); err != nil {
			return trial{}, err
		}
	}
	project := o.Project
	if len(t.edits) > 0 {
		project, err = o.rebuilding(ctx)
	}
	if err != nil {
		return trial{}, err
	}
	loader := nodeChanges{bundle: c.has(label.Bundle) && b == nil, cache: c.has(label.CompileCache)}
	if loader == (nodeChanges{}) {
		err = o.tryOnACopy(ctx, project, &t, func(built *workcopy.Copy) error { return o.checkBuiltImports(built, moves) })
		return t, err
	}
	n, err := loader.patch(o)
	switch {
	case err != nil:
		return trial{}, err
	case b != nil && o.Chosen == nil:
		return trial{}, notTried("it adds a script to your build; use --remedy " + label.CompileCache + " to try it")
	case loader.bundle && moves != nil && o.Chosen == nil:
		return trial{}, errRedundant
	case loader.bundle && moves != nil: // The bundle is planned for the unedited code.
		return trial{}, notTried("apply the changes to the imports first, and then run why again for the bundle")
	}
	esbuild, err := o.esbuild()
	if err != nil {
		return t, err
	}
	env := []string{"ESBUILD=" + launcher.Join(esbuild)}
	n.addTo(t.edits)
	t.how = append(t.how, n.describe()...)
	err = o.tryOnACopy(ctx, project, &t, func(c *workcopy.Copy) error { return n.runBuildStep(ctx, c, project.Builds(), env) }, env...)
	return t, err
}

// editSources adds the changes of import statements to a trial, and returns those statements.
func (o *optimizer) editSources(t *trial, c changes) (moves []move, err error) {
	var lazy, split []move
	if c.has(label.LazyImports) {
		lazy, err = o.worthMoving()
	}
	if c.has(label.SubpathImports) && err == nil {
		split, err = o.worthSplit()
	}
	if err != nil {
		return nil, err
	}
	if lazy != nil && split != nil {
		g, _ := o.sources()
		needed := g.fewest(slices.Concat(withoutStatements(lazy, split), split), leastShare*o.StartMS)
		lazy = withoutStatements(needed, split)
		split = withoutStatements(needed, lazy)
		if (lazy == nil || split == nil) && o.Chosen == nil && !c.has(label.Bundle) {
			return nil, errRedundant
		}
	}
	if split != nil {
		t.how = append([]string{"These imports load single modules instead of a whole package:"}, o.listStatements(split)...)
	}
	t.how = append(t.how, o.describeMoves(lazy)...)
	moves = slices.Concat(lazy, split)
	return moves, applyMoves(t.edits, moves)
}

// withoutStatements returns the moves whose statements are not among the others.
func withoutStatements(moves, others []move) (rest []move) {
	for _, m := range moves {
		if !slices.ContainsFunc(others, func(other move) bool { return other.file == m.file && other.line == m.line }) {
			rest = append(rest, m)
		}
	}
	return rest
}
