// Package outdir is the one door through which results are written into a user's folder. It keeps a list there of what it
// has written, with hashes, and replaces or removes nothing else.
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

// ListName is the list, in the form of sha256sum.
const ListName, lockName = record.OutputList, ".mcpfine-lock"

// Dir is a folder that this process alone writes to. Names in it have forward slashes.
type Dir struct {
	Path string
	lock *flock.Flock
	// written has the hashes that each file of ours may have. There are two while it is being replaced.
	written map[string][]string
}

// Open makes the folder if need be, and takes its lock. Close must follow.
func Open(path string) (*Dir, error) {
	d := &Dir{Path: path, lock: flock.New(filepath.Join(path, lockName), flock.SetPermissions(0o644)), written: map[string][]string{}}
	err := os.MkdirAll(path, 0o755)
	if err == nil {
		err = textfile.CheckWritable(d.File(ListName))
	}
	if err != nil {
		return nil, fmt.Errorf("--out needs a folder that can be written: %w", err)
	}
	// Some network drives have no locks at all, which is no reason to refuse them.
	if isFree, err := d.lock.TryLock(); !isFree && err == nil {
		return nil, fmt.Errorf("another run is writing to %s; wait for it, or give --out another folder", path)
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

// Close gives the lock up.
func (d *Dir) Close() { _ = d.lock.Close() }

// File is the path of a name.
func (d *Dir) File(name string) string { return filepath.Join(d.Path, filepath.FromSlash(name)) }

// hashOf is empty for anything but a regular file.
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

// Exists reports whether anything has the name.
func (d *Dir) Exists(name string) bool {
	_, err := os.Lstat(d.File(name))
	return !errors.Is(err, fs.ErrNotExist)
}

// Owns reports whether a file is as it was written here.
func (d *Dir) Owns(name string) bool {
	hash := d.hashOf(name)
	return hash != "" && slices.Contains(d.written[name], hash)
}

// Adopt takes a file as it is for one that was written here.
func (d *Dir) Adopt(name string) {
	if hash := d.hashOf(name); hash != "" {
		d.written[name] = []string{hash}
	}
}

// Check refuses names that somebody else's files have.
func (d *Dir) Check(names ...string) error {
	const mostNamed = 5
	taken := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !d.Exists(name) || d.Owns(name) })
	if len(taken) == 0 {
		return nil
	}
	if len(taken) > mostNamed {
		taken = append(taken[:mostNamed], fmt.Sprintf("and %d more", len(taken)-mostNamed))
	}
	return fmt.Errorf("--out would replace files in %s that mcpfine did not write, or that were edited since: %s; "+
		"move them away, or give --out another folder", d.Path, strings.Join(taken, ", "))
}

// Write puts files in place, but for those whose names are taken. They are listed first, so that a run which is
// killed midway leaves none that looks like somebody else's.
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

// Prune removes the files that were written here and are not to be kept. One that has been edited stays, as the user's.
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
