// Package native describes compiled servers, and those whose interpreter mcpfine knows only by name.
package native

import (
	"debug/buildinfo"
	"slices"
	"strings"
)

// Runtime implements server.Runtime for a compiled program.
type Runtime struct{}

// Name is "native".
func (Runtime) Name() string { return "native" }

// Runs accepts any program.
func (Runtime) Runs(string) bool { return true }

// Manifests are those of Go and Rust.
func (Runtime) Manifests() []string { return []string{"go.mod", "Cargo.toml"} }

// Registry is empty, because the packages are linked into the program.
func (Runtime) Registry() string { return "" }

// TakesHooks is false.
func (Runtime) TakesHooks() bool { return false }

// Entry is the program itself.
func (Runtime) Entry(program string, _ []string, find func(string) string) (string, bool) {
	return find(program), true
}

// GoSDK is the module of the official Go SDK.
const GoSDK = "github.com/modelcontextprotocol/go-sdk"

// SDK reads the modules that are linked into a Go program.
func (Runtime) SDK(program, _ string) (name, version string) {
	build, err := buildinfo.ReadFile(program)
	if err != nil {
		return "", ""
	}
	for _, module := range build.Deps {
		if slices.Contains([]string{GoSDK, "github.com/mark3labs/mcp-go"}, module.Path) {
			return module.Path, module.Version
		}
	}
	return "", ""
}

// Interpreter implements server.Runtime for a language whose packages mcpfine cannot find. Knowing the name keeps the
// interpreter's own size from being reported as the server's.
type Interpreter struct {
	Runtime
	Program, Manifest string
}

// Name is the program's.
func (i Interpreter) Name() string { return i.Program }

// Runs also accepts a version after the name, as in php8.3.
func (i Interpreter) Runs(program string) bool {
	return strings.TrimRight(program, "0123456789.") == i.Program
}

// Manifests has at most one file.
func (i Interpreter) Manifests() []string { return strings.Fields(i.Manifest) }

// Entry is the first argument that names a file. A server that is started by a class name has none.
func (Interpreter) Entry(_ string, args []string, find func(string) string) (string, bool) {
	for _, arg := range args {
		if file := find(arg); file != "" {
			return file, true
		}
	}
	return "", false
}
