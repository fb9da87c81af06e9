package launcher

import (
	"path/filepath"
	"strings"
)

// Ecosystems that a package can belong to.
const (
	NPM   = "npm"
	PyPI  = "pypi"
	Go    = "go"
	Cargo = "cargo"
	Maven = "maven"
	MCPB  = "mcpb"
)

// BundleFolder is where, below an install's folder, a bundle is unpacked.
const BundleFolder = "bundle"

// Install is where a package went.
type Install struct {
	// Name is that of the package. Command installs it for a user, if it is published, and Bin with Args then starts it.
	Name, Bin     string
	Command, Args []string
	Ecosystem     string
	// Dir holds the server and what it needs to run, and no build tool.
	Dir string
	// Entry is the file that a direct launch runs.
	Entry string
	// Direct starts the server with no launcher. Cold, if the launcher can download, starts it from nothing.
	Direct, Cold []string
	// SourceLines, which are not blank, and SourceBytes measure Package.Counted.
	SourceLines, SourceBytes int
	// BuildRequires is the toolchain that a native server needs.
	BuildRequires string
	// Runtime is a name and version, such as "node 22.1.0", and Empty is its empty program.
	Runtime string
	Empty   []string
	// Stateless is true of a server that is known to lose nothing if it is killed.
	Stateless bool
	// Network is "offline" for a launcher that is told to stay so, and "registry" for one that asks that at each start.
	Network string
	// Settings and Files are a bundle's: its user_config by key, and the size of each file in the archive by its name.
	Settings map[string]BundleSetting
	Files    map[string]int64
	// EarlyExitCause, if set, is the likely reason why the server would exit without an error before it answers.
	EarlyExitCause string
	// Versions has the server, its SDK and the launcher.
	Versions map[string]string
}

// Downloads reports whether a program is a launcher that fetches what it starts.
func Downloads(program string) bool {
	name := strings.TrimSuffix(filepath.Base(program), filepath.Ext(program))
	return name == "npx" || name == "uvx"
}
