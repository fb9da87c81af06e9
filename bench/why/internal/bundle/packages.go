package bundle

import (
	"path/filepath"
	"strings"

	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/paths"
	"github.com/mcpfine/mcpfine/internal/textfile"
)

// packageName returns the package that a specifier refers to. It returns "" for a path or a "#" subpath import.
func packageName(specifier string) string {
	if specifier == "" || strings.ContainsAny(specifier[:1], "./#") {
		return ""
	}
	parts := strings.SplitN(specifier, "/", 3)
	if specifier[0] == '@' && len(parts) > 1 {
		return parts[0] + "/" + parts[1]
	}
	return parts[0]
}

// findPackage returns the real path of the folder that Node resolves a package to, starting at from, or "" if there is none.
func findPackage(from, name string) string {
	for dir := from; ; dir = filepath.Dir(dir) {
		if real, err := filepath.EvalSymlinks(filepath.Join(dir, "node_modules", name)); err == nil {
			return real
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// dependenciesOf returns the runtime dependencies in a folder's package.json.
func dependenciesOf(folder string) []string {
	return declaredIn(folder, "dependencies", "optionalDependencies", "peerDependencies")
}

func peersOf(folder string) []string { return declaredIn(folder, "peerDependencies") }

func declaredIn(folder string, sections ...string) (names []string) {
	text, _ := textfile.Read(filepath.Join(folder, "package.json"))
	manifest, _ := jsontree.Parse(text)
	for _, section := range sections {
		for _, dependency := range manifest.Get(section).Items() {
			names = append(names, dependency.Key)
		}
	}
	return names
}

func hasNativeCode(folder string) bool {
	return paths.Exists(folder, "binding.gyp") || paths.Exists(folder, "prebuilds")
}
