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

// checkThatItNeedsTheTree is for a runtime whose loaded files cannot be observed. The server must fail to start without its checkout.
func (t tree) checkThatItNeedsTheTree(ctx context.Context, target *launcher.Target) error {
	started, err := t.startsWithOnly(ctx, target, nil)
	if started {
		return errors.New("the server starts even when its checkout is empty, so it must be running a copy from elsewhere, " +
			"such as a program on PATH" + fix)
	}
	return err
}

var packageManager = lazy.Regexp(`^(npm|pnpm|yarn)(\.cmd)?$`)

// checkThatItIsNoMereScript is for a launch whose final process does not appear to use any file in the checkout. Unless the
// wrapper scripts themselves differ between the sides, the server must fail to start when only those scripts are present.
func (t tree) checkThatItIsNoMereScript(ctx context.Context, target *launcher.Target, used []string) error {
	words := strings.Fields(strings.Join(target.Argv, " ")) // splits the argument of a shell's -c too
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
		return fmt.Errorf("%s only starts a program from outside the checkout, which is the same for base and head%s", scripts[0], fix)
	}
	return err
}

// helpersOf returns the files next to the scripts that the scripts are likely to read.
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

// own returns the files that are inside the checkout, relative to its root.
func (t tree) own(files []string) (names []string) {
	for _, file := range files {
		if name, isOwn := paths.Relative(t.Root, resolve(file)); isOwn {
			names = append(names, name)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// startsWithOnly reports whether the target starts when its temporary checkout is replaced with only the kept files.
func (t tree) startsWithOnly(ctx context.Context, target *launcher.Target, kept []string) (started bool, err error) {
	trial := *target
	// A launcher that cannot find its local package must not download someone else's package with the same name.
	trial.Env = append(slices.Clone(trial.Env), "npm_config_yes=false", "npm_config_offline=true", "UV_OFFLINE=1", "PIP_NO_INDEX=1")
	aside := t.Root + ".aside"
	if err := os.Rename(t.Root, aside); err != nil {
		return false, fmt.Errorf("cannot verify that the server runs from its own checkout: %w", err)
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
