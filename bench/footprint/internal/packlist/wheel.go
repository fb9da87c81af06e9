package packlist

import (
	"path"
	"path/filepath"
	"slices"

	"github.com/mcpfine/mcpfine/internal/paths"
)

// Wheel lists the files that Python's build backends would take: the packages that the project names, or else the module of the
// project's name, or else all that is under src.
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

// Application lists the files of a Python project that has a script and no package: all that is neither hidden nor ignored by git.
func Application(project string) []string {
	skipped := parseRules(".*", "__pycache__", "*.egg-info", "venv", "node_modules", "*.lock", "*.log")
	return walk(project, nil, func(folder string) []rule {
		return slices.Concat(readRules(filepath.Join(project, folder), ".gitignore"), skipped)
	})
}
