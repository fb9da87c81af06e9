package bundle

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/evanw/esbuild/pkg/api"
	"github.com/evanw/esbuild/pkg/cli"

	"github.com/mcpfine/mcpfine/bench/why/internal/jssource"
	"github.com/mcpfine/mcpfine/internal/jsontree"
)

// EsbuildVersion is the version that is built into mcpfine.
const EsbuildVersion = "0.28.2"

// actAsEsbuild is the first argument that turns mcpfine's executable into esbuild.
const actAsEsbuild = "--mcpfine-esbuild"

func init() {
	if len(os.Args) > 1 && os.Args[1] == actAsEsbuild {
		os.Exit(cli.Run(os.Args[2:]))
	}
}

// Esbuild returns a command that runs the built-in esbuild, so that a patch's build step can be tried without a network.
func Esbuild() ([]string, error) {
	self, err := os.Executable()
	return []string{filepath.ToSlash(self), actAsEsbuild}, err
}

// requireBanner defines require, which CommonJS packages still call after they are bundled into an ES module.
const requireBanner = `var require = (await import('node:module')).createRequire(import.meta.url);`

// flagsFor returns the flags that make esbuild resolve the same files as Node, keep every module's side effects, and keep the names
// of classes and functions.
func flagsFor(s Server, external []string) []string {
	flags := []string{"--bundle", "--platform=node", "--log-level=error", "--keep-names", "--ignore-annotations", "--main-fields=main",
		"--conditions=node-addons"}
	if !jssource.IsTypeScript(s.Entry) {
		flags = append(flags, "--resolve-extensions=.js,.json,.node", "--tsconfig-raw={}")
	}
	if s.IsESM { // Split the bundle at each import(), so that code that the server loads later is not read at startup.
		flags = append(flags, "--format=esm", "--splitting", "--banner:js="+requireBanner)
	}
	for _, name := range external {
		flags = append(flags, "--external:"+name)
	}
	return flags
}

// edge is one import in the module graph.
type edge struct {
	// file is empty if the import is external.
	file, specifier string
	// isStatement is true for an import statement, and false for require() and import().
	isStatement bool
	// isDynamic is true for import().
	isDynamic bool
}

// graph is what esbuild reports about one build. All paths are absolute.
type graph struct {
	imports map[string][]edge
	// chunks maps each module to the output file that contains its code.
	chunks map[string]string
}

// buildError is an error that esbuild found in one file.
type buildError struct{ file, message string }

func (e buildError) Error() string { return e.message }

// unresolved returns the specifier that esbuild could not resolve, or "" for any other error.
func (e buildError) unresolved() (specifier string) {
	_, _ = fmt.Sscanf(e.message, "Could not resolve %q", &specifier)
	return specifier
}

// build bundles the server in memory. It runs none of the server's code and writes no files.
func build(s Server, external []string) (g graph, problems []buildError, err error) {
	options, err := cli.ParseBuildOptions(slices.Concat(flagsFor(s, external), []string{"--outdir=" + filepath.Dir(s.Entry)}))
	if err != nil {
		return g, nil, err
	}
	options.EntryPoints, options.EntryNames, options.AbsWorkingDir = []string{s.Entry}, "mcpfine-bundle", s.Root
	options.Write, options.Metafile, options.LogLevel = false, true, api.LogLevelSilent
	result := api.Build(options)
	for _, message := range result.Errors {
		if message.Location == nil {
			return g, nil, errors.New(message.Text)
		}
		problems = append(problems, buildError{s.absolute(message.Location.File), message.Text})
	}
	metafile, _ := jsontree.Parse([]byte(result.Metafile))
	return readGraph(s, metafile), problems, nil
}

func (s Server) absolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.Root, path)
}

func readGraph(s Server, metafile *jsontree.Node) graph {
	g := graph{imports: map[string][]edge{}, chunks: map[string]string{}}
	for _, input := range metafile.Get("inputs").Items() {
		edges := []edge{}
		for _, i := range input.Get("imports").Items() {
			kind := i.Get("kind").Str()
			e := edge{specifier: i.Get("path").Str(), isStatement: kind == "import-statement", isDynamic: kind == "dynamic-import"}
			if !i.Get("external").Is('t') {
				e.file, e.specifier = s.absolute(e.specifier), i.Get("original").Str()
			}
			if e.file != "" || !jssource.IsBuiltIn(e.specifier) && e.specifier != "<runtime>" {
				edges = append(edges, e)
			}
		}
		g.imports[s.absolute(input.Key)] = edges
	}
	for _, output := range metafile.Get("outputs").Items() {
		for _, input := range output.Get("inputs").Items() {
			g.chunks[s.absolute(input.Key)] = output.Key
		}
	}
	return g
}
