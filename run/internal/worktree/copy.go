package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/mcpfine/mcpfine/internal/paths"
)

// Copy checks out a commit in a new directory.
func (c Checkout) Copy(ctx context.Context, hash, folder string) error {
	if err := c.initRepository(ctx, hash, folder); err != nil {
		return err
	}
	err := c.readTree(ctx, folder, "--reset", "-u", hash)
	if promisors, _ := c.git(ctx, "config", "--get-regexp", `^remote\..*\.promisor$`); err != nil && promisors != "" {
		return fmt.Errorf("this partial clone is missing files of commit %.12s, and git could not fetch them; "+
			"run: git fetch --refetch --no-filter (%w)", hash, err)
	}
	return err
}

// readTree fills the directory's own index, and with -u also its files. It runs in the user's repository, which has the
// filters that a checkout needs, and can fetch what a partial clone is missing.
func (c Checkout) readTree(ctx context.Context, folder string, args ...string) error {
	env := append(inheritedConfig(), "GIT_INDEX_FILE="+filepath.Join(folder, ".git", "index"))
	_, err := runGit(ctx, folder, env, append([]string{
		"--git-dir", c.gitDir, "--work-tree", folder, "-c", "core.splitIndex=false", "-c", "index.sparse=false",
		"read-tree", "--no-recurse-submodules",
	}, args...)...)
	return err
}

// initRepository makes the directory a repository at a commit, for builds that ask git for a version. It shares the user's objects,
// but has its own copy of their refs and its own config file. A linked worktree would share those, and let a build change them.
func (c Checkout) initRepository(ctx context.Context, hash, folder string) error {
	format, formatErr := c.git(ctx, "rev-parse", "--show-object-format")
	refs, refsErr := c.git(ctx, "for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes", "refs/tags")
	if err := cmp.Or(formatErr, refsErr); err != nil {
		return err
	}
	if _, err := runGit(ctx, "", []string{"GIT_DEFAULT_REF_FORMAT=files"}, "init", "--quiet", "--template=", "--object-format="+format,
		"--", folder); err != nil {
		return err
	}
	ownSettings, err := os.ReadFile(filepath.Join(folder, ".git", "config"))
	usersSettings := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(filepath.Join(c.commonDir, "config"))
	files := map[string]string{
		"HEAD":                    hash + "\n",
		"config":                  "[include]\n\tpath = \"" + usersSettings + "\"\n" + string(ownSettings),
		"objects/info/alternates": filepath.Join(c.commonDir, "objects") + "\n",
	}
	if refs != "" {
		files["packed-refs"] = refs + "\n"
	}
	if shallow, err := os.ReadFile(filepath.Join(c.commonDir, "shallow")); err == nil {
		files["shallow"] = string(shallow)
	}
	for name, content := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(folder, ".git", name), []byte(content), 0o644))
	}
	return err
}

// copyWorkingTree copies the current contents of the files that git tracks or would add.
func (c Checkout) copyWorkingTree(ctx context.Context, head string, files []string, folder string) error {
	if err := c.initRepository(ctx, head, folder); err != nil {
		return err
	}
	for _, name := range files {
		if err := copyEntry(filepath.Join(c.Root, name), filepath.Join(folder, name)); err != nil {
			return err
		}
	}
	return c.readTree(ctx, folder, head)
}

func copyEntry(from, to string) error {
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
	return paths.CopyFile(from, to, info.Mode())
}
