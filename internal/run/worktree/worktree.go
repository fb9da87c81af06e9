// Package worktree lays out a git ref and the working tree side by side, in temporary folders, so
// that both are built and started alike and the user's checkout is never written to.
package worktree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/gofrs/flock"

	"github.com/mcpfine/mcpfine/internal/client/proc"
)

// Pair is the two trees.
type Pair struct {
	Checkout
	// Base and Head are the roots of the trees.
	Base, Head string
	// BaseCommit and HeadCommit are full hashes. Edited is true if Head has changes beyond its commit.
	BaseCommit, HeadCommit string
	Edited                 bool

	lock *flock.Flock
}

func git(ctx context.Context, dir string, args ...string) (string, error) {
	argv := append([]string{"git", "-c", "core.hooksPath=" + os.DevNull}, args...)
	outcome, err := proc.Run(ctx, proc.Command{Argv: argv, Dir: dir})
	if _, output := proc.AsRunError(err); output != "" {
		err = errors.New(strings.TrimSpace(output))
	}
	return strings.TrimSuffix(outcome.Stdout, "\n"), err
}

// New checks out the ref as Base. Head is a copy of the working tree, with its uncommitted changes and
// new files and without what git ignores. Remove must follow.
func New(ctx context.Context, ref string) (p *Pair, err error) {
	p = &Pair{}
	p.Checkout, err = Find(ctx)
	if err != nil {
		return nil, fmt.Errorf("--base-ref: %w", err)
	}
	p.BaseCommit, err = resolve(ctx, ref)
	if err != nil {
		return nil, err
	}
	removeLeftovers(ctx, p.Root)
	temporary, err := os.MkdirTemp("", "mcpfine")
	if err != nil {
		return nil, err
	}
	p.Base, p.Head = filepath.Join(temporary, "base"), filepath.Join(temporary, "head")
	p.lock = flock.New(filepath.Join(temporary, lockName))
	if err := p.fill(ctx); err != nil {
		p.Remove()
		return nil, err
	}
	return p, nil
}

func (p *Pair) fill(ctx context.Context) error {
	if err := p.lock.Lock(); err != nil {
		return err
	}
	if _, err := git(ctx, "", "worktree", "add", "--detach", p.Base, p.BaseCommit); err != nil {
		return err
	}
	if _, err := git(ctx, "", "worktree", "add", "--detach", "--no-checkout", p.Head, "HEAD"); err != nil {
		return err
	}
	if err := copyFiles(ctx, p.Root, p.Head); err != nil {
		return err
	}
	// Without a checkout the index is empty, and git would take every file for deleted.
	if _, err := git(ctx, p.Head, "reset", "--quiet"); err != nil {
		return err
	}
	commit, commitErr := git(ctx, p.Head, "rev-parse", "HEAD")
	edits, editsErr := git(ctx, p.Head, "status", "--porcelain")
	p.HeadCommit, p.Edited = commit, edits != ""
	return errors.Join(commitErr, editsErr)
}

func copyFiles(ctx context.Context, from, to string) error {
	names, err := git(ctx, from, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--deduplicate")
	if err != nil {
		return err
	}
	for name := range strings.SplitSeq(names, "\x00") {
		if name == "" {
			continue
		}
		if err := copyFile(filepath.Join(from, name), filepath.Join(to, name)); err != nil {
			return err
		}
	}
	return nil
}

func copyFile(from, to string) error {
	info, err := os.Lstat(from)
	if errors.Is(err, fs.ErrNotExist) { // deleted, and not yet committed
		return nil
	}
	if err := errors.Join(err, os.MkdirAll(filepath.Dir(to), 0o755)); err != nil {
		return err
	}
	if info.IsDir() { // a submodule, which is empty in the base too
		return os.MkdirAll(to, 0o755)
	}
	if link, err := os.Readlink(from); err == nil {
		return os.Symlink(link, to)
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return os.WriteFile(to, data, info.Mode().Perm())
}

// Changed lists the files that differ between the two trees, or that only the head has.
func (p *Pair) Changed(ctx context.Context) ([]string, error) {
	edited, editedErr := git(ctx, p.Head, "diff", "--name-only", "--no-renames", "-z", p.BaseCommit)
	added, addedErr := git(ctx, p.Head, "ls-files", "--others", "--exclude-standard", "-z")
	return strings.FieldsFunc(edited+added, func(r rune) bool { return r == 0 }), errors.Join(editedErr, addedErr)
}

// Build runs a command line in a shell.
func Build(ctx context.Context, dir, line string, env []string) error {
	argv := []string{"sh", "-c", line}
	if runtime.GOOS == "windows" {
		argv = []string{"cmd", "/c", line}
	}
	_, err := proc.Run(ctx, proc.Command{Argv: argv, Dir: dir, Env: env})
	return err
}

// Remove deletes both trees and git's note of them, also after an interrupt.
func (p *Pair) Remove() {
	_ = p.lock.Close()
	removeTrees(p.Root, filepath.Dir(p.Base))
}
