package project

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/paths"
	"github.com/mcpfine/mcpfine/launcher"
)

// packageManagers has the command that installs exactly what each kind of lock file says. If a project has several, the first wins.
var packageManagers = []struct{ name, lockFile, install string }{
	{"pnpm", "pnpm-lock.yaml", "pnpm install --frozen-lockfile"},
	{"npm", "package-lock.json", "npm ci"},
	{"npm", "npm-shrinkwrap.json", "npm ci"},
	{"yarn", "yarn.lock", "yarn install --frozen-lockfile"},
	{"bun", "bun.lock", "bun install --frozen-lockfile"},
	{"bun", "bun.lockb", "bun install --frozen-lockfile"},
}

var nodeSDK = lazy.Regexp(`^@modelcontextprotocol/(sdk|server|node)$|^(fastmcp|litemcp|mcp-framework|mcp-lite|mcp-use|xmcp|tmcp)$`)

// inPackageJSON returns a server for each "bin" of a Node package. Without one, it uses the "start" script, and then "main".
func inPackageJSON(dir string) (servers []Server, err error) {
	manifest, err := readJSON(dir, "package.json")
	if manifest == nil {
		return nil, err
	}
	base := Server{owner: manifest.Get("name").Str(), usesSDK: manifest.Get("mcpName") != nil, Build: nodeBuild(dir, manifest)}
	for _, dependency := range slices.Concat(manifest.Get("dependencies").Items(), manifest.Get("devDependencies").Items()) {
		base.usesSDK = base.usesSDK || nodeSDK().MatchString(dependency.Key)
	}
	add := func(name, key, script string, args ...string) {
		s := base
		script = path.Clean(script)
		s.name, s.Sources = name, []string{key + " in package.json"}
		s.Command = append(nodeCommand(dir, script), args...)
		s.NotReady = whatNodeLacks(dir, script, manifest)
		servers = append(servers, s)
	}
	if bin := manifest.Get("bin"); bin.Is('"') {
		add(path.Base(base.owner), `"bin"`, bin.Text)
	} else {
		for _, entry := range bin.Items() {
			add(entry.Key, `"bin"`, entry.Str())
		}
	}
	if start := parseStartScript(dir, manifest); servers == nil && start.script != "" {
		add("start", `"start"`, start.script, start.args...)
		servers[0].Command = slices.Insert(servers[0].Command, 1, start.preloads...)
		for _, pair := range start.env {
			name, value, _ := strings.Cut(pair, "=")
			servers[0].preset(name, value, "package.json")
		}
	}
	// "main" is also how a library names its code, so it only counts in a package that stands alone.
	if root, _ := findUp(dir, lockFiles()...); servers == nil && manifest.Get("main").Is('"') && (root == "" || root == ".") {
		if main := manifest.Get("main").Text; base.usesSDK || paths.Exists(dir, main) {
			add("main", `"main"`, main)
		}
	}
	return servers, nil
}

var scriptRunners = []string{"node", "tsx", "ts-node", "bun"}

// startScript is the last step of a package's "start" script. The steps before it are usually a build.
type startScript struct {
	// env has the step's NAME=VALUE words, and preloads has the runtime's flags that load a module. Its other flags are dropped,
	// such as --env-file, which would read .env.
	env, preloads, args []string
	script              string
}

var (
	// forTheShell matches redirections, and variables together with their flags. They only make sense in the author's own shell.
	forTheShell = lazy.Regexp(`\s\d?>[>&]?\s*\S+|(\s--?[\w-]+[ =]|\s)"?\$\S+`)
	envWord     = lazy.Regexp(`^[A-Z_][A-Z\d_]*=`)
)

func parseStartScript(dir string, manifest *jsontree.Node) (s startScript) {
	all := strings.Split(manifest.Get("scripts", "start").Str(), "&&")
	words, _ := launcher.Split(forTheShell().ReplaceAllString(all[len(all)-1], ""))
	start := slices.IndexFunc(words, func(word string) bool { return slices.Contains(scriptRunners, word) })
	if start < 0 {
		return s
	}
	for _, word := range words[:start] {
		if envWord().MatchString(word) {
			s.env = append(s.env, word)
		}
	}
	for i := start + 1; i < len(words) && s.script == ""; i++ {
		switch word := words[i]; {
		case slices.Contains([]string{"-r", "--require", "--import", "--loader"}, word) && i+1 < len(words):
			i++
			if !strings.Contains(words[i], "dotenv") {
				s.preloads = append(s.preloads, word, words[i])
			}
		case word == ".":
			s.script, s.args = cmp.Or(manifest.Get("main").Str(), "index.js"), words[i+1:]
		case !strings.HasPrefix(word, "-") && (isNodeScript(word) || paths.Exists(dir, word+".js")):
			s.script, s.args = word, words[i+1:]
		}
	}
	return s
}

