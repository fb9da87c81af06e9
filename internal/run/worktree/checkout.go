package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcpfine/mcpfine/internal/run/plan"
	"github.com/mcpfine/mcpfine/launcher"
)

// Checkout is the user's own, which is only read.
type Checkout struct {
	// Root is its top folder, and Prefix the current directory, relative to that.
	Root, Prefix string
}

// Find gives the checkout that the current directory is in.
func Find(ctx context.Context) (c Checkout, err error) {
	c.Root, err = git(ctx, "", "rev-parse", "--show-toplevel")
	if err != nil {
		return c, fmt.Errorf("this needs a git checkout: %w", err)
	}
	c.Prefix, err = git(ctx, "", "rev-parse", "--show-prefix")
	return c, err
}

func resolve(ctx context.Context, ref string) (string, error) {
	commit, err := git(ctx, "", "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if err != nil {
		return "", fmt.Errorf("git knows no commit %q; in CI, fetch it first, since a shallow clone lacks it", ref)
	}
	return commit, nil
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
	first, firstErr := resolve(ctx, from)
	last, lastErr := resolve(ctx, cmp.Or(to, "HEAD"))
	if err := cmp.Or(firstErr, lastErr); err != nil {
		return nil, err
	}
	count, err := git(ctx, c.Root, "rev-list", "--first-parent", "--count", first+".."+last)
	length, _ := strconv.Atoi(count)
	if err != nil || length == 0 {
		return nil, cmp.Or(err, fmt.Errorf("there is no commit in %s; give the older one first", span))
	}
	log, err := git(ctx, c.Root, "log", "--first-parent", "--no-show-signature", "--reverse", "--format=%H %ct %s", "-n",
		strconv.Itoa(length+1), last, "--")
	for line := range strings.SplitSeq(log, "\n") {
		if fields := strings.SplitN(line, " ", 3); len(fields) == 3 {
			seconds, _ := strconv.ParseInt(fields[1], 10, 64)
			commits = append(commits, Commit{Hash: fields[0], Subject: fields[2], Date: time.Unix(seconds, 0).UTC()})
		}
	}
	return commits, err
}

// Copy lays a commit out in a new folder. The copy borrows the checkout's objects, and leaves no trace there.
func (c Checkout) Copy(ctx context.Context, hash, folder string) error {
	if _, err := git(ctx, "", "clone", "--quiet", "--shared", "--no-checkout", "--", c.Root, folder); err != nil {
		return err
	}
	_, err := git(ctx, folder, "checkout", "--quiet", "--detach", hash)
	return err
}

// Relocate points every path that an entry has into the checkout at another root: one left behind would start
// the same build everywhere. The entry keeps the name that it had.
func (c Checkout) Relocate(e *plan.Entry, root string) error {
	movePath := func(path string) string {
		absolute, _ := filepath.Abs(path)
		return c.Move(absolute, root)
	}
	moveWords := func(words []string) (moved []string) {
		for _, word := range words {
			moved = append(moved, c.Move(word, root))
		}
		return moved
	}
	if e.Saved != "" {
		e.Name, e.Saved = cmp.Or(e.Name, filepath.Base(e.Saved)), movePath(e.Saved)
	}
	if e.Project != "" {
		e.Name, e.Project = cmp.Or(e.Name, e.Project), movePath(e.Project)
	}
	e.Dir = movePath(e.Dir)
	if !strings.HasPrefix(e.Dir, root) {
		return errors.New("the target starts outside the repository, where both sides would be the same; keep the suite file inside it")
	}
	if target, err := launcher.FromArgv(slices.Concat(e.Command, e.Args)); err == nil && len(e.Command) > 0 {
		e.Name = cmp.Or(e.Name, target.Name)
	}
	e.Command, e.Args = moveWords(e.Command), moveWords(e.Args)
	env := map[string]string{}
	for name, value := range e.Env {
		env[name] = c.Move(value, root)
	}
	e.Env = env
	return nil
}

// Move points each path into the checkout that a text holds at another root. The checkout may be
// spelled as git has it, or as it was reached, through a symbolic link.
func (c Checkout) Move(text, root string) string {
	spellings := regexp.QuoteMeta(filepath.Clean(c.Root))
	if here, err := os.Getwd(); err == nil {
		if reached, ok := strings.CutSuffix(here, filepath.Clean("/"+c.Prefix)); ok || c.Prefix == "" {
			spellings += "|" + regexp.QuoteMeta(reached)
		} else {
			text = strings.ReplaceAll(text, here, filepath.Join(c.Root, c.Prefix))
		}
	}
	paths := regexp.MustCompile(`(^|[\s=:"',])(?:` + spellings + `)($|[/\\\s:"',])`)
	// A match takes the delimiter after it, which the next path may need, so the rest is searched from there.
	var moved strings.Builder
	for {
		match := paths.FindStringSubmatchIndex(text)
		if match == nil {
			return moved.String() + text
		}
		pathStart, pathEnd := match[3], match[4]
		moved.WriteString(text[:pathStart] + root)
		text = text[pathEnd:]
		if rest := strings.IndexAny(text, " \t\n=:\"',"); rest >= 0 {
			moved.WriteString(text[:rest])
			text = text[rest:]
		} else {
			return moved.String() + text
		}
	}
}
