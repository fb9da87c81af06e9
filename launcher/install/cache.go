package install

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/paths"
	"github.com/mcpfine/mcpfine/launcher"
)

// CacheDir is where servers are installed: MCPFINE_CACHE, or mcpfine in the user's cache folder.
func CacheDir() (string, error) {
	if dir := os.Getenv("MCPFINE_CACHE"); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("%w; set MCPFINE_CACHE to a folder for installs", err)
	}
	return filepath.Join(dir, "mcpfine"), nil
}

const installTimeout = 20 * time.Minute

var unsafeInName = lazy.Regexp(`[^\w.-]+`)

// buildStep fills an empty directory.
type buildStep func(ctx context.Context, dir string) error

// once builds a directory in the cache unless it is there, and returns it. The key holds all that
// the contents depend on. The stamp is written last, so an interrupted build is redone; building in
// place matters because a virtual environment cannot be moved.
func (in *Installer) once(ctx context.Context, name string, key []string, build buildStep) (string, error) {
	if in.cacheErr != nil {
		return "", in.cacheErr
	}
	dir := in.folderOf(name, key)
	if isComplete(dir) {
		return dir, nil
	}
	if err := os.MkdirAll(in.cache, 0o755); err != nil {
		return "", fmt.Errorf("%w; set MCPFINE_CACHE to a folder that can be written", err)
	}
	lock := flock.New(dir + ".lock")
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return "", err
	}
	defer lock.Close()
	if isComplete(dir) { // whoever held the lock has built it
		return dir, nil
	}
	in.builds <- struct{}{}
	defer func() { <-in.builds }()
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	in.announce("installing " + name)
	if err := os.RemoveAll(dir); err != nil {
		return "", err
	}
	if err := os.Mkdir(dir, 0o755); err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, installTimeout, fmt.Errorf("not done after %v; check the network", installTimeout))
	defer cancel()
	if err := build(ctx, dir); err != nil {
		return "", err
	}
	return dir, writeFile(dir, stampName, "")
}

const stampName = ".complete"

func isComplete(dir string) bool {
	stamp, err := os.Lstat(filepath.Join(dir, stampName))
	return err == nil && stamp.Mode().IsRegular()
}

func (in *Installer) folderOf(name string, key []string) string {
	sum := sha256.Sum256([]byte(strings.Join(slices.Concat(key, []string{in.cache}), "\x00")))
	label := strings.Trim(unsafeInName().ReplaceAllString(name, "-"), "-.")
	return filepath.Join(in.cache, fmt.Sprintf("%.60s-%x", label, sum[:5]))
}

func (in *Installer) announce(step string) {
	in.announcing.Lock()
	defer in.announcing.Unlock()
	in.Announce(step)
}

// ask runs a question for a toolchain once, however many goroutines want the answer.
func (in *Installer) ask(ctx context.Context, argv ...string) (string, error) {
	question := sync.OnceValues(func() (string, error) { return in.run(ctx, "", argv...) })
	answer, _ := in.answers.LoadOrStore(launcher.Join(argv), question)
	return answer.(func() (string, error))()
}

// run runs one install step and returns its output.
func (in *Installer) run(ctx context.Context, dir string, argv ...string) (string, error) {
	if in.cacheErr != nil {
		return "", in.cacheErr
	}
	outcome, err := proc.Run(ctx, proc.Command{Argv: argv, Dir: dir, Env: in.toolEnv()})
	return strings.TrimSpace(outcome.Stdout), err
}

// toolEnv keeps the package managers out of the user's own caches, and from looking for updates.
func (in *Installer) toolEnv() []string {
	return []string{
		"npm_config_cache=" + filepath.Join(in.cache, "npm"),
		"npm_config_update_notifier=false",
		"npm_config_audit=false",
		"npm_config_fund=false",
		"PIP_CACHE_DIR=" + filepath.Join(in.cache, "pip"),
		"PIP_DISABLE_PIP_VERSION_CHECK=1",
		"UV_CACHE_DIR=" + in.uvCache(),
		"UV_PYTHON_DOWNLOADS=never",
		"DENO_DIR=" + filepath.Join(in.cache, "deno"),
		"DENO_NO_UPDATE_CHECK=1",
		"GOWORK=off",
	}
}

// uvCache is separate under --sandbox, because uv runs a package's code while it has write access to its cache.
func (in *Installer) uvCache() string {
	if in.Sandbox.ProtectsFiles() {
		return filepath.Join(in.cache, "uv-sandbox")
	}
	return filepath.Join(in.cache, "uv")
}

// missing is a toolchain that this machine lacks: a reason to skip a built-in row, not a failure.
type missing string

func (m missing) Error() string { return string(m) }

var versionNumber = lazy.Regexp(`\d+\.\d+(\.\d+)?`)

// A first release of Java has a version with no dot.
var javaVersion = lazy.Regexp(`\d+(\.\d+){0,2}`)

// version asks a program for its version, once.
func (in *Installer) version(ctx context.Context, program string) (string, error) {
	if _, err := exec.LookPath(program); err != nil {
		return "", missing(program + " is not on PATH")
	}
	argument := "--version"
	if program == "go" {
		argument = "version"
	}
	output, err := in.ask(ctx, program, argument)
	if program == "java" {
		return javaVersion().FindString(output), nil // one that is too old for the question, or macOS's stand-in, gives none
	}
	return versionNumber().FindString(output), err
}

// fingerprint changes whenever a file of the source does.
func fingerprint(source fs.FS) string {
	if source == nil {
		return ""
	}
	sum := sha256.New()
	_ = fs.WalkDir(source, ".", func(path string, _ fs.DirEntry, _ error) error {
		data, _ := fs.ReadFile(source, path)
		_, err := fmt.Fprintf(sum, "%s %d %s", path, len(data), data)
		return err
	})
	return fmt.Sprintf("%x", sum.Sum(nil))
}

func writeFile(dir, name, content string) error {
	return paths.WriteInside(dir, name, []byte(content), 0o644)
}
