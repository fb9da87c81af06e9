package server

import (
	"path/filepath"
	"strings"

	"github.com/mcpfine/mcpfine/launcher/server/bun"
	"github.com/mcpfine/mcpfine/launcher/server/deno"
	"github.com/mcpfine/mcpfine/launcher/server/native"
	"github.com/mcpfine/mcpfine/launcher/server/node"
	"github.com/mcpfine/mcpfine/launcher/server/python"
)

// Runtime describes a language runtime that servers run on.
type Runtime interface {
	// Name returns the runtime's name in a run record.
	Name() string
	// Runs reports whether a program is this runtime. The name has no folder and no .exe.
	Runs(program string) bool
	// Entry returns the server's main file from the program's arguments. isNamed is false if the arguments specify no file,
	// as with python -m. find returns the real path of a file or folder, or "" if it does not exist.
	Entry(program string, args []string, find func(string) string) (entry string, isNamed bool)
	// Manifests returns the names of the files that mark a project's root.
	Manifests() []string
	// Registry returns "npm" or "pypi" if the server's dependencies are installed from there, and otherwise "".
	Registry() string
	// SDK returns the name and installed version of the server's MCP SDK. Either is "" if it cannot be determined.
	SDK(program, project string) (name, version string)
	// TakesHooks reports whether mcpfine's hooks can run inside the server.
	TakesHooks() bool
}

// runtimes is searched in order. A program that matches none is native.
var runtimes = []Runtime{
	node.Runtime{},
	python.Runtime{},
	bun.Runtime{},
	deno.Runtime{},
	native.Interpreter{Program: "java", Manifest: "pom.xml"},
	native.Interpreter{Program: "dotnet"},
	native.Interpreter{Program: "ruby", Manifest: "Gemfile"},
	native.Interpreter{Program: "php", Manifest: "composer.json"},
	native.Interpreter{Program: "perl"},
}

// RuntimeOf looks up a program by its name or path.
func RuntimeOf(program string) Runtime {
	name := strings.TrimSuffix(filepath.Base(program), ".exe")
	for _, runtime := range runtimes {
		if runtime.Runs(name) {
			return runtime
		}
	}
	return native.Runtime{}
}

// IsNative reports whether the server is a compiled program, which needs no separate runtime.
func IsNative(runtime Runtime) bool { return runtime == native.Runtime{} }
