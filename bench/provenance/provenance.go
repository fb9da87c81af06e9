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
	"github.com/mcpfine/mcpfine/internal/paths"
	"github.com/mcpfine/mcpfine/internal/quiet"
	"github.com/mcpfine/mcpfine/internal/textfile"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/connection"
)

// tree is the checkout that a side should run from, with symlinks resolved.
type tree struct {
	bench.Tree
	npmName string
}

const fix = "; install the server inside each checkout, with a --build such as 'npm ci && npm run build' or " +
	"'python3 -m venv .venv && .venv/bin/pip install .', and start it with a relative path"

// Measurement fails a job that does not run from its own checkout. It takes up to three untimed launches.
var Measurement = bench.Measurement{
	Name:    bench.MeasureOwnTree,
	Implied: true,
	Tasks:   []bench.Task{{Stage: bench.Verify, Doing: "checking what each side runs", Run: checkOwnTrees}},
}

func checkOwnTrees(ctx context.Context, s *bench.Step) {
	s.Each(ctx, func(job *bench.Job) {
		if job.Target.Install != nil {
			job.Result.Skipped = "it is installed from outside the repository, so it is the same for base and head"
			return
		}
		own := tree{Tree: *job.Tree}.resolved()
		quiet.Shared(ctx, func() {
			connection.NewConnector(job.Target).Record(ctx, job.Result, "own tree", own.check(ctx, job.Target))
		})
	})
}

func resolve(path string) string {
	if behindLinks, err := filepath.EvalSymlinks(path); err == nil && path != "" {
		return behindLinks
	}
	return path
}

func (t tree) resolved() tree {
	t.Root, t.Other, t.Checkout = resolve(t.Root), resolve(t.Other), resolve(t.Checkout)
	text, _ := textfile.Read(filepath.Join(t.Root, "package.json"))
	manifest, _ := jsontree.Parse(text)
	t.npmName = manifest.Get("name").Str()
	return t
}

func isUnder(folder, path string) bool {
	name, isWithin := paths.Relative(folder, path)
	return folder != "" && isWithin && name != "."
}

func (t tree) check(ctx context.Context, target *launcher.Target) error {
	if len(target.Argv) == 0 {
		return errors.New("a URL would be the same server for base and head; add the command that starts it to the suite entry")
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

func (t tree) isOwnCode(file string) bool { return isUnder(t.Root, file) }

func (t tree) checkFile(file string) error {
	switch {
	case t.isOwnCode(file):
		return nil
	case isUnder(t.Other, file):
		return fmt.Errorf("the server ran %s, which belongs to the other side of the comparison%s", file, fix)
	case isUnder(t.Checkout, file) && !t.isDependency(file):
		return fmt.Errorf("the server ran %s from your working tree instead of its own checkout, "+
			"as happens after pip install -e or npm link%s", file, fix)
	case t.isCopyOfTheOtherSide(file):
		return fmt.Errorf("the server ran %s, which is an installed copy of the other side's code%s", file, fix)
	case t.isInstalledElsewhere(file):
		return fmt.Errorf("the server ran %s, which is a copy of this project installed outside its checkout%s", file, fix)
	}
	return nil
}

// isDependency reports whether a file is in one of the user's virtual environments or node_modules, which both sides may share.
func (t tree) isDependency(file string) bool {
	for folder := filepath.Dir(file); isUnder(t.Checkout, folder); folder = filepath.Dir(folder) {
		for _, marker := range []string{"pyvenv.cfg", "conda-meta"} {
			if paths.Exists(folder, marker) {
				return true
			}
		}
		if filepath.Base(folder) == "node_modules" {
			return true
		}
	}
	return false
}

func (t tree) isCopyOfTheOtherSide(file string) bool {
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

// isInstalledElsewhere reports whether a file belongs to an installed copy of the project's own npm package,
// or of a Python module that differs between the sides.
func (t tree) isInstalledElsewhere(file string) bool {
	file = filepath.ToSlash(file)
	if t.npmName != "" && strings.Contains(file, "/node_modules/"+t.npmName+"/") {
		return true
	}
	_, module, isInstalled := strings.Cut(file, "/site-packages/")
	isTheModule := func(changed string) bool { return changed == module || changed == "src/"+module }
	return isInstalled && slices.ContainsFunc(t.Changed, isTheModule)
}
