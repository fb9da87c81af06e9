package bundle

import (
	"errors"
	"path/filepath"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
)

var isCode = lazy.Regexp(`\.[cm]?[jt]sx?$`)

// SourceImport is an import in one of a project's source files.
type SourceImport struct {
	// File is the imported source file. It is empty if the specifier names a package.
	File, Specifier string
	IsDynamic       bool
}

// Sources returns the imports of every source file that an entry point leads to. It follows the path aliases in tsconfig.json, and omits
// imports that are only used as types.
func Sources(root, entry string) (map[string][]SourceImport, error) {
	ignoreAssets := api.Plugin{Name: "ignore-assets", Setup: func(build api.PluginBuild) {
		build.OnLoad(api.OnLoadOptions{Filter: "."}, func(file api.OnLoadArgs) (result api.OnLoadResult, _ error) {
			if !isCode().MatchString(file.Path) {
				result = api.OnLoadResult{Contents: new("module.exports = {}"), Loader: api.LoaderJS}
			}
			return result, nil
		})
	}}
	result := api.Build(api.BuildOptions{
		EntryPoints: []string{entry}, AbsWorkingDir: root, Outdir: filepath.Join(root, "unwritten"), Bundle: true, Metafile: true,
		Platform: api.PlatformNode, Format: api.FormatESModule, Packages: api.PackagesExternal, LogLevel: api.LogLevelSilent,
		Plugins: []api.Plugin{ignoreAssets},
	})
	if len(result.Errors) > 0 {
		return nil, errors.New(result.Errors[0].Text)
	}
	metafile, _ := jsontree.Parse([]byte(result.Metafile))
	sources := map[string][]SourceImport{}
	for file, edges := range readGraph(Server{Root: root}, metafile).imports {
		if !isCode().MatchString(file) {
			continue
		}
		sources[file] = nil
		for _, e := range edges {
			sources[file] = append(sources[file], SourceImport{File: e.file, Specifier: e.specifier, IsDynamic: e.isDynamic})
		}
	}
	return sources, nil
}
