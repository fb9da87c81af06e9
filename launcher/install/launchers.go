package install

import (
	"slices"

	"github.com/mcpfine/mcpfine/launcher"
)

// launch is one way to start an installed server. The {placeholders} are filled in from the install.
type launch struct {
	name, ecosystem string
	runtime         string // the program that ends up running the server
	direct          bool
	byDefault       bool
	argv            []string
	env             []string
	network         string   // offline or usesRegistry, for a launcher that can download packages
	cold            []string // the command for a first launch with empty caches, as a new user's host would run it
	prepare         func(*Installer, *job) error
	empty           []string // the runtime's empty program
}

const offline, usesRegistry = "offline", "registry"

var (
	emptyNode   = []string{"node", "{empty}"}
	emptyPython = []string{"{python}", "-c", "pass"}
	emptyNative = []string{"{empty}"}
)

var launchers = []launch{
	{
		name:      "binary",
		ecosystem: launcher.Go,
		runtime:   "go",
		direct:    true,
		byDefault: true,
		argv:      []string{"{entry}"},
		empty:     emptyNative,
	},
	{
		name:      "go-run",
		ecosystem: launcher.Go,
		runtime:   "go",
		argv:      []string{"go", "-C", "{dir}", "run", "./cmd/{bin}"},
		env:       []string{"GOPROXY=off"},
		network:   offline,
		empty:     emptyNative,
	},
	{
		name:      "binary",
		ecosystem: launcher.Cargo,
		runtime:   "rust",
		direct:    true,
		byDefault: true,
		argv:      []string{"{entry}"},
		empty:     emptyNative,
	},
	{name: "bundle", ecosystem: launcher.MCPB, direct: true, byDefault: true, argv: []string{"{entry}"}},
	{
		name:      "java",
		ecosystem: launcher.Maven,
		runtime:   "java",
		direct:    true,
		byDefault: true,
		argv:      []string{"java", "-cp", "{dir}/lib/*", "{bin}"},
		empty:     []string{"java", "-cp", "{dir}/empty", "Empty"},
	},
	{
		name:      "node",
		ecosystem: launcher.NPM,
		runtime:   "node",
		direct:    true,
		byDefault: true,
		argv:      []string{"node", "{entry}"},
		empty:     emptyNode,
	},
	{
		name:      "npx",
		ecosystem: launcher.NPM,
		runtime:   "node",
		byDefault: true,
		argv:      []string{"npx", "--prefix", "{dir}", "--offline", "--no-install", "{bin}"},
		network:   offline,
		cold:      []string{"npx", "--yes", "--package={spec}", "{bin}"},
		empty:     emptyNode,
	},
	{
		name:      "npx-latest",
		ecosystem: launcher.NPM,
		runtime:   "node",
		argv:      []string{"npx", "-y", "{name}@latest"},
		network:   usesRegistry,
		prepare:   (*Installer).prepareNpxLatest,
		empty:     emptyNode,
	},
	{
		name:      "bun",
		ecosystem: launcher.NPM,
		runtime:   "bun",
		direct:    true,
		argv:      []string{"bun", "--no-install", "{entry}"},
		empty:     []string{"bun", "{empty}"},
	},
	{
		name:      "deno",
		ecosystem: launcher.NPM,
		runtime:   "deno",
		direct:    true,
		argv:      []string{"deno", "run", "--allow-all", "--cached-only", "{entry}"},
		empty:     []string{"deno", "run", "{empty}"},
	},
	{
		name:      "python",
		ecosystem: launcher.PyPI,
		runtime:   "python",
		direct:    true,
		byDefault: true,
		argv:      []string{"{python}", "{entry}"},
		empty:     emptyPython,
	},
	{
		name:      "uvx",
		ecosystem: launcher.PyPI,
		runtime:   "python",
		byDefault: true,
		argv:      []string{"{uvx}", "--offline", "--python", "{base}", "--constraints", "{pins}", "--from", "{spec}", "{bin}"},
		network:   offline,
		cold:      []string{"{uvx}", "--python", "{base}", "--from", "{spec}", "{bin}"},
		prepare:   (*Installer).prepareUvx,
		empty:     emptyPython,
	},
	{
		name:      "uvx-latest",
		ecosystem: launcher.PyPI,
		runtime:   "python",
		argv:      []string{"{uvx}", "{name}@latest"},
		env:       []string{"UV_PYTHON={base}"},
		network:   usesRegistry,
		prepare:   (*Installer).prepareUvxLatest,
		empty:     emptyPython,
	},
	{
		name:      "uv-run",
		ecosystem: launcher.PyPI,
		runtime:   "python",
		argv:      []string{"{uv}", "run", "--offline", "--project", "{project}", "{bin}"},
		network:   offline,
		prepare:   (*Installer).prepareUvProject,
		empty:     emptyPython,
	},
}

// Launchers returns the names of the launchers that can start the package. If all is false, it returns only the defaults.
func (p *Package) Launchers(all bool) (names []string) {
	for _, l := range launchers {
		if l.ecosystem == p.Ecosystem && (all || l.byDefault) {
			names = append(names, l.name)
		}
	}
	return names
}

func findLauncher(ecosystem, name string) *launch {
	i := slices.IndexFunc(launchers, func(l launch) bool { return l.ecosystem == ecosystem && l.name == name })
	if i < 0 {
		return nil
	}
	return &launchers[i]
}

// directOf returns the launcher that starts the same runtime directly, without a package manager.
func directOf(l *launch) *launch {
	i := slices.IndexFunc(launchers, func(other launch) bool { return other.direct && other.runtime == l.runtime })
	return &launchers[i]
}
