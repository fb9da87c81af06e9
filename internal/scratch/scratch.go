// Package scratch creates all of mcpfine's temporary folders, and removes any that a killed run left behind.
package scratch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gofrs/flock"
)

const (
	prefix = "mcpfine-"
	// A run holds the lock file for as long as it uses the folder. The marker file is written only after the lock is acquired.
	lockName, markerName = ".in-use", ".mcpfine-scratch"
)

// Folder is a temporary folder that mcpfine has made.
type Folder struct {
	dir  string
	lock *flock.Flock
}

var sweepOnce sync.Once

// New creates a temporary folder with the purpose in its name. The caller must call Remove.
func New(purpose string) (*Folder, error) {
	parent, err := filepath.Abs(os.TempDir()) // absolute, because child processes may have another working directory
	if err != nil {
		return nil, err
	}
	sweepOnce.Do(func() { sweep(parent) })
	dir, err := os.MkdirTemp(parent, prefix+purpose)
	if err != nil {
		return nil, fmt.Errorf("%w; set TMPDIR to a writable folder", err)
	}
	// On macOS the temporary folder is behind a symlink. A server reports the real path, which must match this one.
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	f := &Folder{dir: dir, lock: flock.New(filepath.Join(dir, lockName))}
	if f.lock.Lock() == nil { // without a lock, leave out the marker so that no other run removes the folder
		_ = os.WriteFile(f.Path(markerName), nil, 0o600)
	}
	return f, nil
}

// Path returns the absolute path of the folder, or of a file in it.
func (f *Folder) Path(elements ...string) string {
	return filepath.Join(f.dir, filepath.Join(elements...))
}

// Remove deletes the folder and its contents.
func (f *Folder) Remove() {
	_ = f.lock.Close()
	_ = removeAll(f.dir)
}

// Clear deletes a file or subfolder in the folder.
func (f *Folder) Clear(name string) error {
	if !filepath.IsLocal(name) {
		return errors.New(name + " is not in the temporary folder")
	}
	return removeAll(f.Path(name))
}

// removeAll is like os.RemoveAll, but also deletes folders that a build made read-only, as Go does with its modules.
func removeAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}

// sweep removes the folders that have the marker file and are not locked by any run.
func sweep(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), prefix) {
			continue
		}
		left := &Folder{dir: filepath.Join(parent, entry.Name())}
		if _, err := os.Lstat(left.Path(markerName)); err != nil {
			continue
		}
		left.lock = flock.New(left.Path(lockName), flock.SetFlag(os.O_RDONLY))
		if isFree, _ := left.lock.TryLock(); isFree {
			left.Remove()
		}
	}
}
