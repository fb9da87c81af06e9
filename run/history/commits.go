package history

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/quiet"
	"github.com/mcpfine/mcpfine/internal/scratch"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/connection"
	"github.com/mcpfine/mcpfine/run/engine"
	"github.com/mcpfine/mcpfine/run/internal/worktree"
	"github.com/mcpfine/mcpfine/run/plan"
)

// OfCommits measures a server at the commits in a range. Each commit is built in a temporary copy.
func OfCommits(ctx context.Context, options bench.Options, span string, source plan.Source) (*record.Run, error) {
	source, err := oneServer(source, options)
	if err := errors.Join(err, plan.Validate(options)); err != nil {
		return nil, err
	}
	if kind := source.Entries[0].Kind(); kind != plan.KindCommand && kind != plan.KindSaved {
		return nil, errors.New("with --commits the target must be a command or a file in the repository; for a package, use --last N")
	}
	checkout, err := worktree.Find(ctx)
	if err != nil {
		return nil, err
	}
	commits, err := checkout.Commits(ctx, span)
	if err != nil {
		return nil, err
	}
	changed, err := checkout.ChangedIn(ctx, commits)
	if err != nil {
		return nil, err
	}
	trees, err := scratch.New("history")
	if err != nil {
		return nil, err
	}
	defer trees.Remove()
	s := &search{options: options.WithDefaults(), source: source, of: record.OfCommits}
	s.abbreviations = map[string]string{trees.Path(): "$TREES"}
	for i, c := range commits {
		s.points = append(s.points, &point{Point: record.Point{Ref: c.Hash, Label: c.Hash[:shortHash], Index: i, Date: c.Date,
			Subject: c.Subject}})
	}
	s.prepare = func(ctx context.Context, p *point) (plan.Entry, error) {
		tree := bench.Tree{Root: trees.Path(p.Label), Checkout: checkout.Root, Changed: changed}
		tree.Differs = func(name string) bool { // any file that the build generated may differ
			return slices.Contains(changed, name) || !checkout.Has(ctx, p.Ref, name)
		}
		entry, err := s.build(ctx, checkout, p, tree)
		if err != nil {
			_ = trees.Clear(p.Label)
		}
		return entry, err
	}
	return s.run(ctx)
}

const shortHash = 9

// build copies and builds a commit, checks that the server starts, and returns the entry that runs it.
func (s *search) build(ctx context.Context, checkout worktree.Checkout, p *point, tree bench.Tree) (entry plan.Entry, err error) {
	root := tree.Root
	s.options.Progress("building "+p.Label, 0, 0)
	quiet.Shared(ctx, func() {
		err = checkout.Copy(ctx, p.Ref, root)
		if err == nil && s.options.Build != "" {
			err = worktree.Build(ctx, root, checkout.Prefix, s.options)
		}
	})
	if err != nil {
		failed := &record.Target{}
		connection.NewConnector(&launcher.Target{Secrets: engine.SecretsOf(s.options)}).Record(ctx, failed, "build", err)
		return entry, fmt.Errorf("failed at %w", failed.Error)
	}
	entry = s.source.Entries[0]
	if err := checkout.Relocate(&entry, root); err != nil {
		return entry, err
	}
	trial := entry
	trial.Tree = &tree
	if failure := s.probe(ctx, trial); failure != nil {
		if s.options.Build == "" && connection.LacksCode(failure) {
			failure.Message += "; each commit is a fresh copy without git-ignored files, so install and build it with --build"
		}
		return entry, fmt.Errorf("failed at %w", failure)
	}
	return entry, nil
}
