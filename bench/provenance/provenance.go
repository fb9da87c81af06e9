// Package provenance establishes that one side of a comparison runs the code in its own tree. A side that
// runs the user's checkout, or a copy installed elsewhere, would be the same as the other, and always pass.
package provenance

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/footprint"
	"github.com/mcpfine/mcpfine/internal/client/session"
	"github.com/mcpfine/mcpfine/launcher"
)

// Tree is where a side should run from.
type Tree struct {
	// Root is the side's own tree, Other the other side's if there is one, and Checkout the user's.
	Root, Other, Checkout string
	// Changed lists the files that differ between the sides, relative to a root.
	Changed []string
}

const remedy = "; install it inside each tree, with a --build such as 'npm ci && npm run build' or " +
	"'python3 -m venv .venv && .venv/bin/pip install .', and start it by a path in the tree"

// Run fails a job that does not run its own tree. It takes one or two untimed launches.
func Run(ctx context.Context, job bench.Job, tree Tree) {
	if err := tree.resolved().check(ctx, job.Target); err != nil {
		session.NewHost(job.Target).Record(ctx, job.Result, "own tree", err)
	}
}

func resolve(path string) string {
	if behindLinks, err := filepath.EvalSymlinks(path); err == nil && path != "" {
		return behindLinks
	}
	return path
}

func (t Tree) resolved() Tree {
	return Tree{Root: resolve(t.Root), Other: resolve(t.Other), Checkout: resolve(t.Checkout), Changed: t.Changed}
}

func isUnder(folder, path string) bool {
	return folder != "" && strings.HasPrefix(path, folder+string(filepath.Separator))
}

func (t Tree) check(ctx context.Context, target *launcher.Target) error {
	if len(target.Argv) == 0 {
		return errors.New("a URL is the same server on both sides; give the suite's entry the command that serves it")
	}
	used, err := footprint.FilesUsed(ctx, *target)
	if err != nil {
		return err
	}
	for _, file := range slices.Concat(used.Loaded, used.Named) {
		if err := t.checkFile(resolve(file)); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(used.Loaded, func(file string) bool { return t.isOwnCode(resolve(file)) }) {
		return nil
	}
	return t.checkThatItNeedsTheTree(ctx, target)
}

func (t Tree) isOwnCode(file string) bool { return isUnder(t.Root, file) }

func (t Tree) checkFile(file string) error {
	switch {
	case t.isOwnCode(file):
		return nil
	case isUnder(t.Other, file):
		return fmt.Errorf("it ran %s, which is the other side's%s", file, remedy)
	case isUnder(t.Checkout, file) && !t.isDependency(file):
		return fmt.Errorf("it ran %s in your checkout and not its own tree, as after pip install -e or npm link%s", file, remedy)
	case t.isCopyOfTheOtherSide(file):
		return fmt.Errorf("it ran %s, which is an installed copy of the other side's code%s", file, remedy)
	}
	return nil
}

// isDependency is true of a file in one of the checkout's environments, which both sides may share.
func (t Tree) isDependency(file string) bool {
	for folder := filepath.Dir(file); isUnder(t.Checkout, folder); folder = filepath.Dir(folder) {
		for _, marker := range []string{"pyvenv.cfg", "conda-meta"} {
			if _, err := os.Stat(filepath.Join(folder, marker)); err == nil {
				return true
			}
		}
		if filepath.Base(folder) == "node_modules" {
			return true
		}
	}
	return false
}

func (t Tree) isCopyOfTheOtherSide(file string) bool {
	const tooShortToTell = 16
	for _, changed := range t.Changed {
		if filepath.Base(changed) != filepath.Base(file) {
			continue
		}
		others, _ := os.ReadFile(filepath.Join(t.Other, changed))
		used, _ := os.ReadFile(file)
		if len(used) > tooShortToTell && bytes.Equal(used, others) {
			return true
		}
	}
	return false
}

// checkThatItNeedsTheTree is for a runtime that tells nothing of its files: it must fail to start once they are gone.
func (t Tree) checkThatItNeedsTheTree(ctx context.Context, target *launcher.Target) error {
	trial := *target
	// A launcher that misses its local package must not fetch a stranger's of the same name.
	trial.Env = append(slices.Clone(trial.Env), "npm_config_yes=false", "npm_config_offline=true", "UV_OFFLINE=1", "PIP_NO_INDEX=1")
	aside := t.Root + ".aside"
	if err := os.Rename(t.Root, aside); err != nil {
		return fmt.Errorf("cannot tell whether it runs its own tree: %w", err)
	}
	started := os.MkdirAll(trial.Dir, fs.ModePerm) == nil && starts(ctx, &trial)
	if err := errors.Join(os.RemoveAll(t.Root), os.Rename(aside, t.Root)); err != nil {
		return err
	}
	if started {
		return errors.New("it starts even when its tree is empty, so it runs a copy from elsewhere, such as a program on PATH" + remedy)
	}
	return nil
}

func starts(ctx context.Context, target *launcher.Target) bool {
	host := session.NewHost(target)
	defer host.Stop()
	if host.Serve(ctx) != nil {
		return false
	}
	s, err := host.Connect(ctx)
	if err != nil {
		return false
	}
	defer s.Close()
	_, err = s.ListTools(ctx)
	return err == nil
}
