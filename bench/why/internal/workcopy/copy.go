package workcopy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/mcpfine/mcpfine/bench/internal/hook"
	"github.com/mcpfine/mcpfine/bench/why/internal/behavior"
	"github.com/mcpfine/mcpfine/bench/why/internal/trace"
	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/paths"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/server"
)

// Copy is a copy of the project with edits applied. All copies have the same layout, so that they only differ in their edits.
type Copy struct {
	project *Project
	// Dir is the copy of the project's outermost folder.
	Dir string
	// temporary is TMPDIR for the copy's Node server. It keeps the compile cache from one launch to the next.
	temporary string
	files     int
	bytes     int64
}

// The size limits of a copy.
const (
	maxFiles = 300_000
	maxBytes = 4e9
)

// ErrTooLarge is returned for a project that is too large to copy.
var ErrTooLarge = fmt.Errorf("the project folder is too large to copy (over %s files or %s); move the server into its own folder",
	show.Count(maxFiles), show.Bytes(maxBytes))

// Copy copies the project, applies the edits, and runs the build command if there is one. env has extra variables for the build.
func (p *Project) Copy(ctx context.Context, edits Edits, env ...string) (*Copy, error) {
	*p.copies++
	name := fmt.Sprintf("%02d", *p.copies)
	c := &Copy{project: p, Dir: p.scratch.Path(name, filepath.Base(p.outer)), temporary: p.scratch.Path(name + "-tmp")}
	if err := errors.Join(os.MkdirAll(c.Path(p.top), 0o700), os.Mkdir(c.temporary, 0o700), c.linkAround()); err != nil {
		return nil, err
	}
	if err := filepath.WalkDir(p.top, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == p.top {
			return nil //nolint:nilerr // the server cannot read an unreadable path either
		}
		if err := context.Cause(ctx); err != nil {
			return err
		}
		return c.add(path, entry)
	}); err != nil {
		return nil, err
	}
	if err := c.edit(edits); err != nil || !p.Builds() {
		return c, err
	}
	return c, c.build(ctx, env)
}

func (c *Copy) build(ctx context.Context, env []string) error {
	p := c.project
	line, folder := p.Build, p.top
	here, _ := os.Getwd()
	here, _ = filepath.EvalSymlinks(here)
	if line == "" {
		line, folder = "npm run build", p.Root()
	} else if paths.Within(p.top, here) {
		folder = here
	}
	env = slices.Concat(p.BuildEnv, env, []string{"GIT_CEILING_DIRECTORIES=" + filepath.Dir(c.Dir)})
	if _, err := proc.Run(ctx, launcher.BuildCommand(line, c.Path(folder), env, p.Sandbox.Keeping(c.Dir))); err != nil {
		return fmt.Errorf("%w%s", describeFailure("the build", err), launcher.BuildAdvice(p.Sandbox))
	}
	return nil
}

// Run runs an extra build step, which can only write to the copy.
func (c *Copy) Run(ctx context.Context, step string, command proc.Command) error {
	_, err := proc.Run(ctx, c.project.Sandbox.Keeping(c.Dir).Confine(command))
	return describeFailure(step, err)
}

// describeFailure quotes the line of a failed step's output that is most likely to name the cause.
func describeFailure(step string, err error) error {
	if status, output := proc.AsRunError(err); status != "" {
		lines := strings.Split(strings.TrimSpace(ansi.Strip(output)), "\n")
		causeLine := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(strings.ToLower(line), "error") })
		if causeLine < 0 {
			causeLine = len(lines) - 1
		}
		return fmt.Errorf("%s failed (%s): %s", step, status, show.Clip(show.SingleSpaced(lines[causeLine]), 200))
	}
	return err
}

// Path returns the path in the copy for one of the project's files.
func (c *Copy) Path(original string) string { return rebased(original, c.project.outer, c.Dir) }

