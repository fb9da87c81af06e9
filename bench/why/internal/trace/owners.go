package trace

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/why/label"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/paths"
	"github.com/mcpfine/mcpfine/internal/textfile"
)

// Part is what startup time is attributed to: a dependency, one of the server's own files, or a fixed part such as the runtime.
type Part struct{ Name, Kind string }

// The parts that are not a dependency or a file.
var (
	libraryPart  = Part{"standard library", record.PartRuntime}
	waitingPart  = Part{"waiting", record.PartWaiting}
	protocolPart = Part{label.Handshake, record.PartProtocol}
)

// typeStripper is the placeholder file name for the time that Node spends stripping TypeScript types.
const typeStripper = "node:typescript"

// owned is the part that a file belongs to, and the file's short name.
type owned struct {
	Part
	file string
}

// owners determines whether a file belongs to the server itself, to a dependency or to the standard library.
type owners struct {
	runtime string
	// root is the folder of the server's own code. name is its package name, if it is an installed package.
	root, name string
	entry      string
	// path and library are Python's sys.path and the folder of its standard library.
	path    []string
	library string

	known         map[string]owned
	packageAt     map[string]nodePackage
	distributions map[string]map[string]string // by folder, and then by file
}

func newOwners(r *report) *owners {
	o := &owners{
		runtime: r.Runtime, entry: r.Entry, root: filepath.Dir(r.Entry), library: r.Library,
		known: map[string]owned{}, packageAt: map[string]nodePackage{}, distributions: map[string]map[string]string{},
	}
	for _, folder := range r.Path {
		if !filepath.IsAbs(folder) {
			folder = filepath.Join(r.Dir, folder)
		}
		o.path = append(o.path, folder)
	}
	if r.Entry == "" {
		o.root = r.Dir
	} else if own := o.nodePackageAt(o.root); r.Runtime == Node && own.root != "" {
		o.root = own.root
	}
	return o
}

func (o *owners) of(file string) owned {
	owner, found := o.known[file]
	if !found {
		owner = o.find(file)
		o.known[file] = owner
	}
	return owner
}

func (o *owners) find(file string) owned {
	switch {
	case file == typeStripper:
		return owned{Part{"type stripping", record.PartRuntime}, "type stripping"}
	case !filepath.IsAbs(file):
		return owned{libraryPart, file}
	case o.runtime == Node:
		return o.inNode(file)
	}
	return o.inPython(file)
}

func ownFile(name string) owned { return owned{Part{name, record.PartOwn}, name} }

type nodePackage struct{ name, root string }

func (o *owners) inNode(file string) owned {
	p := o.nodePackageAt(filepath.Dir(file))
	if p.root == "" || p.root == o.root {
		name, _ := paths.Relative(o.root, file)
		return ownFile(name)
	}
	name, _ := paths.Relative(p.root, file)
	return owned{Part{p.name, record.PartPackage}, p.name + "/" + name}
}

// nodePackageAt returns the package that contains a folder. Inside node_modules the path identifies the package. A linked package
// can only be identified by its package.json.
func (o *owners) nodePackageAt(dir string) nodePackage {
	p, found := o.packageAt[dir]
	if found || dir == filepath.Dir(dir) {
		return p
	}
	slashed := filepath.ToSlash(dir)
	if match := installedPackage().FindStringSubmatch(slashed); match != nil {
		p = nodePackage{match[2], filepath.FromSlash(match[1])}
	} else if name := manifestName(dir); name != "" {
		p = nodePackage{name, dir}
	} else {
		p = o.nodePackageAt(filepath.Dir(dir))
	}
	o.packageAt[dir] = p
	return p
}

var installedPackage = lazy.Regexp(`^(.*/node_modules/((?:@[^/]+/)?[^/]+))`)

func manifestName(dir string) string {
	text, _ := textfile.Read(filepath.Join(dir, "package.json"))
	manifest, _ := jsontree.Parse(text)
	return manifest.Get("name").Str()
}

// importRoot returns the longest entry of sys.path that contains a file, and the file's path relative to that entry.
func (o *owners) importRoot(file string) (root, name string) {
	name = filepath.Base(file)
	for _, folder := range o.path {
		if rest, contains := paths.Relative(folder, file); contains && len(folder) > len(root) {
			root, name = folder, rest
		}
	}
	return root, name
}

func isSiteFolder(folder string) bool { return strings.HasSuffix(folder, "-packages") }

// packageOf returns the distribution that installed a Python file, or else the file's top-level module.
func (o *owners) packageOf(file string) string {
	root, name := o.importRoot(file)
	if _, read := o.distributions[root]; !read {
		o.distributions[root] = installedFiles(root)
	}
	module, _, _ := strings.Cut(name, "/")
	module, _, _ = strings.Cut(module, ".")
	return cmp.Or(o.distributions[root][name], module)
}

func installedFiles(folder string) map[string]string {
	distributions := map[string]string{}
	records, _ := fs.Glob(os.DirFS(folder), "*.dist-info/RECORD")
	for _, path := range records {
		name, _, _ := strings.Cut(path, "-")
		text, _ := os.ReadFile(filepath.Join(folder, path))
		rows, _ := csv.NewReader(bytes.NewReader(text)).ReadAll()
		for _, row := range rows {
			distributions[row[0]] = strings.ReplaceAll(strings.ToLower(name), "_", "-")
		}
	}
	return distributions
}

func (o *owners) inPython(file string) owned {
	root, name := o.importRoot(file)
	inLibrary := paths.Within(o.library, root)
	inProject := paths.Within(o.root, file)
	switch {
	case file == o.entry:
		return ownFile(name)
	case !isSiteFolder(root) && (inLibrary || filepath.Base(root) == "lib-dynload" || filepath.Base(root) == "DLLs"):
		return owned{libraryPart, name}
	case o.packageOf(file) == o.name, root == o.root && !isSiteFolder(root), root == "" && inProject:
		return ownFile(name)
	}
	return owned{Part{o.packageOf(file), record.PartPackage}, name}
}

var consoleScript = lazy.Regexp(`(?m)^from [\w.]+ import [\w.]+\r?\n(?s:.*)sys\.exit\([\w.]+\(\)\)\s*$`)

func (o *owners) isConsoleScript() bool {
	const longest = 1000
	script, _ := os.ReadFile(o.entry)
	return len(script) < longest && consoleScript().Match(script) && filepath.Ext(o.entry) != ".py"
}

// findOwnPackage identifies the server's own package when Python was started with a console script or with -m.
func (o *owners) findOwnPackage(imports []Import) {
	if o.runtime != Python {
		return
	}
	own := o.entry
	if o.isConsoleScript() {
		leadsIn := func(i Import) bool { return i.From == o.entry && o.find(i.To).Kind == record.PartPackage }
		if i := slices.IndexFunc(imports, leadsIn); i >= 0 {
			own = imports[i].To
		}
	}
	if root, _ := o.importRoot(own); root != "" && (root != o.root || isSiteFolder(root)) {
		o.root, o.name = root, o.packageOf(own)
	}
}
