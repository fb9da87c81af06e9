// Package provenance establishes that one side of a comparison runs the code in its own tree. A side that
// runs the user's checkout, or a copy installed elsewhere, would be the same as the other, and always pass.
package provenance

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/textfile"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/session"
)

// Tree is where a side should run from.
type Tree struct {
	// Root is the side's own tree, Other the other side's if there is one, and Checkout the user's.
	Root, Other, Checkout string
	// Changed lists the files that differ between the sides, relative to a root.
	Changed []string
	// Differs tells the same of any one file, also of one that a build has made.
	Differs func(name string) bool

	npmName string
}

const remedy = "; install it inside each tree, with a --build such as 'npm ci && npm run build' or " +
	"'python3 -m venv .venv && .venv/bin/pip install .', and start it by a path in the tree"

// Run fails a job that does not run its own tree. It takes up to three untimed launches.
func Run(ctx context.Context, job bench.Job, tree Tree) {
	if err := tree.resolved().check(ctx, job.Target); err != nil {
		session.NewConnector(job.Target).Record(ctx, job.Result, "own tree", err)
	}
}

func resolve(path string) string {
	if behindLinks, err := filepath.EvalSymlinks(path); err == nil && path != "" {
		return behindLinks
	}
	return path
}

func (t Tree) resolved() Tree {
	t.Root, t.Other, t.Checkout = resolve(t.Root), resolve(t.Other), resolve(t.Checkout)
	text, _ := textfile.Read(filepath.Join(t.Root, "package.json"))
	manifest, _ := jsontree.Parse(text)
	t.npmName = manifest.Get("name").Str()
	return t
}

func isUnder(folder, path string) bool {
	return folder != "" && strings.HasPrefix(path, folder+string(filepath.Separator))
}

func (t Tree) check(ctx context.Context, target *launcher.Target) error {
	if len(target.Argv) == 0 {
		return errors.New("a URL is the same server on both sides; give the suite's entry the command that serves it")
	}
	seen, err := t.watch(ctx, target)
	if err != nil {
		return err
	}
	for _, file := range seen.files {
		if err := t.checkFile(file); err != nil {
			return err
		}
	}
	if seen.ownCodeRuns && seen.ownProcessServes {
		return nil
	}
	if err := t.checkThatItNeedsTheTree(ctx, target); err != nil || seen.ownProcessServes {
		return err
	}
	return t.checkThatItIsNoMereScript(ctx, target, seen.files)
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
	case t.isInstalledElsewhere(file):
		return fmt.Errorf("it ran %s, which is a copy of this project that is installed outside its tree%s", file, remedy)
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
		if t.Other == "" || filepath.Base(changed) != filepath.Base(file) {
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

// isInstalledElsewhere is true of any version of the tree's own npm package, or of a Python module that differs between the sides.
func (t Tree) isInstalledElsewhere(file string) bool {
	file = filepath.ToSlash(file)
	if t.npmName != "" && strings.Contains(file, "/node_modules/"+t.npmName+"/") {
		return true
	}
	_, module, isInstalled := strings.Cut(file, "/site-packages/")
	isTheModule := func(changed string) bool { return changed == module || changed == "src/"+module }
	return isInstalled && slices.ContainsFunc(t.Changed, isTheModule)
}