// linkAround symlinks the entries of the folders above the project, such as a workspace's packages, so that the copy can find them.
// If there is a build, only node_modules is linked.
func (c *Copy) linkAround() error {
	for inner := c.project.top; inner != c.project.outer; inner = filepath.Dir(inner) {
		entries, _ := os.ReadDir(filepath.Dir(inner))
		for _, entry := range entries {
			path := filepath.Join(filepath.Dir(inner), entry.Name())
			if path == inner || entry.Name() == ".git" || c.project.Build != "" && entry.Name() != "node_modules" {
				continue
			}
			if err := os.Symlink(path, c.Path(path)); err != nil {
				return err
			}
		}
	}
	return nil
}

// add copies one file or folder. Installed packages, hidden folders and very large files are symlinked instead, unless there is a
// build, which could write through the link. A build must create its own virtual environment, because the scripts in a copied
// environment would run the original.
func (c *Copy) add(path string, entry fs.DirEntry) error {
	const large = 50e6
	p := c.project
	info, err := entry.Info()
	skip := func(err error) error {
		if err == nil && entry.IsDir() {
			return fs.SkipDir
		}
		return err
	}
	switch {
	case err != nil, entry.Name() == ".git", entry.Name() == "__pycache__", path == p.scratch.Path(), p.leavesOut(path):
		return skip(nil)
	case p.Build == "" && (entry.IsDir() && p.canLink(path) || info.Size() > large):
		return skip(os.Symlink(path, c.Path(path)))
	case paths.Exists(path, "pyvenv.cfg"):
		return skip(nil)
	case entry.IsDir():
		return os.Mkdir(c.Path(path), 0o700)
	case entry.Type()&fs.ModeSymlink != 0:
		return c.relink(path)
	case !entry.Type().IsRegular():
		return nil
	}
	c.files, c.bytes = c.files+1, c.bytes+info.Size()
	if c.files > maxFiles || c.bytes > maxBytes {
		return ErrTooLarge
	}
	return copyReadable(path, c.Path(path), info.Mode())
}

// relink copies a symlink, and points it into the copy if its target is inside the project. If there is a build, a linked file
// outside the project is copied, and a linked folder outside the project is omitted, so the build must install it.
func (c *Copy) relink(path string) error {
	target, err := os.Readlink(path)
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(path), target)
	}
	switch {
	case err != nil:
		return err
	case paths.Within(c.project.top, target):
		target, _ = filepath.Rel(filepath.Dir(path), target)
	case c.project.Build != "":
		if info, err := os.Stat(target); err == nil && info.Mode().IsRegular() {
			return copyReadable(target, c.Path(path), info.Mode())
		}
		return nil
	}
	return os.Symlink(target, c.Path(path))
}

// copyReadable copies a file. It skips a file that the user cannot read, because the server cannot read it either.
func copyReadable(from, to string, mode fs.FileMode) error {
	err := paths.CopyFile(from, to, mode|0o600)
	if failure, isOfAFile := errors.AsType[*fs.PathError](err); isOfAFile && failure.Op == "open" && failure.Path == from {
		return nil
	}
	return err
}

// edit writes the edits through an os.Root, so that a symlink cannot redirect a write outside the copy.
func (c *Copy) edit(edits Edits) error {
	root, err := os.OpenRoot(c.Path(c.project.top))
	if err != nil {
		return err
	}
	defer root.Close()
	for path, text := range edits {
		name := rebased(path, c.project.top, "")
		if err := errors.Join(root.MkdirAll(filepath.Dir(name), 0o700), root.WriteFile(name, []byte(text), 0o600)); err != nil {
			return fmt.Errorf("cannot edit %s, because it is outside the project", filepath.Base(path))
		}
	}
	return nil
}

// Contains reports whether a path of the project was really copied, rather than only symlinked.
func (c *Copy) Contains(original string) bool {
	real, err := filepath.EvalSymlinks(c.Path(original))
	top, _ := filepath.EvalSymlinks(c.Dir)
	return err == nil && paths.Within(top, real)
}

