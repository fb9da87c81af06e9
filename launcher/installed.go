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

// BundleFolder is the subfolder of an install that a bundle is unpacked into.
const BundleFolder = "bundle"

// Install describes a package that mcpfine installed.
type Install struct {
	// Name is the package's name. For a published package, a user can install it with Command, and then run Bin with Args.
	Name, Bin     string
	Command, Args []string
	Ecosystem     string
	// Dir contains the server and its runtime dependencies, but no build tools.
	Dir string
	// Entry is the file that a direct launch runs.
	Entry string
	// Direct starts the server without a launcher. Cold, set if the launcher can download, starts it with empty caches.
	Direct, Cold []string
	// SourceLines and SourceBytes are the size of the files in Package.Counted. Blank lines are not counted.
	SourceLines, SourceBytes int
	// BuildRequires is the toolchain version needed to build a compiled server.
	BuildRequires string
	// Runtime is a name and version, such as "node 22.1.0". Empty is a command that runs an empty program on that runtime.
	Runtime string
	Empty   []string
	// Stateless is true if the server can be killed without losing data.
	Stateless bool
	// Network is "offline" if the launcher runs in offline mode, and "registry" if it contacts the registry on every launch.
	Network string
	// Settings is a bundle's user_config. Files has the size of each file in the archive, keyed by name.
	Settings map[string]BundleSetting
	Files    map[string]int64
	// EarlyExitCause, if set, is the likely explanation if the server exits without an error before it responds.
	EarlyExitCause string
	// Versions has the versions of the server, its SDK and the launcher.
	Versions map[string]string
}

// Downloads reports whether a program is a launcher that downloads the package that it runs.
func Downloads(program string) bool {
	name := strings.TrimSuffix(filepath.Base(program), filepath.Ext(program))
	return name == "npx" || name == "uvx"
}
