package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcpfine/mcpfine/internal/paths"
)

// Checkout is the user's git checkout. mcpfine only reads it.
type Checkout struct {
	// Root is the top-level directory, and Prefix is the current directory relative to Root.
	Root, Prefix string
	// gitDir is the checkout's own git directory, and commonDir is the one with the objects. They differ in a linked worktree.
	gitDir, commonDir string
}

// Find returns the checkout that contains the current directory.
func Find(ctx context.Context) (Checkout, error) {
	env := inheritedConfig()
	if os.Getenv("GIT_WORK_TREE") != "" { // otherwise the current directory is enough to find the repository
		env = append(env, inheritedEnv("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR")...)
	}
	answer, err := runGit(ctx, "", env, "rev-parse", "--show-toplevel", "--show-prefix", "--absolute-git-dir", "--git-common-dir")
	lines := strings.Split(answer, "\n")
	if err != nil || len(lines) != 4 {
		if err == nil {
			err = errors.New("the path of the checkout contains a line break")
		}
		return Checkout{}, fmt.Errorf("this command needs a git checkout: %w", err)
	}
	c := Checkout{Root: lines[0], Prefix: lines[1], gitDir: lines[2], commonDir: lines[3]}
	if !filepath.IsAbs(c.commonDir) {
		c.commonDir = filepath.Join(c.Root, c.Prefix, c.commonDir)
	}
	return c, nil
}

func (c Checkout) isShallow() bool {
	return paths.Exists(c.commonDir, "shallow")
}

func (c Checkout) resolve(ctx context.Context, ref string) (string, error) {
	commit, err := c.git(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	switch {
	case err != nil && c.isShallow():
		return "", fmt.Errorf("git cannot find commit %q in this shallow clone; fetch its branch, and run: git fetch --unshallow", ref)
	case err != nil:
		return "", fmt.Errorf("git cannot find commit %q; check the name, or run: git fetch", ref)
	}
	return commit, nil
}

// defaultBranch returns the branch that pull requests are merged into: the one that a remote names, or else main or master.
// In a fork, upstream is preferred to origin, whose default branch is often out of date.
func (c Checkout) defaultBranch(ctx context.Context) (string, error) {
	var candidates []string
	for _, remote := range []string{"upstream", "origin"} {
		if branch, err := c.git(ctx, "symbolic-ref", "--quiet", "--short", "refs/remotes/"+remote+"/HEAD"); err == nil {
			candidates = append(candidates, branch)
		}
		candidates = append(candidates, remote+"/main", remote+"/master")
	}
	for _, branch := range append(candidates, "main", "master") {
		if _, err := c.resolve(ctx, branch); err == nil {
			return branch, nil
		}
	}
	return "", errors.New("cannot find the default branch; name it with --base-ref, and in CI fetch the full history")
}

// mergeBase returns the last commit that the working tree shares with tip, so that commits added to tip since then count for
// neither side. If they have no history in common, it returns tip.
func (c Checkout) mergeBase(ctx context.Context, tip string) (string, error) {
	ours := []string{"HEAD"}
	if merging, err := c.resolve(ctx, "MERGE_HEAD"); err == nil {
		ours = append(ours, merging)
	}
	if base, err := c.git(ctx, append([]string{"merge-base", tip}, ours...)...); err == nil {
		return base, nil
	}
	head, err := c.git(ctx, "cat-file", "commit", "HEAD") // lists the parents, even if a shallow clone hides them
	header, _, _ := strings.Cut(head, "\n\n")
	if err == nil && c.isShallow() && !strings.Contains(header, "\nparent "+tip) {
		return "", errors.New("this shallow clone is missing the merge base with --base-ref; run: git fetch --unshallow")
	}
	return tip, err
}

// Commit is one commit in a range.
type Commit struct {
	Hash, Subject string
	Date          time.Time
}

// Commits lists the range A..B, oldest first, following first parents. The list starts with the parent of the first commit in
// the range, as a baseline.
func (c Checkout) Commits(ctx context.Context, span string) (commits []Commit, err error) {
	from, to, isRange := strings.Cut(span, "..")
	if !isRange || from == "" || strings.HasPrefix(to, ".") {
		return nil, errors.New("--commits needs a range A..B, such as HEAD~20.. or v1.0..main")
	}
	first, firstErr := c.resolve(ctx, from)
	last, lastErr := c.resolve(ctx, cmp.Or(to, "HEAD"))
	if err := cmp.Or(firstErr, lastErr); err != nil {
		return nil, err
	}
	count, err := c.git(ctx, "rev-list", "--first-parent", "--count", first+".."+last)
	length, _ := strconv.Atoi(count)
	if err != nil || length == 0 {
		return nil, cmp.Or(err, fmt.Errorf("the range %s has no commits; put the older commit first", span))
	}
	log, err := c.git(ctx, "log", "--first-parent", "--no-show-signature", "--reverse", "--format=%H %ct %s", "-n",
		strconv.Itoa(length+1), last, "--")
	for line := range strings.SplitSeq(log, "\n") {
		if fields := strings.SplitN(line, " ", 3); len(fields) == 3 {
			seconds, _ := strconv.ParseInt(fields[1], 10, 64)
			commits = append(commits, Commit{Hash: fields[0], Subject: fields[2], Date: time.Unix(seconds, 0).UTC()})
		}
	}
	if err == nil && len(commits) <= length && c.isShallow() {
		return nil, fmt.Errorf("this shallow clone is missing the start of %s; run: git fetch --unshallow", span)
	}
	return commits, err
}

// ChangedIn lists the files that were changed by any of the commits except the first.
func (c Checkout) ChangedIn(ctx context.Context, commits []Commit) ([]string, error) {
	span := commits[0].Hash + ".." + commits[len(commits)-1].Hash
	log, err := c.git(ctx, "log", "--first-parent", "-m", "--no-show-signature", "--no-renames", "--name-only", "--format=", "-z", span,
		"--")
	return slices.Compact(slices.Sorted(slices.Values(names(log)))), err
}

// Has reports whether a commit contains a file.
func (c Checkout) Has(ctx context.Context, hash, path string) bool {
	listed, _ := c.git(ctx, "--literal-pathspecs", "ls-tree", hash, "--", filepath.ToSlash(path))
	return listed != ""
}
