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

// Draft is a temporary file next to its destination. Any existing file at the destination stays intact until Commit.
type Draft struct {
	*os.File
	// path is empty for a device or a pipe, which is written directly.
	path string
}

// NewDraft creates a draft for a path. The caller must call Discard, which does nothing after Commit.
func NewDraft(path string) (*Draft, error) {
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		if !info.Mode().IsRegular() {
			file, err := os.OpenFile(path, os.O_WRONLY, 0)
			return &Draft{File: file}, err
		}
		mode = info.Mode().Perm()
		resolved, _ := filepath.EvalSymlinks(path)
		path = cmp.Or(resolved, path)
	}
	temporary := filepath.Join(filepath.Dir(path), ".mcpfine-"+rand.Text()[:8])
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, writeError(path, err)
	}
	return &Draft{File: file, path: path}, nil
}

// writeError rewrites an error to name the destination instead of the temporary file.
func writeError(path string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot write %s: %w", path, cause.Err)
	}
	return err
}

// Commit moves the draft to its destination.
func (d *Draft) Commit() error {
	if err := d.Close(); err != nil || d.path == "" {
		return writeError(d.path, err)
	}
	return os.Rename(d.Name(), d.path)
}

// CommitAs moves the draft of a regular file to another path, and leaves the original destination unchanged.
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
		return writeError(path, err)
	}
	return draft.Commit()
}

// CheckWritable returns an error if Write could not create the file. It changes nothing.
func CheckWritable(path string) error {
	if info, err := os.Stat(path); err == nil && info.Mode()&fs.ModeNamedPipe != 0 {
		return nil // opening and closing a named pipe would send EOF to its reader
	}
	draft, err := NewDraft(path)
	if err == nil {
		draft.Discard()
	}
	return err
}
