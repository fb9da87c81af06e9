package footprint

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/internal/packlist"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/textfile"
)

func readManifest(dir string) (*jsontree.Node, error) {
	path := filepath.Join(dir, "package.json")
	var text []byte
	err := readPackage(dir, func(files fs.FS) error {
		file, err := files.Open("package.json")
		if err != nil {
			return fmt.Errorf("%s: %w", dir, err)
		}
		text, err = textfile.ReadAndClose(file, path)
		return err
	})
	if err != nil {
		return nil, err
	}
	manifest, err := jsontree.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, textfile.LocateJSON(text, err))
	}
	return manifest, nil
}

// nodePackages follows a project's dependencies the way Node resolves them. This excludes devDependencies, and works for npm,
// pnpm, and Yarn with or without Plug'n'Play. If isInstalled is true, the project itself counts as a package.
func nodePackages(project string, isInstalled bool) (*installed, error) {
	if project == "" {
		return nil, errors.New("there is no package.json in the script's folder or any parent folder; pass the project folder")
	}
	project, _ = filepath.Abs(project)
	project, err := filepath.EvalSymlinks(project)
	if err != nil {
		return nil, err
	}
	manifest, err := readManifest(project)
	if err != nil {
		return nil, err
	}
	in, seen := newInstalled("node"), map[string]bool{project: true}
	in.resolve, err = resolverFor(project)
	if err != nil {
		return nil, err
	}
	in.declarations = in.nodeDeclarations(project, manifest, seen)
	if isInstalled {
		err = in.addNodePackage(project, manifest)
		in.own = in.packages[0]
	} else {
		in.addOwn(project, packlist.NPM(project, manifest))
	}
	needed := dependencies(manifest)
	for _, name := range in.direct {
		if needed[name] && !isInstalled && in.resolve(project, name) == "" {
			return nil, fmt.Errorf("%s is not installed in %s; run npm install first", name, project)
		}
		err = cmp.Or(err, in.count(name))
	}
	return in, err
}

// followDependencies counts a package and its transitive dependencies.
func (in *installed) followDependencies(dir string, seen map[string]bool) error {
	if dir == "" || seen[dir] {
		return nil
	}
	seen[dir] = true
	manifest, err := readManifest(dir)
	if err == nil {
		err = in.addNodePackage(dir, manifest)
	}
	for _, name := range slices.Sorted(maps.Keys(dependencies(manifest))) {
		err = cmp.Or(err, in.followDependencies(in.resolve(dir, name), seen))
	}
	return err
}

func (in *installed) nodeDeclarations(project string, manifest *jsontree.Node, seen map[string]bool) *declarations {
	direct := slices.Sorted(maps.Keys(dependencies(manifest)))
	manifestOf := func(name string) *jsontree.Node {
		found, _ := readManifest(cmp.Or(in.resolve(project, name), filepath.Join(project, "node_modules", name)))
		return found
	}
	return &declarations{
		direct: direct,
		count:  func(name string) error { return in.followDependencies(in.resolve(project, name), seen) },
		installedAs: func(name string) (string, func(string) bool) {
			dir := in.resolve(project, name)
			if dir == "" || dir == project || manifest.Get("peerDependencies", name) != nil && !slices.Contains(direct, name) {
				return "", nil
			}
			return name, func(path string) bool { return strings.HasPrefix(path, dir+string(filepath.Separator)) }
		},
		mayGoUnimported: func(name string) bool {
			needsItAsPeer := func(other string) bool { return manifestOf(other).Get("peerDependencies", name) != nil }
			dependency := manifestOf(name)
			isCLI := dependency.Get("bin") != nil && cmp.Or(dependency.Get("main"), dependency.Get("exports")) == nil
			isOptional := manifest.Get("dependencies", name) == nil
			return strings.HasPrefix(name, "@types/") || isCLI || isOptional || slices.ContainsFunc(direct, needsItAsPeer)
		},
	}
}

func nodePackage(dir string, manifest *jsontree.Node) *pkg {
	return &pkg{
		Package:  record.Package{Name: cmp.Or(manifest.Get("name").Str(), filepath.Base(dir)), Version: manifest.Get("version").Str()},
		dir:      dir,
		requires: minVersion(manifest.Get("engines", "node").Str()),
	}
}

// dependencies maps each dependency to whether it must be installed. It omits optional peer dependencies, which are installed
// only if another package needs them.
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

func (in *installed) addNodePackage(dir string, manifest *jsontree.Node) error {
	p := nodePackage(dir, manifest)
	in.packages = append(in.packages, p)
	return readPackage(dir, func(files fs.FS) error {
		return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
			if name == "node_modules" && err == nil && entry.IsDir() {
				return fs.SkipDir
			}
			if err != nil || !entry.Type().IsRegular() {
				return err
			}
			info, err := entry.Info()
			if err == nil {
				in.addFile(p, filepath.Join(dir, name), info)
			}
			return err
		})
	})
}
