package footprint

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/internal/packlist"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/paths"
	"github.com/mcpfine/mcpfine/internal/stat"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/server"
)

// addOwn counts a project's own files. They add to the size, but not to the number of packages.
func (in *installed) addOwn(project string, names []string) {
	if len(names) == 0 || len(names) > packlist.MaxFiles {
		return
	}
	in.own = &pkg{dir: project}
	in.addFiles(in.own, project, names)
}

func (in *installed) addFiles(p *pkg, dir string, names []string) {
	for _, name := range names {
		path := filepath.Join(dir, name)
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
			in.addFile(p, path, info)
		}
	}
}

// addEntry counts the entry script if the packing rules exclude it and the project has no "files" list. This happens when git
// ignores the build output, so for Node it counts the whole top-level folder that contains the script.
func (in *installed) addEntry(id *server.Identity) {
	name, err := filepath.Rel(id.Project, id.Entry)
	top, _, _ := strings.Cut(filepath.ToSlash(name), "/")
	if err != nil || id.Project == "" || in.owners[id.Entry] != nil || !filepath.IsLocal(name) || top == "." || top == "node_modules" ||
		paths.Exists(id.Project, top, "pyvenv.cfg") {
		return
	}
	names := []string{name}
	if in.runtime == "node" {
		if manifest, _ := readManifest(id.Project); manifest.Get("files") != nil || manifest.Get("name") == nil {
			return
		}
		names = append(names, packlist.Folder(id.Project, top)...)
	}
	_, settings, _ := declared(id.Project)
	if in.own == nil && top == name && settings.Project.Name != "" {
		names = append(names, packlist.Application(id.Project)...)
	}
	if in.own == nil {
		in.own = &pkg{dir: id.Project}
	}
	in.addFiles(in.own, id.Project, names)
}

// ownFiles returns the size of each of the server's own files, keyed by path.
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

// summarizeOwn adds the server's own files to the footprint, and lists the largest.
func (in *installed) summarizeOwn(footprint *record.Footprint) {
	const maxListed = 20
	if in.own == nil {
		return
	}
	if !slices.Contains(in.packages, in.own) {
		footprint.Files, footprint.Bytes = footprint.Files+in.own.Files, footprint.Bytes+in.own.Bytes
	}
	footprint.OwnBytes = new(in.own.Bytes)
	sizes := in.ownFiles()
	for _, path := range stat.LargestFirst(sizes)[:min(len(sizes), maxListed)] {
		name, _ := filepath.Rel(in.own.dir, path)
		footprint.OwnFiles = append(footprint.OwnFiles, record.File{Path: filepath.ToSlash(name), Bytes: sizes[path]})
	}
}

var inNodeModules = lazy.Regexp(`^.*/node_modules/((?:@[^/]+/)?[^/.][^/]*)/`)

// inBundle counts everything in a .mcpb bundle. Files in node_modules, or in the environment that uv created, belong to packages.
// It uses the archive's file list, because the server may have written more files since the bundle was unpacked.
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
