package footprint

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/paths"
	"github.com/mcpfine/mcpfine/internal/stat"
)

// addOwn counts a project's own files, which are no package among those that it installs.
func (in *installed) addOwn(project string, names []string) {
	if len(names) == 0 || len(names) > mostOwnFiles {
		return
	}
	in.own = &pkg{dir: project}
	for _, name := range names {
		path := filepath.Join(project, name)
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
			in.addFile(in.own, path, info)
		}
	}
}

// ownFiles are by their paths.
func (in *installed) ownFiles() map[string]int64 {
	sizes := map[string]int64{}
	for path, owner := range in.owners {
		if owner != in.own {
			continue
		}
		if info, err := os.Lstat(path); err == nil {
			sizes[path] = info.Size()
		}
	}
	return sizes
}

func (in *installed) summarizeOwn(footprint *record.Footprint) {
	const mostListed = 20
	if in.own == nil {
		return
	}
	if !slices.Contains(in.packages, in.own) {
		footprint.Files, footprint.Bytes = footprint.Files+in.own.Files, footprint.Bytes+in.own.Bytes
	}
	footprint.OwnBytes = new(in.own.Bytes)
	sizes := in.ownFiles()
	for _, path := range stat.LargestFirst(sizes)[:min(len(sizes), mostListed)] {
		name, _ := filepath.Rel(in.own.dir, path)
		footprint.OwnFiles = append(footprint.OwnFiles, record.File{Path: filepath.ToSlash(name), Bytes: sizes[path]})
	}
}

var inNodeModules = lazy.Regexp(`^.*/node_modules/((?:@[^/]+/)?[^/.][^/]*)/`)

// inBundle counts all that a bundle holds. What lies in node_modules, or in the environment that uv has made, is a package's.
func inBundle(dir string) (*installed, error) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return nil, err
	}
	in := newInstalled("node")
	venv := filepath.Join(dir, ".venv")
	if paths.Exists(venv, "pyvenv.cfg") {
		return pythonPackages(venv, dir)
	}
	in.own = &pkg{dir: dir}
	packages := map[string]*pkg{"": in.own}
	return in, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || strings.Contains(path, "__pycache__") {
			return err
		}
		folder := inNodeModules().FindString(filepath.ToSlash(path[len(dir):]))
		if packages[folder] == nil {
			manifest, _ := readManifest(filepath.Join(dir, folder))
			packages[folder] = nodePackage(filepath.Join(dir, folder), manifest)
			in.packages = append(in.packages, packages[folder])
		}
		info, err := entry.Info()
		if err == nil {
			in.addFile(packages[folder], path, info)
		}
		return err
	})
}
