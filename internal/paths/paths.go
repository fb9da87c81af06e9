// Package paths answers two questions about files: whether one is there, and whether it is in a folder.
package paths

import (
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
