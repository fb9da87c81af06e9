package project

import (
	"cmp"
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/launcher"
)

// ScriptCommand returns the command that runs a Python, JavaScript or TypeScript file, with the runtime of the file's project.
// It returns nil for any other file, and for a script that can be run by itself.
func ScriptCommand(file string) []string {
	isPython := filepath.Ext(file) == ".py"
	if !isPython && !isNodeScript(file) {
		return nil
	}
	if executable, err := exec.LookPath(file); err == nil && strings.HasPrefix(readText("", executable), "#!") {
		return nil
	}
	if isPython {
		return []string{pythonFor(file), file}
	}
	command := nodeCommand(filepath.Dir(file), filepath.Base(file))
	return append(slices.Clip(command[:len(command)-1]), file)
}

// WithCommand returns the server that a command line or a script starts in the current directory. The project's files, if there are
// any, supply its build and its variables.
func WithCommand(line string) (server Server, err error) {
	words, err := launcher.Split(line)
	if err != nil || len(words) == 0 {
		return server, cmp.Or(err, errors.New("the command is empty; give one such as 'node server.js'"))
	}
	if script := ScriptCommand(words[0]); script != nil {
		words = append(script, words[1:]...)
	}
	server = Server{Dir: ".", Command: words}
	if found, _ := inFolder("."); len(found) > 0 {
		server.Build, server.Variables = found[0].Build, found[0].Variables
	} else if manifest, _ := readJSON(".", "package.json"); manifest != nil {
		server.Build = nodeBuild(".", manifest)
	}
	err = server.addExampleVariables()
	return server, err
}
