// Package paths checks whether a file exists or is inside a folder, and writes and copies files safely.
package paths

import (
	"errors"
	"io"
	"os"
	"path/filepath"
)

// Exists joins the elements and reports whether the resulting path exists.
func Exists(elements ...string) bool {
	_, err := os.Stat(filepath.Join(elements...))
	return err == nil
}

// Relative returns path relative to folder, with forward slashes, and whether it is the folder or inside it. It ignores symlinks.
func Relative(folder, path string) (name string, isWithin bool) {
	name, err := filepath.Rel(folder, path)
	return filepath.ToSlash(name), err == nil && filepath.IsLocal(name)
}

// Within reports whether path is the folder or inside it.
func Within(folder, path string) bool {
	_, isWithin := Relative(folder, path)
	return isWithin
}

// WriteInside writes a file in a folder that untrusted code can also write to. It does not follow symlinks that leave the folder.
func WriteInside(folder, name string, content []byte, mode os.FileMode) error {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	return root.WriteFile(name, content, mode)
}

// CopyFile copies a file's content to a new file with the given mode, and creates any missing parent folders.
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
