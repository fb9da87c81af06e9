package launcher

import "slices"

// Ecosystems that a package can belong to.
const (
	NPM   = "npm"
	PyPI  = "pypi"
	Go    = "go"
	Cargo = "cargo"
	Maven = "maven"
)

// launcher is one way to start an installed server. Words in braces come from the install.
type launcher struct {
	name, ecosystem string
	runtime         string // the program that ends up running the server
	direct          bool
	byDefault       bool
	argv            []string
	env             []string
	network         string   // offline or asksRegistry, for a launcher that could download
	cold            []string // a first launch, as a new user's host makes it
	prepare         func(*Installer, *job) error
	empty           []string // the runtime's empty program
}

const offline, asksRegistry = "offline", "registry"

var (
	emptyNode   = []string{"node", "{empty}"}
	emptyPython = []string{"{python}", "-c", "pass"}
	emptyNative = []string{"{empty}"}
)

var launchers = []launcher{
	{
		name:      "binary",
		ecosystem: Go,
		runtime:   "go",
		direct:    true,
		byDefault: true,
		argv:      []string{"{entry}"},
		empty:     emptyNative,
	},
	{
		name:      "go-run",
		ecosystem: Go,
		runtime:   "go",
		argv:      []string{"go", "-C", "{dir}", "run", "./cmd/{bin}"},
		env:       []string{"GOPROXY=off"},
		network:   offline,
		empty:     emptyNative,
	},
	{
		name:      "binary",
		ecosystem: Cargo,
		runtime:   "rust",
		direct:    true,
		byDefault: true,
		argv:      []string{"{entry}"},
		empty:     emptyNative,
	},
	{
		name:      "java",
		ecosystem: Maven,
		runtime:   "java",
		direct:    true,
		byDefault: true,
		argv:      []string{"java", "-cp", "{dir}/lib/*", "{bin}"},
		empty:     []string{"java", "-cp", "{dir}/empty", "Empty"},
	},
	{
		name:      "node",
		ecosystem: NPM,
		runtime:   "node",
		direct:    true,
		byDefault: true,
		argv:      []string{"node", "{entry}"},
		empty:     emptyNode,
	},
	{
		name:      "npx",
		ecosystem: NPM,
		runtime:   "node",
		byDefault: true,
		argv:      []string{"npx", "--prefix", "{dir}", "--offline", "--no-install", "{bin}"},
		network:   offline,
		cold:      []string{"npx", "--yes", "--package={spec}", "{bin}"},
		empty:     emptyNode,
	},
	{
		name:      "npx-latest",
		ecosystem: NPM,
		runtime:   "node",
		argv:      []string{"npx", "-y", "{name}@latest"},
		network:   asksRegistry,
		prepare:   (*Installer).prepareNpxLatest,
		empty:     emptyNode,
	},
	{
		name:      "bun",
		ecosystem: NPM,
		runtime:   "bun",
		direct:    true,
		argv:      []string{"bun", "--no-install", "{entry}"},
		empty:     []string{"bun", "{empty}"},
	},
	{
		name:      "deno",
		ecosystem: NPM,
		runtime:   "deno",
		direct:    true,
		argv:      []string{"deno", "run", "--allow-all", "--cached-only", "{entry}"},
		empty:     []string{"deno", "run", "{empty}"},
	},
	{
		name:      "python",
		ecosystem: PyPI,
		runtime:   "python",
		direct:    true,
		byDefault: true,
		argv:      []string{"{python}", "{entry}"},
		empty:     emptyPython,
	},
	{
		name:      "uvx",
		ecosystem: PyPI,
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
		ecosystem: PyPI,
		runtime:   "python",
		argv:      []string{"{uvx}", "{name}@latest"},
		env:       []string{"UV_PYTHON={base}"},
		network:   asksRegistry,
		prepare:   (*Installer).prepareUvxLatest,
		empty:     emptyPython,
	},
	{
		name:      "uv-run",
		ecosystem: PyPI,
		runtime:   "python",
		argv:      []string{"{uv}", "run", "--offline", "--project", "{project}", "{bin}"},
		network:   offline,
		prepare:   (*Installer).prepareUvProject,
		empty:     emptyPython,
	},
}

// Launchers names the launchers that can start the package; with all false, those used unless others are asked for.
func (p *Package) Launchers(all bool) (names []string) {
	for _, l := range launchers {
		if l.ecosystem == p.Ecosystem && (all || l.byDefault) {
			names = append(names, l.name)
		}
	}
	return names
}

func findLauncher(ecosystem, name string) *launcher {
	i := slices.IndexFunc(launchers, func(l launcher) bool { return l.ecosystem == ecosystem && l.name == name })
	if i < 0 {
		return nil
	}
	return &launchers[i]
}

// directOf is the launcher that starts the same runtime with nothing in front of it.
func directOf(l *launcher) *launcher {
	i := slices.IndexFunc(launchers, func(other launcher) bool { return other.direct && other.runtime == l.runtime })
	return &launchers[i]
}