// Server returns the copy in the form that the behavior package compares.
func (c *Copy) Server() behavior.Server {
	return behavior.Server{Target: c.Target(), Normalize: c.AsOriginal}
}

// Target returns a target that starts the copy in the sandbox, with the original's flags and arguments. The runtime's caches go to the
// scratch folder.
func (c *Copy) Target() *launcher.Target {
	p := c.project
	moved := func(word string) string {
		key, value, isPair := strings.Cut(word, "=")
		if isPair && filepath.IsAbs(value) {
			return key + "=" + c.moved(value)
		}
		return c.moved(word)
	}
	target := *p.Direct
	target.Argv, target.Env, target.Install = slices.Clone(server.Interpreted(p.Direct)), slices.Clone(target.Env), nil
	if p.Runtime == trace.Node {
		target.Argv = slices.Concat([]string{p.Program}, p.Flags, []string{p.Entry}, p.Args)
	} else if program, err := proc.LookPath(proc.Command{Argv: target.Argv, Dir: p.Dir, Env: target.Env}); err == nil {
		target.Argv[0] = program
	}
	for _, words := range [][]string{target.Argv, target.Env} {
		for i, word := range words {
			words[i] = moved(word)
		}
	}
	target.Dir = c.moved(p.Dir)
	target.Sandbox = p.Sandbox.Allowing(c.Dir).Keeping(c.temporary)
	if p.Runtime == trace.Node {
		return hook.With(&target, "TMPDIR="+c.temporary)
	}
	for i, word := range target.Argv { // Use the original of a file that was not copied, such as a virtual environment's script.
		if original := filepath.Join(p.Dir, word); i > 0 && paths.Exists(original) && !paths.Exists(target.Dir, word) {
			target.Argv[i] = original
		}
	}
	search := strings.TrimSuffix(c.Path(p.sources)+string(filepath.ListSeparator)+hook.Variable(&target, "PYTHONPATH"),
		string(filepath.ListSeparator))
	return p.WithBytecode(hook.With(&target, "PYTHONPATH="+search))
}

// WithBytecode returns a target in which Python caches bytecode in the scratch folder, never in the user's folders.
func (p *Project) WithBytecode(target *launcher.Target) *launcher.Target {
	bytecode := p.scratch.Path("bytecode")
	_ = os.Mkdir(bytecode, 0o700) // The folder already exists after the first call.
	target = hook.With(target, "PYTHONDONTWRITEBYTECODE=", "PYTHONPYCACHEPREFIX="+bytecode)
	target.Sandbox = target.Sandbox.Keeping(bytecode)
	target.Argv = slices.Clone(server.Interpreted(target))
	if len(target.Argv) > 1 && target.Argv[1] == "-B" {
		target.Argv = slices.Delete(target.Argv, 1, 2)
	}
	return target
}

func (c *Copy) moved(path string) string {
	if filepath.IsAbs(path) && paths.Within(c.project.top, path) && paths.Exists(c.Path(path)) {
		return c.Path(path)
	}
	return path
}

// AsOriginal replaces the copy's path in a text with the original project's path.
func (c *Copy) AsOriginal(text string) string {
	real, _ := filepath.EvalSymlinks(c.Dir)
	return strings.NewReplacer(cmp.Or(real, c.Dir), c.project.outer, c.Dir, c.project.outer).Replace(text)
}

// canLink reports whether a folder can be symlinked instead of copied, because no edit touches it. A server may write to a hidden
// folder such as .cache, so a hidden folder is only linked if the sandbox discards writes.
func (p *Project) canLink(folder string) bool {
	containsCode := func(file string) bool { return paths.Within(folder, p.Source(file)) }
	isHidden := strings.HasPrefix(filepath.Base(folder), ".")
	return isInstalled(folder) || isHidden && p.Sandbox.DiscardsWrites() && !slices.ContainsFunc(p.OwnFiles(), containsCode)
}
