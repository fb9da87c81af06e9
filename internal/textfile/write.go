package textfile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Draft is a file that is written beside its place. What is there stays whole until Commit.
type Draft struct {
	*os.File
	// path is empty for a device or a pipe, which is written directly.
	path string
}

// NewDraft starts a file. Discard must follow, and does nothing after Commit.
func NewDraft(path string) (*Draft, error) {
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		if !info.Mode().IsRegular() {
			file, err := os.OpenFile(path, os.O_WRONLY, 0)
			return &Draft{File: file}, err
		}
		mode = info.Mode().Perm()
		behindLinks, _ := filepath.EvalSymlinks(path)
		path = cmp.Or(behindLinks, path)
	}
	aside := filepath.Join(filepath.Dir(path), ".mcpfine-"+rand.Text()[:8])
	file, err := os.OpenFile(aside, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, about(path, err)
	}
	return &Draft{File: file, path: path}, nil
}

// about names the file that the user knows, and not the draft.
func about(path string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot write %s: %w", path, cause.Err)
	}
	return err
}

// Commit puts the draft in its place.
func (d *Draft) Commit() error {
	if err := d.Close(); err != nil || d.path == "" {
		return about(d.path, err)
	}
	return os.Rename(d.Name(), d.path)
}

// CommitAs puts the draft of a regular file in another place, and leaves its own as it is.
func (d *Draft) CommitAs(path string) error {
	d.path = path
	return d.Commit()
}

// Discard drops a draft that was not committed.
func (d *Draft) Discard() {
	_ = d.Close()
	if d.path != "" {
		_ = os.Remove(d.Name())
	}
}

// Write replaces a file, or on any error leaves it as it was.
func Write(path string, content []byte) error {
	draft, err := NewDraft(path)
	if err != nil {
		return err
	}
	defer draft.Discard()
	if _, err := draft.Write(content); err != nil {
		return about(path, err)
	}
	return draft.Commit()
}

// CheckWritable finds out whether Write could start, and changes nothing.
func CheckWritable(path string) error {
	if info, err := os.Stat(path); err == nil && info.Mode()&fs.ModeNamedPipe != 0 {
		return nil // its reader would take the trial for the whole
	}
	draft, err := NewDraft(path)
	if err == nil {
		draft.Discard()
	}
	return err
}
