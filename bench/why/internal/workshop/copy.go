package workshop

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

// Copy is the project once more, with some edits. All copies are laid out alike, so that only the edits differ.
type Copy struct {
	project *Project
	// Dir stands for the project's outermost folder.
	Dir string
	// temporary is the TMPDIR of the copy's Node server, in which a compile cache lasts from one launch to the next.
	temporary string
	files     int
	bytes     int64
}

// A copy holds no more than this.
const (
	mostFiles = 300_000
	mostBytes = 4e9
)

// ErrTooLarge is a project that is not copied.
var ErrTooLarge = fmt.Errorf("its folder holds over %s files or %s; give the server a folder of its own", show.Count(mostFiles),
	show.Bytes(mostBytes))

// Copy makes one with the edits, and builds it if the project has a build. The build also gets the given variables.
func (p *Project) Copy(ctx context.Context, edits Edits, env ...string) (*Copy, error) {
	p.copies++
	name := fmt.Sprintf("%02d", p.copies)
	c := &Copy{project: p, Dir: p.scratch.Path(name, filepath.Base(p.outer)), temporary: p.scratch.Path(name + "-tmp")}
	if err := errors.Join(os.MkdirAll(c.Path(p.top), 0o700), os.Mkdir(c.temporary, 0o700), c.linkAround()); err != nil {
		return nil, err
	}
	if err := filepath.WalkDir(p.top, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == p.top {
			return nil //nolint:nilerr // what cannot be read, the server cannot read either
		}
		return cmp.Or(context.Cause(ctx), c.add(path, entry))
	}); err != nil {
		return nil, err
	}
	if err := c.edit(edits); err != nil || p.Build == "" {
		return c, err
	}
	here, _ := os.Getwd()
	here, _ = filepath.EvalSymlinks(here)
	if !paths.Within(p.top, here) {
		here = p.top
	}
	env = slices.Concat(p.BuildEnv, env, []string{"GIT_CEILING_DIRECTORIES=" + filepath.Dir(c.Dir)})
	if _, err := proc.Run(ctx, launcher.BuildCommand(p.Build, c.Path(here), env, p.Sandbox.Keeping(c.Dir))); err != nil {
		return nil, fmt.Errorf("%w%s", describeFailure("the build", err), launcher.BuildAdvice(p.Sandbox))
	}
	return c, nil
}

// Run runs a step that completes the copy, and that can write only to the copy.
func (c *Copy) Run(ctx context.Context, step string, command proc.Command) error {
	_, err := proc.Run(ctx, c.project.Sandbox.Keeping(c.Dir).Confine(command))
	return describeFailure(step, err)
}

// describeFailure quotes the line of a failed step's output that is most likely to name the cause.
func describeFailure(step string, err error) error {
	if status, output := proc.AsRunError(err); status != "" {
		lines := strings.Split(strings.TrimSpace(ansi.Strip(output)), "\n")
		telling := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(strings.ToLower(line), "error") })
		if telling < 0 {
			telling = len(lines) - 1
		}
		return fmt.Errorf("%s failed (%s): %s", step, status, show.Clip(show.SingleSpaced(lines[telling]), 200))
	}
	return err
}

// Path is where one of the project's files is in the copy.
func (c *Copy) Path(original string) string { return rebased(original, c.project.outer, c.Dir) }

// linkAround lets the copy find what lies above the project, such as a workspace's packages. A build gets only those packages.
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

// add links what is installed, hidden or very large, unless there is a build, which could write through a link. A build must make its own
// virtual environment, since the scripts of a copied one would run the original.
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
	case p.Build == "" && (entry.IsDir() && p.isAside(path) || info.Size() > large):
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
	if c.files > mostFiles || c.bytes > mostBytes {
		return ErrTooLarge
	}
	return copyReadable(path, c.Path(path), info.Mode())
}

// relink has a link lead to the copy of what it led to. For a build, a folder outside is left out, and the build must install it.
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

// copyReadable leaves out a file that the user cannot read, since the server cannot read it either.
func copyReadable(from, to string, mode fs.FileMode) error {
	err := paths.CopyFile(from, to, mode|0o600)
	if failure, isOfAFile := errors.AsType[*fs.PathError](err); isOfAFile && failure.Op == "open" && failure.Path == from {
		return nil
	}
	return err
}

// edit writes through a root, so that no link can lead a write out of the copy.
func (c *Copy) edit(edits Edits) error {
	root, err := os.OpenRoot(c.Path(c.project.top))
	if err != nil {
		return err
	}
	defer root.Close()
	for path, text := range edits {
		name := rebased(path, c.project.top, "")
		if err := errors.Join(root.MkdirAll(filepath.Dir(name), 0o700), root.WriteFile(name, []byte(text), 0o600)); err != nil {
			return fmt.Errorf("%s lies outside the project", filepath.Base(path))
		}
	}
	return nil
}

// Holds reports whether a path of the project is really in the copy, and not only behind a link.
func (c *Copy) Holds(original string) bool {
	real, err := filepath.EvalSymlinks(c.Path(original))
	top, _ := filepath.EvalSymlinks(c.Dir)
	return err == nil && paths.Within(top, real)
}

// Server is the copy, for comparing its behavior with another's.
func (c *Copy) Server() behavior.Server {
	return behavior.Server{Target: c.Target(), Normalize: c.AsOriginal}
}

// Target starts the copy in the sandbox, with the flags and arguments of the original. What the runtime caches goes to the scratch folder.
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
	for i, word := range target.Argv { // such as a console script, in an environment that the copy lacks
		if original := filepath.Join(p.Dir, word); i > 0 && paths.Exists(original) && !paths.Exists(target.Dir, word) {
			target.Argv[i] = original
		}
	}
	search := strings.TrimSuffix(c.Path(p.sources)+string(filepath.ListSeparator)+hook.Variable(&target, "PYTHONPATH"),
		string(filepath.ListSeparator))
	return p.WithBytecode(hook.With(&target, "PYTHONPATH="+search))
}

// WithBytecode has a Python keep what it compiles, and none of that in the user's folders.
func (p *Project) WithBytecode(target *launcher.Target) *launcher.Target {
	bytecode := p.scratch.Path("bytecode")
	_ = os.Mkdir(bytecode, 0o700) // it is there already after the first call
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

// AsOriginal takes the copy's own place out of what its server says.
func (c *Copy) AsOriginal(text string) string {
	real, _ := filepath.EvalSymlinks(c.Dir)
	return strings.NewReplacer(cmp.Or(real, c.Dir), c.project.outer, c.Dir, c.project.outer).Replace(text)
}

// isAside is true of a folder that can be linked, because no edit concerns it. A server may write to a hidden folder such as .cache,
// so that is linked only if the sandbox throws such writes away.
func (p *Project) isAside(folder string) bool {
	holdsCode := func(file string) bool { return paths.Within(folder, p.Source(file)) }
	isHidden := strings.HasPrefix(filepath.Base(folder), ".")
	return isInstalled(folder) || isHidden && p.Sandbox.DiscardsWrites() && !slices.ContainsFunc(p.OwnFiles(), holdsCode)
}
