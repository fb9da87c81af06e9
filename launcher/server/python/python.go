// Package python describes servers that run on Python.
package python

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/paths"
)

// Runtime implements server.Runtime.
type Runtime struct{}

// Name returns "python".
func (Runtime) Name() string { return "python" }

// A framework build on macOS is named Python, and a free-threaded build ends in t.
var programName = lazy.Regexp(`^[Pp]ython[\d.]*t?$`)

// Runs reports whether the program is any version of Python.
func (Runtime) Runs(program string) bool { return programName().MatchString(program) }

// Manifests returns the files that declare dependencies.
func (Runtime) Manifests() []string { return []string{"pyproject.toml", "requirements.txt"} }

// Registry returns "pypi".
func (Runtime) Registry() string { return "pypi" }

// TakesHooks returns true. Hooks are loaded through PYTHONPATH.
func (Runtime) TakesHooks() bool { return true }

// codeFlag matches -c and -m, also when combined with other short flags as in -um.
var codeFlag = lazy.Regexp(`^-[bBdEIOPqsSuv]*[cm]`)

// Entry returns the script. With -m or -c there is none.
func (Runtime) Entry(_ string, args []string, find func(string) string) (string, bool) {
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case codeFlag().MatchString(arg):
			return "", false
		case arg == "-W" || arg == "-X" || arg == "--check-hash-based-pycs":
			i++
		case !strings.HasPrefix(arg, "-"):
			return find(arg), true
		}
	}
	return "", true
}

// Venv returns an interpreter's virtual environment, or "" if it has none. Pass the path that the interpreter was started with,
// unresolved, because that path is a symbolic link to the system's Python.
func Venv(program string) string {
	if venv := filepath.Dir(filepath.Dir(program)); paths.Exists(venv, "pyvenv.cfg") {
		return venv
	}
	return ""
}

// SDK finds the MCP SDK in the virtual environment. It checks FastMCP first, because FastMCP also installs the official SDK.
func (Runtime) SDK(program, _ string) (name, version string) {
	venv := Venv(program)
	if venv == "" {
		return "", ""
	}
	for _, name := range []string{"fastmcp", "mcp"} {
		for _, folder := range []string{"lib/*/site-packages/", "Lib/site-packages/"} {
			if found, _ := fs.Glob(os.DirFS(venv), folder+name+"-[0-9]*.dist-info"); len(found) > 0 {
				return name, strings.TrimSuffix(strings.TrimPrefix(filepath.Base(found[0]), name+"-"), ".dist-info")
			}
		}
	}
	return "", ""
}
