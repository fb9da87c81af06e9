package packlist

import (
	"path"
	"path/filepath"
	"slices"

	"github.com/mcpfine/mcpfine/internal/paths"
)

// Wheel lists the files that Python's build backends would include. It uses the first of these that exists: the packages that
// the project lists, the module named after the project, or everything under src.
func Wheel(project, module string, packages []string) []string {
	for _, candidate := range []string{module, "src/" + module, module + ".py", "src"} {
		if packages == nil && module != "" && paths.Exists(project, candidate) {
			packages = []string{candidate}
		}
	}
	chosen := []string{"*"}
	for _, root := range packages {
		chosen = append(chosen, "!/"+path.Clean(root), "!/"+path.Clean(root)+"/**")
	}
	roots, generated := &folder{rules: parseRules(chosen...)}, parseRules("__pycache__", "*.egg-info")
	return walk(project, roots, func(folder string) []rule {
		return slices.Concat(readRules(filepath.Join(project, folder), ".gitignore"), generated)
	})
}

// Application lists the files of a Python project that has a script but no package. It skips hidden and git-ignored files.
func Application(project string) []string {
	skipped := parseRules(".*", "__pycache__", "*.egg-info", "venv", "node_modules", "*.lock", "*.log")
	return walk(project, nil, func(folder string) []rule {
		return slices.Concat(readRules(filepath.Join(project, folder), ".gitignore"), skipped)
	})
}
