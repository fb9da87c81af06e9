// Package packlist lists the files of a project that its packer would ship. npm itself cannot be asked, because npm pack runs the
// project's prepare script, and so writes to the user's folder.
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

// MostFiles is the number of files after which a walk stops.
const MostFiles = 200_000

// rule is a line of an ignore file. A line that starts with "!" includes what it matches.
type rule struct {
	glob
	includes, onlyFolders bool
	// atAnyDepth is true of a bare name, which matches in subfolders too.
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

// readRules reads the first of the ignore files that a folder has.
func readRules(folder string, names ...string) []rule {
	for _, name := range names {
		if text, err := textfile.Read(filepath.Join(folder, name)); err == nil {
			return parseRules(strings.Split(string(text), "\n")...)
		}
	}
	return nil
}

// question is what a walk asks about a path.
type question int

const (
	// shipsAsFile ignores the rules that end in a slash.
	shipsAsFile question = iota
	// shipsAsFolder is true only if a rule includes the folder itself.
	shipsAsFolder
	// mayHoldFiles is also true if a rule includes something below the folder.
	mayHoldFiles
)

func (r rule) applies(path []string, q question) bool {
	if r.atAnyDepth && (!r.onlyFolders || q == mayHoldFiles) {
		path = path[len(path)-1:]
	}
	whole, below := r.match(path)
	if q == shipsAsFile {
		return whole && !r.onlyFolders
	}
	if last := len(r.glob) - 1; last > 0 && r.glob[last].text == "**" && !whole { // "dist/**" also matches "dist/"
		whole, _ = r.glob[:last].match(path)
	}
	return whole || below && r.includes && q == mayHoldFiles
}

// folder is one level of a walk.
type folder struct {
	parent *folder
	// path is relative to the project.
	path  []string
	rules []rule
	// mayInclude is false of a folder that is entered only for something below it. Its own rules can then only exclude.
	mayInclude bool
}

// answer lets the last matching rule decide, from the project's folder down.
func (f *folder) answer(path []string, q question) bool {
	included := f.parent == nil || f.parent.answer(path, q)
	if !included && !f.mayInclude {
		return false
	}
	for _, r := range f.rules {
		if r.includes != included && r.applies(path[len(f.path):], q) {
			included = r.includes
		}
	}
	return included
}

type walker struct {
	project string
	// rulesIn is given a path relative to the project, which is "" for the project itself.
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
	if dir != "" && paths.Exists(w.project, dir, record.OutputList) { // or one run's results would fail the next run
		return
	}
	f.rules = w.rulesIn(dir)
	entries, _ := os.ReadDir(filepath.Join(w.project, dir))
	for _, entry := range entries {
		switch name := slices.Concat(f.path, []string{entry.Name()}); {
		case len(w.found) > MostFiles:
			return
		case entry.Type().IsRegular() && f.answer(name, shipsAsFile):
			w.found = append(w.found, path.Join(name...))
		case entry.IsDir() && f.answer(name, mayHoldFiles):
			w.visit(&folder{parent: f, path: name, mayInclude: f.answer(name, shipsAsFile) || f.answer(name, shipsAsFolder)})
		}
	}
}

// Folder lists all the files in one of a project's folders, except installed packages.
func Folder(project, name string) []string {
	chosen, skipped := &folder{rules: parseRules("*", "!/"+name, "!/"+name+"/**")}, parseRules("node_modules")
	return walk(project, chosen, func(string) []rule { return skipped })
}
