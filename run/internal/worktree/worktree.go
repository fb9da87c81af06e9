// Package worktree copies a git ref and the working tree into temporary directories, so that both are built and started in the
// same way. The user's checkout is never modified, and their repository keeps no record of the copies.
package worktree

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/scratch"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/sandbox"
)

// Pair is the temporary trees of base and head.
type Pair struct {
	Checkout
	// Base and Head are the roots of the trees.
	Base, Head string
	Commits    record.Commits
	// Changed lists the files that differ between the trees, or exist in only one, before any build.
	Changed []string

	folder *scratch.Folder
}

// New creates the two trees. Base is the merge base with ref, or with the default branch if ref is empty.
// Head is a copy of the working tree, including uncommitted changes and
// new files, but without git-ignored files. The caller must call Remove.
func New(ctx context.Context, ref string) (p *Pair, err error) {
	p = &Pair{}
	p.Checkout, err = Find(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot compare with an earlier commit: %w", err)
	}
	if ref == "" {
		ref, err = p.defaultBranch(ctx)
		if err != nil {
			return nil, err
		}
	}
	if err := p.findCommits(ctx, ref); err != nil {
		return nil, err
	}
	// List the files before creating the temporary directory, which may be inside the checkout.
	files, err := p.git(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--deduplicate")
	if err != nil {
		return nil, err
	}
	p.folder, err = scratch.New("trees")
	if err != nil {
		return nil, err
	}
	p.Base, p.Head = p.folder.Path("base"), p.folder.Path("head")
	if err := p.fill(ctx, names(files)); err != nil {
		p.Remove()
		return nil, err
	}
	return p, nil
}

func (p *Pair) findCommits(ctx context.Context, ref string) error {
	tip, tipErr := p.resolve(ctx, ref)
	head, headErr := p.resolve(ctx, "HEAD")
	if err := cmp.Or(tipErr, headErr); err != nil {
		return err
	}
	base, baseErr := p.mergeBase(ctx, tip)
	edits, editsErr := p.git(ctx, "status", "--porcelain", "--no-renames", "--ignore-submodules=dirty", "--untracked-files=normal")
	p.Commits = record.Commits{Base: base, Head: head, Edited: edits != ""}
	if base != tip {
		p.Commits.Ref, p.Commits.Tip = ref, tip
	}
	return cmp.Or(baseErr, editsErr)
}

func (p *Pair) fill(ctx context.Context, workingFiles []string) error {
	if err := p.Copy(ctx, p.Commits.Base, p.Base); err != nil {
		return err
	}
	if err := p.copyWorkingTree(ctx, p.Commits.Head, workingFiles, p.Head); err != nil {
		return err
	}
	baseFiles, err := p.git(ctx, "ls-tree", "-r", "-z", "--name-only", p.Commits.Base)
	all := slices.Compact(slices.Sorted(slices.Values(append(names(baseFiles), workingFiles...))))
	p.Changed = slices.DeleteFunc(all, func(name string) bool { return !p.Differs(name) })
	return err
}

// Differs reports whether a file differs between the two trees, ignoring each tree's own path in the file's contents.
func (p *Pair) Differs(name string) bool {
	read := func(root string) ([]byte, bool) {
		content, err := os.ReadFile(filepath.Join(root, name))
		return bytes.ReplaceAll(content, []byte(root), nil), err == nil
	}
	before, inBase := read(p.Base)
	after, inHead := read(p.Head)
	return inBase != inHead || !bytes.Equal(before, after)
}

// Build runs --build in a subdirectory of a tree. With --sandbox, the build can modify only that tree.
func Build(ctx context.Context, root, subfolder string, options bench.Options) (err error) {
	var box *sandbox.Sandbox
	if options.Sandbox {
		box, err = options.ServerSandbox(ctx)
	}
	if err != nil {
		return err
	}
	_, err = proc.Run(ctx, launcher.BuildCommand(options.Build, filepath.Join(root, subfolder), options.Env, box.Keeping(root)))
	if err != nil {
		return fmt.Errorf("%w%s", err, launcher.BuildAdvice(box))
	}
	return nil
}

// Remove deletes both trees.
func (p *Pair) Remove() { p.folder.Remove() }
