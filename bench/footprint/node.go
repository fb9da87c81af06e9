package footprint

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/textfile"
)

func readManifest(dir string) (*jsontree.Node, error) {
	path := filepath.Join(dir, "package.json")
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	manifest, err := jsontree.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, textfile.LocateJSON(text, err))
	}
	return manifest, nil
}

// nodePackages follows a project's dependencies as Node resolves them. That leaves out
// devDependencies, and works for the layouts of npm, Yarn and pnpm alike.
func nodePackages(project string) (*installed, error) {
	if project == "" {
		return nil, errors.New("no package.json is at or above the script; give the project's folder")
	}
	project, _ = filepath.Abs(project)
	project, err := filepath.EvalSymlinks(project)
	if err != nil {
		return nil, err
	}
	in := newInstalled("node")
	seen := map[string]bool{project: true}
	for queue := []string{project}; len(queue) > 0; queue = queue[1:] {
		dir := queue[0]
		manifest, err := readManifest(dir)
		if err != nil {
			return nil, err
		}
		if dir != project {
			if err := in.addNodePackage(dir, manifest); err != nil {
				return nil, err
			}
		}
		needed := dependencies(manifest)
		for _, name := range slices.Sorted(maps.Keys(needed)) {
			found := resolve(dir, name)
			if found == "" && needed[name] && dir == project {
				return nil, fmt.Errorf("%s is not installed in %s; run npm install first", name, project)
			}
			if found != "" && !seen[found] {
				seen[found] = true
				queue = append(queue, found)
			}
		}
	}
	return in, nil
}

// dependencies says of each whether it must be there. An optional peer is there only if something else brought it.
func dependencies(manifest *jsontree.Node) map[string]bool {
	needed := map[string]bool{}
	for _, kind := range []string{"peerDependencies", "dependencies", "optionalDependencies"} {
		for _, dependency := range manifest.Get(kind).Items() {
			if kind != "peerDependencies" || !manifest.Get("peerDependenciesMeta", dependency.Key, "optional").Is('t') {
				needed[dependency.Key] = kind == "dependencies"
			}
		}
	}
	return needed
}

func resolve(from, name string) string {
	for dir := from; ; dir = filepath.Dir(dir) {
		if exists(dir, "node_modules", name, "package.json") {
			found, _ := filepath.EvalSymlinks(filepath.Join(dir, "node_modules", name))
			return found
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

func (in *installed) addNodePackage(dir string, manifest *jsontree.Node) error {
	p := &pkg{
		Package:  record.Package{Name: cmp.Or(manifest.Get("name").Str(), filepath.Base(dir)), Version: manifest.Get("version").Str()},
		requires: leastVersion(manifest.Get("engines", "node").Str()),
	}
	in.packages = append(in.packages, p)
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if path == filepath.Join(dir, "node_modules") && err == nil && entry.IsDir() {
			return fs.SkipDir
		}
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			in.addFile(p, path, info)
		}
		return err
	})
}
