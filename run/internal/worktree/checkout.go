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

// Checkout is the user's own, which is only read.
type Checkout struct {
	// Root is its top folder, and Prefix the current directory, relative to that.
	Root, Prefix string
	// gitDir is the checkout's own, and commonDir the one that has the objects. They differ in a linked worktree.
	gitDir, commonDir string
}

// Find gives the checkout that the current directory is in.
func Find(ctx context.Context) (Checkout, error) {
	env := callersSettings()
	if os.Getenv("GIT_WORK_TREE") != "" { // only then do the variables say more than the current directory does
		env = append(env, callers("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR")...)
	}
	answer, err := runGit(ctx, "", env, "rev-parse", "--show-toplevel", "--show-prefix", "--absolute-git-dir", "--git-common-dir")
	lines := strings.Split(answer, "\n")
	if err != nil || len(lines) != 4 {
		return Checkout{}, fmt.Errorf("this needs a git checkout: %w", cmp.Or(err, errors.New("its path has a line break")))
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
		return "", fmt.Errorf("git knows no commit %q in this shallow clone; run: git fetch --unshallow, and fetch its branch", ref)
	case err != nil:
		return "", fmt.Errorf("git knows no commit %q; check the name, or run: git fetch", ref)
	}
	return commit, nil
}

// mergeBase is the last commit that the working tree shares with another, so that what others have added since counts for
// neither side. With no history in common, it is that other commit.
func (c Checkout) mergeBase(ctx context.Context, tip string) (string, error) {
	ours := []string{"HEAD"}
	if merging, err := c.resolve(ctx, "MERGE_HEAD"); err == nil {
		ours = append(ours, merging)
	}
	if base, err := c.git(ctx, append([]string{"merge-base", tip}, ours...)...); err == nil {
		return base, nil
	}
	head, err := c.git(ctx, "cat-file", "commit", "HEAD") // which names its parents, even where a shallow clone hides them
	header, _, _ := strings.Cut(head, "\n\n")
	if err == nil && c.isShallow() && !strings.Contains(header, "\nparent "+tip) {
		return "", errors.New("this shallow clone lacks the commit at which the branch left --base-ref; run: git fetch --unshallow")
	}
	return tip, err
}

// Commit is one of a range.
type Commit struct {
	Hash, Subject string
	Date          time.Time
}

// Commits lists the range A..B from the oldest, along first parents. It starts with the commit that the first of them changed.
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
		return nil, cmp.Or(err, fmt.Errorf("there is no commit in %s; give the older one first", span))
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
		return nil, fmt.Errorf("this shallow clone lacks the start of %s; run: git fetch --unshallow", span)
	}
	return commits, err
}

// ChangedIn lists the files that any of the commits after the first has changed.
func (c Checkout) ChangedIn(ctx context.Context, commits []Commit) ([]string, error) {
	span := commits[0].Hash + ".." + commits[len(commits)-1].Hash
	log, err := c.git(ctx, "log", "--first-parent", "-m", "--no-show-signature", "--no-renames", "--name-only", "--format=", "-z", span,
		"--")
	return slices.Compact(slices.Sorted(slices.Values(names(log)))), err
}

// Has reports whether a commit has a file.
func (c Checkout) Has(ctx context.Context, hash, path string) bool {
	listed, _ := c.git(ctx, "--literal-pathspecs", "ls-tree", hash, "--", filepath.ToSlash(path))
	return listed != ""
}
