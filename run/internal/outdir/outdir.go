// Package outdir writes results into a user's folder. It keeps a list of the files that it wrote there, with their hashes,
// and never overwrites or removes any other file.
package outdir

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/textfile"
)

// ListName is the name of the list of files, which is in sha256sum format.
const ListName, lockName = record.OutputList, ".mcpfine-lock"

// Dir is a folder that this process has locked. File names in it use forward slashes.
type Dir struct {
	Path string
	lock *flock.Flock
	// written has the valid hashes of each file that mcpfine wrote. A file has two while it is being replaced.
	written map[string][]string
}

// Open creates the folder if needed, and locks it. The caller must call Close.
func Open(path string) (*Dir, error) {
	d := &Dir{Path: path, lock: flock.New(filepath.Join(path, lockName), flock.SetPermissions(0o644)), written: map[string][]string{}}
	err := os.MkdirAll(path, 0o755)
	if err == nil {
		err = textfile.CheckWritable(d.File(ListName))
	}
	if err != nil {
		return nil, fmt.Errorf("--out needs a writable folder: %w", err)
	}
	// Some network drives do not support locks. They are used without one.
	if isFree, err := d.lock.TryLock(); !isFree && err == nil {
		return nil, fmt.Errorf("another run is writing to %s; wait for it to finish, or choose another --out folder", path)
	}
	list, _ := textfile.Read(d.File(ListName))
	for line := range strings.Lines(string(list)) {
		hash, name, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "  ")
		if filepath.IsLocal(name) {
			d.written[name] = append(d.written[name], hash)
		}
	}
	return d, nil
}

// Close releases the lock.
func (d *Dir) Close() { _ = d.lock.Close() }

// File returns the path of a file in the folder.
func (d *Dir) File(name string) string { return filepath.Join(d.Path, filepath.FromSlash(name)) }

// hashOf returns a file's SHA-256, or "" if it is not a regular file.
func (d *Dir) hashOf(name string) string {
	if info, err := os.Lstat(d.File(name)); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(d.File(name))
	if err != nil {
		return ""
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return ""
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// Exists reports whether the folder has an entry with the name.
func (d *Dir) Exists(name string) bool {
	_, err := os.Lstat(d.File(name))
	return !errors.Is(err, fs.ErrNotExist)
}

// Owns reports whether mcpfine wrote the file, and it has not changed since.
func (d *Dir) Owns(name string) bool {
	hash := d.hashOf(name)
	return hash != "" && slices.Contains(d.written[name], hash)
}

// Adopt treats an existing file as if mcpfine had written it.
func (d *Dir) Adopt(name string) {
	if hash := d.hashOf(name); hash != "" {
		d.written[name] = []string{hash}
	}
}

// Check returns an error if any of the names belongs to a file that mcpfine does not own.
func (d *Dir) Check(names ...string) error {
	const mostNamed = 5
	var taken []string
	for _, name := range names {
		if d.Exists(name) && !d.Owns(name) {
			taken = append(taken, name)
		}
	}
	if len(taken) == 0 {
		return nil
	}
	if len(taken) > mostNamed {
		taken = append(taken[:mostNamed], fmt.Sprintf("and %d more", len(taken)-mostNamed))
	}
	return fmt.Errorf("--out would overwrite files in %s that mcpfine did not write, or that have been edited: %s; "+
		"move them, or choose another folder", d.Path, strings.Join(taken, ", "))
}

// Write writes the files, except those that would overwrite the user's. It adds them to the list first, so that a run that is
// killed midway leaves no files that look like the user's.
func (d *Dir) Write(files map[string][]byte) error {
	names := slices.Sorted(maps.Keys(files))
	failures := []error{d.Check(names...)}
	names = slices.DeleteFunc(names, func(name string) bool { return d.Check(name) != nil })
	hashes := map[string]string{}
	for _, name := range names {
		hashes[name] = fmt.Sprintf("%x", sha256.Sum256(files[name]))
		d.written[name] = append(d.written[name], hashes[name])
	}
	if err := d.saveList(); err != nil {
		return err
	}
	for _, name := range names {
		err := os.MkdirAll(filepath.Dir(d.File(name)), 0o755)
		if err == nil {
			err = textfile.Write(d.File(name), files[name])
		}
		if err == nil {
			d.written[name] = []string{hashes[name]}
		}
		failures = append(failures, err)
	}
	return errors.Join(append(failures, d.saveList())...)
}

// Prune removes the files that mcpfine wrote, unless keep returns true. A file that has been edited now belongs to the user, and stays.
func (d *Dir) Prune(keep func(name string) bool) (err error) {
	for name := range d.written {
		if keep(name) {
			continue
		}
		if d.Owns(name) {
			err = errors.Join(err, os.Remove(d.File(name)))
		}
		delete(d.written, name)
	}
	return errors.Join(err, d.saveList())
}

func (d *Dir) saveList() error {
	var list strings.Builder
	for _, name := range slices.Sorted(maps.Keys(d.written)) {
		for _, hash := range slices.Compact(d.written[name]) {
			list.WriteString(hash + "  " + name + "\n")
		}
	}
	return textfile.Write(d.File(ListName), []byte(list.String()))
}
