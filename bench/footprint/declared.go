package footprint

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/warning"
)

// declarations are a server's direct dependencies, and how to hold its own code against them.
type declarations struct {
	// direct names the dependencies.
	direct []string
	// installedAs finds the package that an import names, if one is there.
	installedAs func(module string) (name string, files func(path string) bool)
	// mayGoUnimported is true of a dependency that serves in another way, as by a program or by types.
	mayGoUnimported func(name string) bool
	// count adds a package, with all that it needs, to the install.
	count func(name string) error
}

var (
	// A specifier that is no path and no built-in has the name of its package first.
	nodeImport   = lazy.Regexp(`(?:\bfrom|\bimport|require(?:\.resolve)?)\s*\(?\s*["'` + "`" + `]((?:@[\w.-]+/)?\w[\w.-]*)["'/` + "`" + `]`)
	pythonImport = lazy.Regexp(`(?m)^\s*from\s+(\w+)[\w.]*\s+import\b|^\s*import\s+([\w., ]+)|import_module\(\s*["'](\w+)`)
	firstOfEach  = lazy.Regexp(`(?:^|,)\s*(\w+)`)
)

var sourceEnding = lazy.Regexp(`\.[cm]?[jt]sx?$`)

// modulesNamed lists what some files of code import, on any path through them.
func modulesNamed(paths []string) (modules map[string]bool) {
	for _, path := range paths {
		pattern := nodeImport()
		if strings.HasSuffix(path, ".py") {
			pattern = pythonImport()
		} else if !sourceEnding().MatchString(path) || strings.HasSuffix(path, ".d.ts") {
			continue
		}
		text, _ := os.ReadFile(path)
		if modules == nil {
			modules = map[string]bool{}
		}
		for _, line := range linesThatMayImport(text) {
			for _, match := range pattern.FindAllSubmatch(line, -1) {
				addModules(modules, match)
			}
		}
	}
	return modules
}

// linesThatMayImport spares the patterns most of a large bundle.
func linesThatMayImport(text []byte) (lines [][]byte) {
	for line := range bytes.Lines(text) {
		if bytes.Contains(line, []byte("import")) || bytes.Contains(line, []byte("require")) || bytes.Contains(line, []byte("from")) {
			lines = append(lines, line)
		}
	}
	return lines
}

func addModules(modules map[string]bool, match [][]byte) {
	if len(match) == 2 {
		modules[string(match[1])] = true
		return
	}
	for _, name := range firstOfEach().FindAllSubmatch(bytes.Join(match[1:], nil), -1) {
		modules[string(name[1])] = true
	}
}

// audit is the server's own imports against what it declares.
type audit struct {
	// suspects are the packages that its code names and that it does not declare, each with a test for its files.
	suspects map[string]func(path string) bool
	// certain are those that its script imports whatever happens, so that no launch need show it.
	certain []string
	unused  []string
}

// audit reads the server's own files, and the script that starts it, which a build may have kept out of those.
func (in *installed) audit(script string) (a audit) {
	if in.declarations == nil {
		return a
	}
	modules := modulesNamed(append(slices.Collect(maps.Keys(in.ownFiles())), script))
	if modules == nil {
		return a
	}
	a.suspects = map[string]func(string) bool{}
	imported := map[string]bool{}
	for module := range modules {
		if name, files := in.installedAs(module); name != "" {
			imported[name] = true
			switch {
			case slices.Contains(in.direct, name):
			case importsStatically(script, module):
				a.certain = append(a.certain, name)
			default:
				a.suspects[name] = files
			}
		}
	}
	for _, name := range in.direct {
		if !imported[name] && !in.mayGoUnimported(name) && in.own != nil {
			a.unused = append(a.unused, name)
		}
	}
	return a
}

// undeclared picks the suspects that are really loaded, since a test or a build script may name others.
func (a audit) undeclared(loaded []string) (names []string) {
	for _, name := range slices.Sorted(maps.Keys(a.suspects)) {
		if slices.ContainsFunc(loaded, a.suspects[name]) {
			names = append(names, name)
		}
	}
	return slices.Sorted(slices.Values(append(names, a.certain...)))
}

func importsStatically(script, module string) bool {
	text, _ := os.ReadFile(script)
	isJavaScript := strings.HasSuffix(script, "js") // TypeScript drops an import of types
	return isJavaScript && regexp.MustCompile(`(?m)^(import\b[^("'\n]*|\} from )["']`+regexp.QuoteMeta(module)+`["'/]`).Match(text)
}

func warnOfDeclarations(result *record.Target, asked bool) {
	f := result.Footprint
	if len(f.Undeclared) > 0 {
		result.Warn(warning.Undeclared, fmt.Sprintf("it loads %s and does not declare that, so an install elsewhere may lack it; "+
			"add it to the dependencies", strings.Join(f.Undeclared, ", ")))
	}
	if len(f.Unused) > 0 && asked {
		result.Warn(warning.UnusedDependency,
			fmt.Sprintf("it depends on %s, which none of its own files imports", strings.Join(f.Unused, ", ")))
	}
}
