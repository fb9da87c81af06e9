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

// CacheDir returns the folder in which servers are installed: MCPFINE_CACHE, or "mcpfine" in the user's cache folder.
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

// once returns a directory in the cache, and builds it first if needed. The key must include everything that the contents
// depend on. The stamp file is written last, so an interrupted build is redone. The directory is built in place, because a
// virtual environment cannot be moved.
func (in *Installer) once(ctx context.Context, name string, key []string, build buildStep) (string, error) {
	if in.cacheErr != nil {
		return "", in.cacheErr
	}
	dir := in.folderOf(name, key)
	if isComplete(dir) {
		return dir, nil
	}
	if err := os.MkdirAll(in.cache, 0o755); err != nil {
		return "", fmt.Errorf("%w; set MCPFINE_CACHE to a writable folder", err)
	}
	lock := flock.New(dir + ".lock")
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return "", err
	}
	defer lock.Close()
	if isComplete(dir) { // the previous owner of the lock built it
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
	timedOut := fmt.Errorf("the install timed out after %v; check the network connection", installTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, installTimeout, timedOut)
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

// query runs a toolchain command and caches its output, so that the command runs once even with concurrent callers.
func (in *Installer) query(ctx context.Context, argv ...string) (string, error) {
	runOnce := sync.OnceValues(func() (string, error) { return in.run(ctx, "", argv...) })
	cached, _ := in.queries.LoadOrStore(launcher.Join(argv), runOnce)
	return cached.(func() (string, error))()
}

// run runs one install step and returns its output.
func (in *Installer) run(ctx context.Context, dir string, argv ...string) (string, error) {
	if in.cacheErr != nil {
		return "", in.cacheErr
	}
	outcome, err := proc.Run(ctx, proc.Command{Argv: argv, Dir: dir, Env: in.toolEnv()})
	return strings.TrimSpace(outcome.Stdout), err
}

// toolEnv returns the variables that make package managers use mcpfine's cache instead of the user's, and skip update checks.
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

// uvCache returns uv's cache folder. --sandbox uses a separate one, because a package's code can write to the cache under uv.
func (in *Installer) uvCache() string {
	if in.Sandbox.ProtectsFiles() {
		return filepath.Join(in.cache, "uv-sandbox")
	}
	return filepath.Join(in.cache, "uv")
}

// missingToolError reports a toolchain that is not installed. A built-in server that needs it is skipped instead of failing.
type missingToolError string

func (m missingToolError) Error() string { return string(m) }

var versionNumber = lazy.Regexp(`\d+\.\d+(\.\d+)?`)

// The first release of each Java version has no dot, such as "21".
var javaVersion = lazy.Regexp(`\d+(\.\d+){0,2}`)

// version returns a program's version number. The result is cached.
func (in *Installer) version(ctx context.Context, program string) (string, error) {
	if _, err := exec.LookPath(program); err != nil {
		return "", missingToolError(program + " is not on PATH")
	}
	argument := "--version"
	if program == "go" {
		argument = "version"
	}
	output, err := in.query(ctx, program, argument)
	if program == "java" {
		return javaVersion().FindString(output), nil // empty for macOS's stub, and for a Java too old to have --version
	}
	return versionNumber().FindString(output), err
}

// fingerprint returns a hash of the paths and contents of all source files.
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
