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

// Runtime is what mcpfine knows about one way of running a server's code.
type Runtime interface {
	// Name is the runtime's name in a run record.
	Name() string
	// Runs reports whether a program is this runtime. The name has no folder and no .exe.
	Runs(program string) bool
	// Entry picks the file that holds the server out of the program's arguments. It returns false if the arguments name none,
	// as with python -m. find returns the real path of a file or folder, or "" if it does not exist.
	Entry(program string, args []string, find func(string) string) (entry string, isNamed bool)
	// Manifests are the files that mark the root of a project.
	Manifests() []string
	// Registry is "npm" or "pypi" if the server's packages are installed beside it, and otherwise "".
	Registry() string
	// SDK names the MCP package that the server is built on, and its installed version. Either is "" if it cannot be read.
	SDK(program, project string) (name, version string)
	// TakesHooks is true if mcpfine's hooks can run inside the server.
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

// IsNative is true of a compiled program, which needs no runtime beside it.
func IsNative(runtime Runtime) bool { return runtime == native.Runtime{} }
