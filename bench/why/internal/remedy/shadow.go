package remedy

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
)

// shadow stands in for a project's folder. It is made of symbolic links, but for the files that are put into it,
// so that a copy costs little and its relative reads and imports find what they would.
type shadow struct {
	original, copy string
}

// newShadow reaches as far up as Node would look for the server's packages.
func (l *lab) newShadow() (*shadow, error) {
	top := l.Root()
	for dir := top; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if exists(filepath.Join(dir, "node_modules")) || exists(filepath.Join(dir, "package.json")) {
			top = dir
		}
	}
	for _, file := range l.ownFiles() {
		for !isBelow(top, file) && top != filepath.Dir(top) {
			top = filepath.Dir(top)
		}
	}
	dir, err := os.MkdirTemp(l.Path(), "copy")
	if err != nil {
		return nil, notTried("there is no temporary folder for a copy: " + err.Error())
	}
	s := &shadow{original: top, copy: filepath.Join(dir, "root")}
	return s, s.open(top)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isBelow(folder, path string) bool {
	rest, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(rest)
}

func (l *lab) ownFiles() []string {
	return slices.DeleteFunc(l.Files(), func(file string) bool { return l.Owner(file).Kind != record.PartOwn })
}

func (s *shadow) path(original string) string {
	rest, _ := filepath.Rel(s.original, original)
	return filepath.Join(s.copy, rest)
}

// open makes a folder, and those above it, real in the shadow. Only then can a write there not reach the original.
func (s *shadow) open(folder string) error {
	if !isBelow(s.original, folder) {
		return fmt.Errorf("%s is outside %s", folder, s.original)
	}
	if folder != s.original {
		if err := s.open(filepath.Dir(folder)); err != nil {
			return err
		}
	}
	if info, err := os.Lstat(s.path(folder)); err == nil && info.IsDir() {
		return nil
	}
	_ = os.Remove(s.path(folder))
	entries, err := os.ReadDir(folder)
	if err := errors.Join(err, os.Mkdir(s.path(folder), 0o700)); err != nil {
		return err
	}
	for _, entry := range entries {
		original := filepath.Join(folder, entry.Name())
		if err := os.Symlink(original, s.path(original)); err != nil {
			return notTried("a copy needs symbolic links: " + err.Error())
		}
	}
	return nil
}

// put writes a file of the shadow in place of its link.
func (s *shadow) put(original string, content []byte) error {
	if err := s.open(filepath.Dir(original)); err != nil {
		return err
	}
	if err := os.RemoveAll(s.path(original)); err != nil {
		return err
	}
	return os.WriteFile(s.path(original), content, 0o600)
}

// putAll puts the files of one folder into the shadow of another.
func (s *shadow) putAll(from, original string) error {
	entries, err := os.ReadDir(from)
	for _, entry := range entries {
		content, readErr := os.ReadFile(filepath.Join(from, entry.Name()))
		err = cmp.Or(err, readErr, s.put(filepath.Join(original, entry.Name()), content))
	}
	return err
}
