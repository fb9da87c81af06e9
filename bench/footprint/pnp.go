package footprint

import (
	"archive/zip"
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/paths"
	"github.com/mcpfine/mcpfine/launcher/server/node"
)

// Yarn's Plug'n'Play has no node_modules. A table maps each package to its dependencies, most of which stay in ZIP files.
// The format is specified at https://yarnpkg.com/advanced/pnp-spec.

// resolver returns the folder of the named package, as imported from another package's folder. It returns "" if none is found.
type resolver func(from, name string) string

// resolverFor returns a resolver for the nearest Plug'n'Play table. If no table lists the project, it resolves in node_modules.
func resolverFor(project string) (resolver, error) {
	root := project
	for ; !paths.Exists(root, ".pnp.cjs"); root = filepath.Dir(root) {
		if root == filepath.Dir(root) {
			return node.Resolve, nil
		}
	}
	state, err := readPnPState(root)
	if err != nil {
		return nil, fmt.Errorf("cannot read the dependency table in %s (%w); run yarn install with Yarn 4",
			filepath.Join(root, ".pnp.cjs"), err)
	}
	table := dependencyTable(root, state)
	if table[project] == nil {
		return node.Resolve, nil
	}
	return func(from, name string) string { return table[from][name] }, nil
}

// readPnPState reads the table without running .pnp.cjs. The table is a string literal in that file, or is in .pnp.data.json.
func readPnPState(root string) (*jsontree.Node, error) {
	script, err := os.ReadFile(filepath.Join(root, ".pnp.cjs"))
	if err != nil {
		return nil, err
	}
	if literal := pnpLiteral().FindSubmatch(script); literal != nil {
		unescape := strings.NewReplacer("\\\r\n", "", "\\\n", "", `\\`, `\`, `\'`, `'`)
		return jsontree.Parse([]byte(unescape.Replace(string(literal[1]))))
	}
	data, err := os.ReadFile(filepath.Join(root, ".pnp.data.json"))
	if err != nil {
		return nil, err
	}
	return jsontree.Parse(data)
}

var pnpLiteral = lazy.Regexp(`(?s)(?:RAW_RUNTIME_STATE =|hydrateRuntimeState\(JSON\.parse\()\s*'(\{.*?\})'[;)]`)

// dependencyTable maps each package's folder to the folders of its dependencies, by name.
func dependencyTable(root string, state *jsontree.Node) map[string]map[string]string {
	type locator struct{ name, reference string }
	packages := map[locator]*jsontree.Node{}
	for _, named := range state.Get("packageRegistryData").Items() {
		name, versions := pair(named)
		for _, version := range versions.Items() {
			reference, details := pair(version)
			packages[locator{name.Str(), reference.Str()}] = details
		}
	}
	folderOf := func(details *jsontree.Node) string {
		return realPath(filepath.Join(root, details.Get("packageLocation").Str()))
	}
	table := map[string]map[string]string{}
	for _, details := range packages {
		folder := folderOf(details)
		if table[folder] == nil { // a package with peer dependencies has several entries
			table[folder] = map[string]string{}
		}
		for _, dependency := range details.Get("packageDependencies").Items() {
			name, target := pair(dependency)
			alias, reference := pair(target)
			found := packages[locator{cmp.Or(alias, name).Str(), cmp.Or(reference, target).Str()}]
			if found == nil {
				continue
			}
			// Yarn also lists packages for other platforms, but does not unpack them.
			if dir := folderOf(found); strings.Contains(dir, ".zip") || paths.Exists(dir) {
				table[folder][name.Str()] = max(table[folder][name.Str()], dir)
			}
		}
	}
	return table
}

func pair(array *jsontree.Node) (first, second *jsontree.Node) {
	if items := array.Items(); len(items) == 2 {
		return items[0], items[1]
	}
	return nil, nil
}

var virtualPath = lazy.Regexp(`^(.*)[/\\]__virtual__[/\\][^/\\]+[/\\](\d{1,3})[/\\](.*)$`)

// realPath resolves symbolic links and Yarn's virtual folders. The path may point inside a ZIP file.
func realPath(path string) string {
	if parts := virtualPath().FindStringSubmatch(path); parts != nil {
		levelsUp, _ := strconv.Atoi(parts[2])
		path = filepath.Join(parts[1], strings.Repeat("../", levelsUp), parts[3])
	}
	resolved, _ := filepath.EvalSymlinks(path)
	return cmp.Or(resolved, path)
}

// readPackage calls read with the files of a package's folder, which may be inside a ZIP file.
func readPackage(dir string, read func(fs.FS) error) error {
	archive, inside, isZipped := strings.Cut(dir, ".zip"+string(filepath.Separator))
	if !isZipped || paths.Exists(dir) {
		return read(os.DirFS(dir))
	}
	opened, err := zip.OpenReader(archive + ".zip")
	if err != nil {
		return fmt.Errorf("%w; run yarn install first", err)
	}
	defer opened.Close()
	files, err := fs.Sub(opened, filepath.ToSlash(inside))
	if err != nil {
		return err
	}
	return read(files)
}
