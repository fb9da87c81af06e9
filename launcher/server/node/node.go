// Package node describes servers that run on Node.js.
package node

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/paths"
	"github.com/mcpfine/mcpfine/internal/textfile"
)

// Runtime implements server.Runtime.
type Runtime struct{}

// Name returns "node".
func (Runtime) Name() string { return "node" }

// Runs reports whether the program is node, or nodejs as Debian names it.
func (Runtime) Runs(program string) bool { return program == "node" || program == "nodejs" }

// Manifests returns package.json.
func (Runtime) Manifests() []string { return []string{"package.json"} }

// Registry returns "npm".
func (Runtime) Registry() string { return "npm" }

// TakesHooks returns true. Hooks are loaded through NODE_OPTIONS.
func (Runtime) TakesHooks() bool { return true }

// flagsWithAFile take a path as the next argument, which is therefore not the script.
var flagsWithAFile = []string{
	"-r", "--require", "--import", "--loader", "--experimental-loader", "--env-file", "--env-file-if-exists", "--watch-path",
	"--experimental-config-file", "--openssl-config", "--icu-data-dir", "--diagnostic-dir", "--cpu-prof-dir", "--heap-prof-dir",
	"--report-dir", "--redirect-warnings", "--localstorage-file", "--allow-fs-read", "--allow-fs-write", "-C", "--conditions",
}

// Entry returns the script.
func (Runtime) Entry(_ string, args []string, find func(string) string) (string, bool) {
	return Script(args, flagsWithAFile, find)
}

var sourceExtension = lazy.Regexp(`\.[cm]?[jt]sx?$`)

// Script returns the first argument that is a file or folder and is not the value of one of the flags. If that is an installed
// runner such as ts-node, it returns the source file that was passed to the runner.
func Script(args, flagsWithAFile []string, find func(string) string) (script string, isNamed bool) {
	var files []string
	for i, arg := range args {
		if len(files) == 0 && slices.Contains([]string{"-e", "--eval", "-p", "--print"}, arg) {
			return "", false
		}
		if arg == "" || strings.HasPrefix(arg, "-") || i > 0 && slices.Contains(flagsWithAFile, args[i-1]) {
			continue
		}
		if file := cmp.Or(find(arg), find(arg+".js")); file != "" {
			files = append(files, file)
		}
	}
	isInstalled := func(path string) bool { return strings.Contains(filepath.ToSlash(path), "/node_modules/") }
	own := slices.IndexFunc(files, func(path string) bool { return !isInstalled(path) && sourceExtension().MatchString(path) })
	if own > 0 && isInstalled(files[0]) && !strings.Contains(filepath.Base(files[own]), ".config.") {
		return files[own], true
	}
	return cmp.Or(files...), true
}

// SDK finds the MCP SDK among the project's dependencies.
func (Runtime) SDK(_, project string) (name, version string) {
	if project == "" {
		return "", ""
	}
	declared := Manifest(project).Get("dependencies")
	for _, name := range []string{"@modelcontextprotocol/sdk", "@modelcontextprotocol/server", "fastmcp"} {
		if declared.Get(name) != nil {
			return name, Manifest(Resolve(project, name)).Get("version").Str()
		}
	}
	return "", ""
}

// Manifest returns the package.json in a folder, or nil if it cannot be read.
func Manifest(dir string) *jsontree.Node {
	if dir == "" {
		return nil
	}
	text, _ := textfile.Read(filepath.Join(dir, "package.json"))
	manifest, _ := jsontree.Parse(text)
	return manifest
}

// Resolve returns the real path of a package as imported from a folder, or "" if no node_modules at or above the folder has it.
func Resolve(from, name string) string {
	for dir := from; ; dir = filepath.Dir(dir) {
		if paths.Exists(dir, "node_modules", name, "package.json") {
			found, _ := filepath.EvalSymlinks(filepath.Join(dir, "node_modules", name))
			return found
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}
