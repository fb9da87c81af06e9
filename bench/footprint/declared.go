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

// declarations lists a server's direct dependencies, with the runtime-specific functions that check its imports against them.
type declarations struct {
	// direct lists the names of the declared dependencies.
	direct []string
	// installedAs returns the installed package that provides a module, and a function that reports whether a file belongs to
	// that package. The name is "" if the module is not installed or needs no declaration.
	installedAs func(module string) (name string, files func(path string) bool)
	// mayGoUnimported reports whether a dependency can be useful without being imported, such as a CLI or type definitions.
	mayGoUnimported func(name string) bool
	// count adds a package and its transitive dependencies to the install.
	count func(name string) error
}

var (
	// nodeImport captures the package name at the start of a specifier. It skips paths and "node:" built-ins.
	nodeImport   = lazy.Regexp(`(?:\bfrom|\bimport|require(?:\.resolve)?)\s*\(?\s*["'` + "`" + `]((?:@[\w.-]+/)?\w[\w.-]*)["'/` + "`" + `]`)
	pythonImport = lazy.Regexp(`(?m)^\s*from\s+(\w+)[\w.]*\s+import\b|^\s*import\s+([\w., ]+)|import_module\(\s*["'](\w+)`)
	topLevelName = lazy.Regexp(`(?:^|,)\s*(\w+)`)
)

var sourceExtension = lazy.Regexp(`\.[cm]?[jt]sx?$`)

// importedModules returns the modules that the source files import, even conditionally. It returns nil if no path is source code.
func importedModules(paths []string) (modules map[string]bool) {
	for _, path := range paths {
		pattern := nodeImport()
		if strings.HasSuffix(path, ".py") {
			pattern = pythonImport()
		} else if !sourceExtension().MatchString(path) || strings.HasSuffix(path, ".d.ts") {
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

// linesThatMayImport filters the lines by keyword, so that the slower regular expressions skip most of a large bundle.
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
	for _, name := range topLevelName().FindAllSubmatch(bytes.Join(match[1:], nil), -1) {
		modules[string(name[1])] = true
	}
}

// audit is the result of comparing the server's own imports with its declared dependencies.
type audit struct {
	// suspects are the packages that the code imports but does not declare. Each function reports whether a file is in that package.
	suspects map[string]func(path string) bool
	// certain are undeclared packages that the entry script imports statically, so no launch is needed to confirm that they load.
	certain []string
	// unused are the declared dependencies that the code never imports.
	unused []string
}

// audit scans the imports of the server's own files and of its entry script, which may be build output that is not among them.
func (in *installed) audit(script string) (a audit) {
	if in.declarations == nil {
		return a
	}
	modules := importedModules(append(slices.Collect(maps.Keys(in.ownFiles())), script))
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

// undeclared returns the undeclared packages that the server really loads. Other suspects may come from a test or a build script.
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
	isJavaScript := strings.HasSuffix(script, "js") // TypeScript erases type-only imports
	return isJavaScript && regexp.MustCompile(`(?m)^(import\b[^("'\n]*|\} from )["']`+regexp.QuoteMeta(module)+`["'/]`).Match(text)
}

// warnAboutDependencies warns about undeclared dependencies and, if the user requested the footprint, about unused dependencies.
func warnAboutDependencies(result *record.Target, requested bool) {
	f := result.Footprint
	if len(f.Undeclared) > 0 {
		result.Warn(warning.Undeclared, undeclaredMessage(f))
	}
	if len(f.Unused) > 0 && requested {
		result.Warn(warning.UnusedDependency, unusedMessage(f.Unused))
	}
}

// undeclaredMessage names the packages to declare, and says whether a user's install will have them.
func undeclaredMessage(f *record.Footprint) string {
	var reason string
	switch isOne := len(f.Undeclared) == 1; {
	case len(f.Lacking) == 0 && isOne:
		reason = "The server imports it, but it is only installed because another package needs it"
	case len(f.Lacking) == 0:
		reason = "The server imports them, but they are only installed because other packages need them"
	case isOne:
		reason = "The server imports it, but it will be missing when a user installs the server"
	default:
		reason = "The server imports them, but " + strings.Join(f.Lacking, ", ") + " will be missing when a user installs the server"
	}
	return fmt.Sprintf(`add %s to "dependencies". %s`, strings.Join(f.Undeclared, ", "), reason)
}

func unusedMessage(names []string) string {
	if len(names) == 1 {
		return names[0] + " is a declared dependency, but the server's own code never imports it. Remove it if it is not needed"
	}
	return strings.Join(names, ", ") +
		" are declared dependencies, but the server's own code never imports them. Remove them if they are not needed"
}
