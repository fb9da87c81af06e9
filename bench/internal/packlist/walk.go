// Package packlist lists the files that would be in a project's published package. It does not run npm pack, because that command
// runs the project's prepare script, which writes to the user's folder.
package packlist

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/paths"
	"github.com/mcpfine/mcpfine/internal/textfile"
)

// MaxFiles is the number of files after which a walk stops.
const MaxFiles = 200_000

// rule is a line of an ignore file. A line that starts with "!" includes what it matches.
type rule struct {
	glob
	includes, onlyFolders bool
	// atAnyDepth is true for a bare name, which also matches in subfolders.
	atAnyDepth bool
}

func parseRules(lines ...string) (rules []rule) {
	for _, line := range lines {
		line = strings.TrimSpace(line)
		pattern := strings.TrimLeft(line, "!")
		if pattern == "" || line[0] == '#' {
			continue
		}
		for _, g := range parseGlobs(pattern) {
			rules = append(rules, rule{
				glob: g, includes: (len(line)-len(pattern))%2 == 1, onlyFolders: strings.HasSuffix(pattern, "/"),
				atAnyDepth: len(g) == 1 && pattern[0] != '/',
			})
		}
	}
	return rules
}

// readRules parses the first of the named ignore files that exists in the folder.
func readRules(folder string, names ...string) []rule {
	for _, name := range names {
		if text, err := textfile.Read(filepath.Join(folder, name)); err == nil {
			return parseRules(strings.Split(string(text), "\n")...)
		}
	}
	return nil
}

// matchMode selects how the rules are applied to a path.
type matchMode int

const (
	// asFile ignores the rules that end in a slash.
	asFile matchMode = iota
	// asFolder matches only if a rule includes the folder itself.
	asFolder
	// asAncestor also matches if a rule includes something below the folder.
	asAncestor
)

func (r rule) applies(path []string, mode matchMode) bool {
	if r.atAnyDepth && (!r.onlyFolders || mode == asAncestor) {
		path = path[len(path)-1:]
	}
	whole, below := r.match(path)
	if mode == asFile {
		return whole && !r.onlyFolders
	}
	if last := len(r.glob) - 1; last > 0 && r.glob[last].text == "**" && !whole { // "dist/**" also matches "dist/"
		whole, _ = r.glob[:last].match(path)
	}
	return whole || below && r.includes && mode == asAncestor
}

// folder is one level of a walk.
type folder struct {
	parent *folder
	// path is relative to the project.
	path  []string
	rules []rule
	// mayInclude is false if the folder is visited only to reach an included path below it. Its own rules can then only exclude.
	mayInclude bool
}

// isIncluded reports whether the rules include a path. The last matching rule wins, going from the project root down.
func (f *folder) isIncluded(path []string, mode matchMode) bool {
	included := f.parent == nil || f.parent.isIncluded(path, mode)
	if !included && !f.mayInclude {
		return false
	}
	for _, r := range f.rules {
		if r.includes != included && r.applies(path[len(f.path):], mode) {
			included = r.includes
		}
	}
	return included
}

type walker struct {
	project string
	// rulesIn returns a folder's rules. The folder is relative to the project, and is "" for the project root.
	rulesIn func(folder string) []rule
	found   []string
}

// walk lists the files that the rules include. If within is not nil, its rules must include them too.
func walk(project string, within *folder, rulesIn func(folder string) []rule) []string {
	w := &walker{project: project, rulesIn: rulesIn}
	w.visit(&folder{parent: within})
	return w.found
}

func (w *walker) visit(f *folder) {
	dir := path.Join(f.path...)
	if dir != "" && paths.Exists(w.project, dir, record.OutputList) { // mcpfine's own output must not add to the next run's size
		return
	}
	f.rules = w.rulesIn(dir)
	entries, _ := os.ReadDir(filepath.Join(w.project, dir))
	for _, entry := range entries {
		switch name := slices.Concat(f.path, []string{entry.Name()}); {
		case len(w.found) > MaxFiles:
			return
		case entry.Type().IsRegular() && f.isIncluded(name, asFile):
			w.found = append(w.found, path.Join(name...))
		case entry.IsDir() && f.isIncluded(name, asAncestor):
			w.visit(&folder{parent: f, path: name, mayInclude: f.isIncluded(name, asFile) || f.isIncluded(name, asFolder)})
		}
	}
}

// Folder lists all the files in one of a project's folders, except installed packages.
func Folder(project, name string) []string {
	chosen, skipped := &folder{rules: parseRules("*", "!/"+name, "!/"+name+"/**")}, parseRules("node_modules")
	return walk(project, chosen, func(string) []rule { return skipped })
}
