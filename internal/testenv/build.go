package testenv

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"

	"github.com/mcpfine/mcpfine/internal/paths"
)

var (
	binaries string
	building sync.Mutex
)

// Main runs a package's tests with a temporary folder for Binary. Installs go to a separate cache for tests,
// which persists between runs. Set MCPFINE_CACHE to use another.
func Main(m *testing.M) {
	flag.Parse()
	var err error
	binaries, err = os.MkdirTemp("", "mcpfine-test")
	if err != nil {
		panic(err)
	}
	if cache, err := os.UserCacheDir(); err == nil && os.Getenv("MCPFINE_CACHE") == "" {
		_ = os.Setenv("MCPFINE_CACHE", filepath.Join(cache, "mcpfine-tests"))
	}
	_ = os.Setenv("MCPFINE_LOGINS", filepath.Join(binaries, "logins"))
	status := m.Run()
	_ = os.RemoveAll(binaries)
	os.Exit(status)
}

// Binary builds a command of this module, once, and returns its path. The package's TestMain must call Main.
// MCPFINE_TEST_BINARIES can name a folder of prebuilt commands, which "make test" and the Wine tests use.
func Binary(t testing.TB, folder string) string {
	t.Helper()
	building.Lock()
	defer building.Unlock()
	dependOnSources()
	binary := filepath.Join(cmp.Or(os.Getenv("MCPFINE_TEST_BINARIES"), binaries), path.Base(folder))
	if runtime.GOOS == "windows" {
		binary += ".exe"
	}
	if !paths.Exists(binary) {
		build := exec.Command("go", "build", "-o", binary, "./"+folder)
		build.Dir = Root
		if output, err := build.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	}
	return binary
}

// Server returns the command that starts the test server with the given faults.
func Server(t testing.TB, faults ...string) []string {
	t.Helper()
	return append([]string{Binary(t, "internal/testserver")}, faults...)
}

// Root is the module's folder.
var Root = func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if paths.Exists(dir, "go.mod") {
			break
		}
	}
	return dir
}()

// Python returns the interpreter of a virtual environment with the given packages. The environment is reused between runs.
func Python(t testing.TB, requirements ...string) string {
	t.Helper()
	Installs(t)
	Need(t, "python3")
	cache, err := os.UserCacheDir()
	Check(t, err)
	venv := filepath.Join(cache, "mcpfine-tests", fmt.Sprintf("venv-%x", crc32.ChecksumIEEE([]byte(strings.Join(requirements, " ")))))
	python := filepath.Join(venv, "bin", "python")
	making := flock.New(venv + ".lock") // another package's tests may be creating the same environment
	Check(t, errors.Join(os.MkdirAll(filepath.Dir(venv), 0o755), making.Lock()))
	defer making.Close()
	if paths.Exists(venv, ".complete") {
		return python
	}
	for _, step := range [][]string{{"python3", "-m", "venv", venv}, append([]string{python, "-m", "pip", "install"}, requirements...)} {
		if output, err := exec.Command(step[0], step[1:]...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	}
	Write(t, venv, ".complete", "")
	return python
}

// dependOnSources lists every file of the module, so that Go's test cache reruns the tests when a source file changes.
// The cache tracks the files that a test accesses, but not those that "go build" reads in a subprocess.
var dependOnSources = sync.OnceFunc(func() {
	_ = filepath.WalkDir(Root, func(_ string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() && slices.Contains([]string{".git", "node_modules", "bin", "dist"}, entry.Name()) {
			return fs.SkipDir
		}
		return nil
	})
})
