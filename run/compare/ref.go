package compare

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/quiet"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/connection"
	"github.com/mcpfine/mcpfine/launcher/install"
	"github.com/mcpfine/mcpfine/run/engine"
	"github.com/mcpfine/mcpfine/run/gate"
	"github.com/mcpfine/mcpfine/run/internal/worktree"
	"github.com/mcpfine/mcpfine/run/plan"
)

// WithRef compares the working tree (head) with a git ref (base). Both are built and started
// in temporary trees, so the checkout is never modified.
func WithRef(ctx context.Context, options bench.Options, ref string, base, head plan.Source) (*record.Run, error) {
	if err := plan.Validate(options); err != nil {
		return nil, err
	}
	options = options.WithDefaults()
	sources := map[string]plan.Source{record.Base: base, record.Head: head}
	for _, source := range sources {
		if e := source.Entries[0]; !source.IsSuite && (e.Kind() == plan.KindURL || install.IsPackage(e.Package)) {
			return nil, errors.New("with --base-ref the target must be a command or a file in the repository")
		}
	}
	trees, err := worktree.New(ctx, ref)
	if ctx.Err() != nil && err != nil {
		return unfinished(ctx, options), nil
	}
	if err != nil {
		return nil, err
	}
	defer trees.Remove()
	var sides []Side
	for _, tree := range []tree{newTree(trees, record.Base, trees.Base, trees.Head), newTree(trees, record.Head, trees.Head, trees.Base)} {
		if failed := tree.build(ctx, options); failed != nil {
			return unfinished(ctx, options, failed), nil
		}
		side, err := tree.side(sources[tree.name])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", tree.name, err)
		}
		sides = append(sides, side)
	}
	c, err := newComparison(options, sides[0], sides[1])
	if err != nil {
		return nil, err
	}
	c.plan.Abbreviations = map[string]string{trees.Base: "$BASE", trees.Head: "$HEAD"}
	c.commits = &trees.Commits
	c.unbuilt = options.Build == ""
	return c.run(ctx)
}

// suggestBuild adds advice about --build to the errors of targets that failed because code is missing.
func suggestBuild(targets []*record.Target) {
	for _, target := range targets {
		if target.Error != nil && connection.LacksCode(target.Error) {
			target.Error.Message += "; base and head are fresh copies without git-ignored files, so install and build them with --build, " +
				"for example --build 'npm ci && npm run build'"
		}
	}
}

// unfinished returns the record of a comparison that ended before anything was measured.
func unfinished(ctx context.Context, options bench.Options, failed ...*record.Target) *record.Run {
	run := engine.NewRun(options.Args)
	run.Interrupted = ctx.Err() != nil
	if !run.Interrupted {
		run.Targets = failed
	}
	connection.NewMasker(engine.SecretsOf(options)).Scrub(run)
	gate.Evaluate(run, nil)
	return run
}

// tree is the temporary copy of base or head.
type tree struct {
	pair *worktree.Pair
	name string
	bench.Tree
}

func newTree(pair *worktree.Pair, name, root, other string) tree {
	return tree{pair, name, bench.Tree{Root: root, Other: other, Checkout: pair.Root, Changed: pair.Changed, Differs: pair.Differs}}
}

// build runs --build in the tree. It returns nil on success, and otherwise a target that records why the build failed.
func (t tree) build(ctx context.Context, options bench.Options) *record.Target {
	if options.Build == "" {
		return nil
	}
	options.Progress("building "+t.name, 0, 0)
	var err error
	quiet.Shared(ctx, func() { err = worktree.Build(ctx, t.Root, t.pair.Prefix, options) })
	if err == nil && ctx.Err() == nil {
		return nil
	}
	failed := &record.Target{ID: t.name, Name: t.name, Labels: map[string]string{record.LabelSide: t.name}}
	connection.NewConnector(&launcher.Target{Secrets: engine.SecretsOf(options)}).Record(ctx, failed, "build", err)
	return failed
}

// side returns the side that runs a source inside this tree. Both trees use the suite file from the checkout.
func (t tree) side(source plan.Source) (Side, error) {
	source.Entries = slices.Clone(source.Entries)
	for i := range source.Entries {
		if err := t.pair.Relocate(&source.Entries[i], t.Root); err != nil {
			return Side{}, err
		}
		source.Entries[i].Tree = &t.Tree
	}
	return NewSide(source)
}
