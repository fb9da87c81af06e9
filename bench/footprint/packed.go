package footprint

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/paths"
	"github.com/mcpfine/mcpfine/internal/textfile"
)

// A project's own files are chosen here by the rules of its packer. npm itself cannot be asked, since npm pack runs the project's
// prepare script, and so writes to the user's folder.

// rule is a line of an ignore file or of package.json's files.
type rule struct {
	pattern       string
	ships, folder bool
}

// ruleOf reads a line of an ignore file in a folder.
func ruleOf(folder, line string) rule {
	line, isNegated := strings.CutPrefix(line, "!")
	line, isFolder := strings.CutSuffix(line, "/")
	if !strings.Contains(line, "/") {
		line = "**/" + line
	}
	return rule{path.Join(".", folder, line), isNegated, isFolder}
}

// lastWord is that of the last rule that matches, or else the one given.
func lastWord(rules []rule, name string, isFolder, ships bool) bool {
	for _, r := range rules {
		if matches, _ := doublestar.Match(r.pattern, name); matches && (isFolder || !r.folder) {
			ships = r.ships
		}
	}
	return ships
}

// ignoreRules are those of the first of some files that a folder has.
func ignoreRules(project, folder string, files ...string) (rules []rule) {
	for _, name := range files {
		text, err := textfile.Read(filepath.Join(project, folder, name))
		if err != nil {
			continue
		}
		for line := range strings.Lines(string(text)) {
			if pattern := strings.TrimSpace(line); pattern != "" && pattern[0] != '#' {
				rules = append(rules, ruleOf(folder, pattern))
			}
		}
		break
	}
	return rules
}

const mostOwnFiles = 200_000

// walkProject lists the files below a folder that no ignore file leaves out. enter may leave out more.
func walkProject(project, folder string, inherited []rule, rulesIn func(folder string) []rule, enter func(string, bool) bool,
	found *[]string) {
	rules := slices.Concat(inherited, rulesIn(folder))
	entries, _ := os.ReadDir(filepath.Join(project, folder))
	if folder != "" && paths.Exists(project, folder, record.OutputList) { // or one run's results would fail the next
		return
	}
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		switch {
		case len(*found) > mostOwnFiles || !enter(name, entry.IsDir()) || !lastWord(rules, name, entry.IsDir(), true):
		case entry.IsDir():
			walkProject(project, name, rules, rulesIn, enter, found)
		case entry.Type().IsRegular():
			*found = append(*found, name)
		}
	}
}

var (
	npmNeverPacks = lazy.Regexp(`(^|/)(\.git|\.svn|\.hg|CVS|\.npmrc|\.npmignore|\.gitignore|\.DS_Store|` +
		`\._.*|\..*\.swp|.*\.orig|npm-debug\.log)$|^(node_modules|package-lock\.json|yarn\.lock|pnpm-lock\.yaml|bun\.lockb)$`)
	npmAlwaysPacks = lazy.Regexp(`(?i)^(package\.json|(readme|copying|licen[cs]e)(\..*[^~$])?)$`)
)

// packedByNPM is nil for a manifest that only lists dependencies, as one in a home folder may.
func packedByNPM(project string, manifest *jsontree.Node) (names []string) {
	listed := manifest.Get("files")
	if cmp.Or(manifest.Get("name"), listed) == nil {
		return nil
	}
	var chosen []rule
	for _, entry := range listed.Items() {
		pattern, isNegated := strings.CutPrefix(entry.Str(), "!")
		pattern = path.Clean("/" + pattern)[1:]
		if isNegated && !strings.Contains(pattern, "/") {
			pattern = "**/" + pattern
		}
		chosen = append(chosen, rule{pattern: pattern, ships: !isNegated}, rule{pattern: path.Join(pattern, "**"), ships: !isNegated})
	}
	var waysIn []rule // npm enters an ignored folder for the sake of an entry point, and then takes all that is in it
	for _, entry := range append(manifest.Get("bin").Items(), manifest.Get("bin"), manifest.Get("main")) {
		if name := path.Clean(entry.Str()); filepath.IsLocal(name) {
			names = append(names, name)
			for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
				waysIn = append(waysIn, rule{pattern: folder, ships: true})
			}
		}
	}
	rulesIn := func(folder string) []rule {
		if folder == "" && listed != nil { // which wins over the ignore files beside it, and not over those below
			return nil
		}
		return append(ignoreRules(project, folder, ".npmignore", ".gitignore"), waysIn...)
	}
	walkProject(project, "", nil, rulesIn, func(name string, isFolder bool) bool {
		mayHold := func(r rule) bool { return r.ships && mayLieBelow(r.pattern, name) }
		isChosen := listed == nil || isFolder && slices.ContainsFunc(chosen, mayHold) || lastWord(chosen, name, isFolder, false)
		return isChosen && !npmNeverPacks().MatchString(name)
	}, &names)
	entries, _ := os.ReadDir(project)
	for _, entry := range entries {
		if npmAlwaysPacks().MatchString(entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	return names
}

// mayLieBelow keeps the walk out of the folders in which a pattern can match nothing.
func mayLieBelow(pattern, folder string) bool {
	fixed, _ := doublestar.SplitPattern(pattern)
	return fixed == "." && strings.Contains(pattern, "/") || strings.HasPrefix(fixed+"/", folder+"/") ||
		strings.HasPrefix(folder, fixed+"/")
}

// pyProject is what pyproject.toml says of a project's name, and of the folders of its wheel.
type pyProject struct {
	Project struct {
		Name         string
		Dependencies []string
	}
	Tool struct {
		Hatch struct {
			Build struct {
				Targets struct{ Wheel struct{ Packages []string } }
			}
		}
	}
}

// packedInAWheel follows what the build backends share: the package of the project's name, or else all that is under src.
func packedInAWheel(project string, p pyProject) (names []string) {
	module := strings.ReplaceAll(normalized(p.Project.Name), "-", "_")
	roots := p.Tool.Hatch.Build.Targets.Wheel.Packages
	for _, candidate := range []string{module, "src/" + module, module + ".py", "src"} {
		if roots == nil && module != "" && paths.Exists(project, candidate) {
			roots = []string{candidate}
		}
	}
	rulesIn := func(folder string) []rule { return ignoreRules(project, folder, ".gitignore") }
	walkProject(project, "", nil, rulesIn, func(name string, _ bool) bool {
		isMade := path.Base(name) == "__pycache__" || strings.HasSuffix(name, ".egg-info")
		return !isMade && slices.ContainsFunc(roots, func(root string) bool {
			root = path.Clean(root) + "/"
			return strings.HasPrefix(name+"/", root) || strings.HasPrefix(root, name+"/")
		})
	}, &names)
	return names
}
