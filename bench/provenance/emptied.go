package provenance

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/paths"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/connection"
)

// checkThatItNeedsTheTree is for a runtime that tells nothing of its files: it must fail to start once they are gone.
func (t tree) checkThatItNeedsTheTree(ctx context.Context, target *launcher.Target) error {
	started, err := t.startsWithOnly(ctx, target, nil)
	if started {
		return errors.New("it starts even when its tree is empty, so it runs a copy from elsewhere, such as a program on PATH" + remedy)
	}
	return err
}

var packageManager = lazy.Regexp(`^(npm|pnpm|yarn)(\.cmd)?$`)

// checkThatItIsNoMereScript is for a launch that ends in a process which uses no file of the tree, as far as can be seen.
// Unless the scripts that lead there are what differs, it must need more of the tree than them.
func (t tree) checkThatItIsNoMereScript(ctx context.Context, target *launcher.Target, used []string) error {
	words := strings.Fields(strings.Join(target.Argv, " ")) // a shell's -c has several in one
	if packageManager().MatchString(filepath.Base(target.Argv[0])) {
		words = append(words, "package.json")
	}
	scripts := t.own(slices.Concat(used, proc.FilesNamed(target.Dir, slices.Concat(target.Argv, words))))
	if len(scripts) == 0 || len(t.Changed) == 0 || slices.ContainsFunc(scripts, t.Differs) {
		return nil
	}
	helpers := t.own(helpersOf(target.Dir, t.Root, scripts))
	if slices.ContainsFunc(helpers, func(name string) bool { return filepath.Ext(name) != ".json" && t.Differs(name) }) {
		return nil
	}
	started, err := t.startsWithOnly(ctx, target, append(scripts, helpers...))
	if started {
		return fmt.Errorf("%s only starts a program from outside its tree, which is the same on both sides%s", scripts[0], remedy)
	}
	return err
}

// helpersOf lists the files beside some scripts that they may read on their way.
func helpersOf(dir, root string, scripts []string) (files []string) {
	folders := []string{dir}
	for _, script := range scripts {
		folders = append(folders, filepath.Dir(filepath.Join(root, script)))
	}
	for _, folder := range folders {
		shellScripts, _ := fs.Glob(os.DirFS(folder), "*.sh")
		files = append(files, proc.FilesNamed(folder, append(shellScripts, ".env", "package.json"))...)
	}
	return files
}

// own gives those of some files that are in the tree, relative to its root.
func (t tree) own(files []string) (names []string) {
	for _, file := range files {
		if name, isOwn := paths.Relative(t.Root, resolve(file)); isOwn {
			names = append(names, name)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// startsWithOnly sets the tree aside, which is a temporary one, and tries the target with only some of its files in its place.
func (t tree) startsWithOnly(ctx context.Context, target *launcher.Target, kept []string) (started bool, err error) {
	trial := *target
	// A launcher that misses its local package must not fetch a stranger's of the same name.
	trial.Env = append(slices.Clone(trial.Env), "npm_config_yes=false", "npm_config_offline=true", "UV_OFFLINE=1", "PIP_NO_INDEX=1")
	aside := t.Root + ".aside"
	if err := os.Rename(t.Root, aside); err != nil {
		return false, fmt.Errorf("cannot tell whether it runs its own tree: %w", err)
	}
	err = os.MkdirAll(trial.Dir, fs.ModePerm)
	for _, name := range slices.Compact(slices.Sorted(slices.Values(kept))) {
		err = errors.Join(err, paths.CopyFile(filepath.Join(aside, name), filepath.Join(t.Root, name), 0o700))
	}
	started = err == nil && starts(ctx, &trial)
	return started, errors.Join(err, os.RemoveAll(t.Root), os.Rename(aside, t.Root))
}

func starts(ctx context.Context, target *launcher.Target) bool {
	connector := connection.NewConnector(target)
	defer connector.Stop()
	if connector.Serve(ctx) != nil {
		return false
	}
	s, err := connector.Connect(ctx)
	if err != nil {
		return false
	}
	defer s.Close()
	_, err = s.ListTools(ctx)
	return err == nil
}
