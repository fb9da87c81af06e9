package footprint

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/mcpfine/mcpfine/bench/footprint/internal/packlist"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/paths"
	"github.com/mcpfine/mcpfine/internal/stat"
	"github.com/mcpfine/mcpfine/launcher"
)

// addOwn counts a project's own files, which are no package among those that it installs.
func (in *installed) addOwn(project string, names []string) {
	if len(names) == 0 || len(names) > packlist.MostFiles {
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
// It goes by the archive's own list of files, because the server may have written more since it was unpacked.
func inBundle(install *launcher.Install) (*installed, error) {
	dir, err := filepath.EvalSymlinks(filepath.Join(install.Dir, launcher.BundleFolder))
	if err != nil {
		return nil, err
	}
	if venv := filepath.Join(dir, ".venv"); paths.Exists(venv, "pyvenv.cfg") {
		return pythonPackages(venv, dir)
	}
	in := newInstalled("node")
	in.own = &pkg{dir: dir}
	packages := map[string]*pkg{"": in.own}
	for name, size := range install.Files {
		folder := inNodeModules().FindString("/" + name)
		if packages[folder] == nil {
			manifest, _ := readManifest(filepath.Join(dir, folder))
			packages[folder] = nodePackage(filepath.Join(dir, folder), manifest)
			in.packages = append(in.packages, packages[folder])
		}
		in.owners[filepath.Join(dir, name)] = packages[folder]
		packages[folder].Files++
		packages[folder].Bytes += size
	}
	return in, nil
}