func isNodeScript(file string) bool {
	return slices.Contains([]string{".js", ".mjs", ".cjs", ".ts", ".mts", ".cts"}, filepath.Ext(file))
}

var shebangRuntime = lazy.Regexp(`^#!.*\b(bun|sh|bash)\b`)

// nodeCommand returns the command that runs a script from dir, with the runtime that the script or its project calls for.
func nodeCommand(dir, script string) []string {
	if match := shebangRuntime().FindStringSubmatch(readText(dir, script)); match != nil {
		return []string{match[1], script}
	}
	if _, found := findUp(dir, ".pnp.cjs"); found != "" {
		return []string{"yarn", "node", script}
	}
	if strings.HasSuffix(script, "ts") {
		if _, found := findUp(dir, "node_modules/tsx"); found != "" {
			return []string{"node", "--import", "tsx", script}
		}
		if _, found := findUp(dir, "bun.lock", "bun.lockb"); found != "" {
			return []string{"bun", script}
		}
	}
	return []string{"node", script}
}

func whatNodeLacks(dir, script string, manifest *jsontree.Node) string {
	_, installed := findUp(dir, "node_modules", ".pnp.cjs")
	switch {
	case installed == "" && len(manifest.Get("dependencies").Items()) > 0:
		return "its dependencies are not installed"
	case !paths.Exists(dir, script) && !paths.Exists(dir, script+".js"):
		return script + " does not exist"
	}
	return ""
}

func lockFiles() (names []string) {
	for _, manager := range packageManagers {
		names = append(names, manager.lockFile)
	}
	return names
}

// nodeBuild returns the command that installs and builds a package. A member of a workspace is installed from the workspace's root.
// It is built from there too if the root has a build script, because it may depend on other members.
func nodeBuild(dir string, manifest *jsontree.Node) string {
	root, _ := findUp(dir, lockFiles()...)
	root = cmp.Or(root, ".")
	rootManifest, _ := readJSON(filepath.Join(dir, root), "package.json")
	if root != "." && rootManifest.Get("workspaces") == nil && !paths.Exists(dir, root, "pnpm-workspace.yaml") {
		root, rootManifest = ".", manifest
	}
	manager, install := packageManagerIn(filepath.Join(dir, root), rootManifest)
	if root == "." && len(manifest.Get("dependencies").Items())+len(manifest.Get("devDependencies").Items()) == 0 && install == "" {
		return buildScript(manager, manifest)
	}
	install = cmp.Or(install, manager+" install")
	switch {
	case root == ".":
		return steps(install, buildScript(manager, manifest))
	case buildScript(manager, rootManifest) != "":
		return steps(launcher.Join([]string{"cd", root}), install, buildScript(manager, rootManifest))
	}
	return steps("("+steps(launcher.Join([]string{"cd", root}), install)+")", buildScript(manager, manifest))
}

// packageManagerIn returns a project's package manager, and its install command if the project has a lock file.
func packageManagerIn(root string, manifest *jsontree.Node) (manager, install string) {
	declared, _, _ := strings.Cut(manifest.Get("packageManager").Str(), "@")
	for _, candidate := range packageManagers {
		if candidate.name == declared {
			manager = declared
		}
		if paths.Exists(root, candidate.lockFile) && (declared == "" || declared == candidate.name) {
			if candidate.name == "yarn" && paths.Exists(root, ".yarnrc.yml") { // Yarn 2 and later
				return "yarn", "yarn install --immutable"
			}
			return candidate.name, candidate.install
		}
	}
	return cmp.Or(manager, "npm"), ""
}

func buildScript(manager string, manifest *jsontree.Node) string {
	for _, name := range []string{"build", "compile", "bundle"} {
		if manifest.Get("scripts", name) != nil {
			return manager + " run " + name
		}
	}
	return ""
}
