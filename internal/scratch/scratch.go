// Package scratch makes every temporary folder, and removes those that a killed run has left.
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
	// A folder's lock is held for as long as its run lives. Its mark is written once the lock is held.
	lockName, markName = ".in-use", ".mcpfine-scratch"
)

// Folder is a temporary folder that mcpfine has made.
type Folder struct {
	dir  string
	lock *flock.Flock
}

var sweepOnce sync.Once

// New makes a folder, whose name says its purpose. Remove must follow.
func New(purpose string) (*Folder, error) {
	parent, err := filepath.Abs(os.TempDir()) // what starts in another folder must find it too
	if err != nil {
		return nil, err
	}
	sweepOnce.Do(func() { sweep(parent) })
	dir, err := os.MkdirTemp(parent, prefix+purpose)
	if err != nil {
		return nil, fmt.Errorf("%w; set TMPDIR to a folder that can be written", err)
	}
	// On macOS the temporary folder is behind a link. A server would report the real path, which must match this one.
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	f := &Folder{dir: dir, lock: flock.New(filepath.Join(dir, lockName))}
	if f.lock.Lock() == nil { // without a lock it is never marked, and so never swept
		_ = os.WriteFile(f.Path(markName), nil, 0o600)
	}
	return f, nil
}

// Path is that of the folder, or of something in it. It is always absolute.
func (f *Folder) Path(elements ...string) string {
	return filepath.Join(f.dir, filepath.Join(elements...))
}

// Remove deletes the folder with all that is in it.
func (f *Folder) Remove() {
	_ = f.lock.Close()
	_ = removeAll(f.dir)
}

// Clear deletes something in the folder.
func (f *Folder) Clear(name string) error {
	if !filepath.IsLocal(name) {
		return errors.New(name + " is not in the temporary folder")
	}
	return removeAll(f.Path(name))
}

// removeAll also takes the folders that a build has made read-only, as Go does with its modules.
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

// sweep removes the folders that have the mark, and whose lock nobody holds.
func sweep(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), prefix) {
			continue
		}
		left := &Folder{dir: filepath.Join(parent, entry.Name())}
		if _, err := os.Lstat(left.Path(markName)); err != nil {
			continue
		}
		left.lock = flock.New(left.Path(lockName), flock.SetFlag(os.O_RDONLY))
		if isFree, _ := left.lock.TryLock(); isFree {
			left.Remove()
		}
	}
}
