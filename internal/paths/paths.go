// Package paths tells whether a file exists and whether it is in a folder, and writes a file without leaving a folder.
package paths

import (
	"errors"
	"io"
	"os"
	"path/filepath"
)

// Exists reports whether the path of these elements names a file or a folder.
func Exists(elements ...string) bool {
	_, err := os.Stat(filepath.Join(elements...))
	return err == nil
}

// Relative gives a path's name from a folder, with slashes, and whether it is that folder or lies in it. It follows no link.
func Relative(folder, path string) (name string, isWithin bool) {
	name, err := filepath.Rel(folder, path)
	return filepath.ToSlash(name), err == nil && filepath.IsLocal(name)
}

// Within reports whether a path is a folder or lies in it.
func Within(folder, path string) bool {
	_, isWithin := Relative(folder, path)
	return isWithin
}

// WriteInside writes a file in a folder that untrusted code can write to as well. It follows no link that leads out of the folder.
func WriteInside(folder, name string, content []byte, mode os.FileMode) error {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	return root.WriteFile(name, content, mode)
}

// CopyFile copies a file's content to a new file with that mode, and makes the folders above it.
func CopyFile(from, to string, mode os.FileMode) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	copied, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode.Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	return errors.Join(err, copied.Close())
}
