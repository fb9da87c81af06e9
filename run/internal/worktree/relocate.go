package worktree

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/install"
	"github.com/mcpfine/mcpfine/run/plan"
)

// Relocate rewrites every path in an entry that points into the checkout, so that it points into root. A path that was missed would
// start the same build on every side. The entry keeps its original name.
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
	if install.IsArchive(e.Package) { // the build packs the archive in each tree
		e.Package = movePath(e.Package)
	}
	if e.Project != "" {
		e.Name, e.Project = cmp.Or(e.Name, e.Project), movePath(e.Project)
	}
	e.Dir = movePath(e.Dir)
	if !strings.HasPrefix(e.Dir, root) {
		return errors.New("the target runs outside the repository, so both sides would be identical; move the suite file inside it")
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

// Move rewrites each path in a text that points into the checkout, so that it points into root. It recognizes the checkout both by
// the path that git reports and by a path through a symbolic link.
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
	// A match includes the delimiter after it, which the next path may need, so the search continues from that delimiter.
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
