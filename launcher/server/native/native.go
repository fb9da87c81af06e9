// Package native describes compiled servers, and servers whose interpreter mcpfine recognizes only by name.
package native

import (
	"debug/buildinfo"
	"slices"
	"strings"
)

// Runtime implements server.Runtime for a compiled program.
type Runtime struct{}

// Name returns "native".
func (Runtime) Name() string { return "native" }

// Runs returns true for any program.
func (Runtime) Runs(string) bool { return true }

// Manifests returns the manifests of Go and Rust.
func (Runtime) Manifests() []string { return []string{"go.mod", "Cargo.toml"} }

// Registry returns "", because the packages are linked into the program.
func (Runtime) Registry() string { return "" }

// TakesHooks returns false.
func (Runtime) TakesHooks() bool { return false }

// Entry returns the program itself.
func (Runtime) Entry(program string, _ []string, find func(string) string) (string, bool) {
	return find(program), true
}

// GoSDK is the module of the official Go SDK.
const GoSDK = "github.com/modelcontextprotocol/go-sdk"

// SDK finds the MCP SDK among the modules that are linked into a Go program.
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

// Interpreter implements server.Runtime for a language whose packages mcpfine cannot find. Recognizing the interpreter keeps
// mcpfine from reporting its size as the server's size.
type Interpreter struct {
	Runtime
	Program, Manifest string
}

// Name returns the interpreter's name.
func (i Interpreter) Name() string { return i.Program }

// Runs reports whether the program is the interpreter, with or without a version suffix as in php8.3.
func (i Interpreter) Runs(program string) bool {
	return strings.TrimRight(program, "0123456789.") == i.Program
}

// Manifests returns the language's manifest, if it has one.
func (i Interpreter) Manifests() []string { return strings.Fields(i.Manifest) }

// Entry returns the first argument that is an existing file. A server that is started by class name has none.
func (Interpreter) Entry(_ string, args []string, find func(string) string) (string, bool) {
	for _, arg := range args {
		if file := find(arg); file != "" {
			return file, true
		}
	}
	return "", false
}
