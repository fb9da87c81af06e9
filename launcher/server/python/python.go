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

// Name is "python".
func (Runtime) Name() string { return "python" }

// A framework build on macOS is named Python, and a free-threaded build ends in t.
var programName = lazy.Regexp(`^[Pp]ython[\d.]*t?$`)

// Runs accepts any version.
func (Runtime) Runs(program string) bool { return programName().MatchString(program) }

// Manifests are the files that declare dependencies.
func (Runtime) Manifests() []string { return []string{"pyproject.toml", "requirements.txt"} }

// Registry is PyPI.
func (Runtime) Registry() string { return "pypi" }

// TakesHooks is true, through PYTHONPATH.
func (Runtime) TakesHooks() bool { return true }

// Short flags can be joined, as in -um.
var codeFlag = lazy.Regexp(`^-[bBdEIOPqsSuv]*[cm]`)

// Entry is the script. With -m or -c there is none.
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

// Venv is the virtual environment of an interpreter, or "" if it has none. The path must be the one that the interpreter was
// started by, since it is a link to the system's Python.
func Venv(program string) string {
	if venv := filepath.Dir(filepath.Dir(program)); paths.Exists(venv, "pyvenv.cfg") {
		return venv
	}
	return ""
}

// SDK looks in the virtual environment. FastMCP comes first because it installs the official SDK too.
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
