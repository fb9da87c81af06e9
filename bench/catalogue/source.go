package catalogue

import (
	"cmp"
	"debug/buildinfo"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"

	"github.com/mcpfine/mcpfine/bench/internal/hook"
	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/paths"
	"github.com/mcpfine/mcpfine/internal/textfile"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/session"
	"github.com/mcpfine/mcpfine/tokens/advice"
)

var projectMarkers = []string{"package.json", "pyproject.toml", "go.mod", "Cargo.toml", "pom.xml"}

var consoleImport = lazy.Regexp(`(?m)^from (\w+)`)

// sourceOf is the folder of a server's own code, and whether it is a project, whose folders are all the server's.
func sourceOf(target *launcher.Target) (folder string, isProject bool) {
	words := hook.Interpreted(target)
	if install := target.Install; install != nil && install.Ecosystem == launcher.PyPI {
		script, _ := os.ReadFile(install.Entry)
		if module := consoleImport().FindSubmatch(script); module != nil {
			found, _ := fs.Glob(os.DirFS(install.Dir), "venv/lib/*/site-packages/"+string(module[1]))
			return filepath.Join(install.Dir, cmp.Or(append(found, "absent")...)), true
		}
		return "", false
	} else if install != nil {
		words = []string{install.Entry}
	}
	if len(words) == 0 {
		return "", false
	}
	start, _ := filepath.Abs(target.Dir)
	for _, word := range slices.Concat(words[1:], words[:1]) {
		if !filepath.IsAbs(word) {
			word = filepath.Join(start, word)
		}
		file, _ := filepath.EvalSymlinks(word)
		if info, err := os.Stat(file); err == nil && !info.IsDir() && hook.RuntimeOf(file) == "" {
			start = filepath.Dir(file)
			break
		}
	}
	for dir := start; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		holds := func(name string) bool { return paths.Exists(dir, name) }
		if slices.ContainsFunc(projectMarkers, holds) {
			return dir, true
		}
	}
	return start, false
}

// sdkOf reads the program or its manifest, since most definitions do not give their SDK away.
func sdkOf(target *launcher.Target) string {
	if isBuiltWithGoSDK(target) {
		return advice.GoSDK
	}
	words := hook.Interpreted(target)
	isNode := len(words) > 0 && hook.RuntimeOf(words[0]) == "node" || target.Install != nil && target.Install.Ecosystem == launcher.NPM
	if folder, isProject := sourceOf(target); isNode && isProject {
		text, _ := textfile.Read(filepath.Join(folder, "package.json"))
		manifest, _ := jsontree.Parse(text)
		if cmp.Or(manifest.Get("dependencies", "@modelcontextprotocol/sdk"),
			manifest.Get("dependencies", "@modelcontextprotocol/server")) != nil {
			return advice.TypeScriptSDK
		}
	}
	return ""
}

// isBuiltWithGoSDK reads the modules that are linked into the program.
func isBuiltWithGoSDK(target *launcher.Target) bool {
	const module = "github.com/modelcontextprotocol/go-sdk"
	if target.Install != nil {
		return target.Install.Versions[module] != ""
	}
	if len(target.Argv) == 0 {
		return false
	}
	program, _ := proc.LookPath(session.CommandOf(target))
	build, err := buildinfo.ReadFile(program)
	return err == nil && slices.ContainsFunc(build.Deps, func(m *debug.Module) bool { return m.Path == module })
}

// serverClassOf reads a Python server's source for the class that its version of the SDK has.
func serverClassOf(target *launcher.Target) string {
	folder, isProject := sourceOf(target)
	if folder == "" {
		return ""
	}
	for _, name := range sourceFiles(folder, isProject) {
		if filepath.Ext(name) != ".py" {
			continue
		}
		code, _ := os.ReadFile(filepath.Join(folder, name))
		if class := advice.PythonServerClass(string(code)); class != "" {
			return class
		}
	}
	return ""
}
