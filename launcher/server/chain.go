package server

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/paths"
	"github.com/mcpfine/mcpfine/internal/wrapper"
	"github.com/mcpfine/mcpfine/launcher/server/python"
)

// asStarted restores each process's original working directory and arguments, which it may have changed with chdir or by setting
// its title. typed is the command that mcpfine started.
func asStarted(chain []proc.Link, typed proc.Link) []proc.Link {
	chain = slices.Clone(chain)
	parent := typed
	for i := range chain {
		link := &chain[i]
		if runtime := RuntimeOf(link.Program); !IsNative(runtime) && len(link.Argv) > 0 && RuntimeOf(link.Argv[0]) != runtime {
			for _, starter := range []proc.Link{typed, parent} {
				if argv := commandOf(runtime, starter); argv != nil && wrapper.KindOf(link.Name) == 0 {
					link.Argv = argv
				}
			}
		}
		switch folder := proc.Getenv(link.Env, "PWD"); {
		case folder != "" && folder != proc.Getenv(parent.Env, "PWD"): // a shell has set it
			link.Dir = folder
		case forwardsArgs(typed, *link) && wrapper.KindOf(link.Name) != wrapper.Launcher: // a launcher changes directory on purpose
			link.Dir = typed.Dir
		case i > 0 && wrapper.KindOf(parent.Name) == wrapper.Launcher:
			link.Dir = parent.Dir
		}
		parent = *link
	}
	return chain
}

// commandOf returns the part of a process's arguments that starts the runtime, or nil if there is none.
func commandOf(runtime Runtime, starter proc.Link) []string {
	for _, words := range [][]string{starter.Argv, strings.Fields(strings.Join(starter.Argv, " "))} { // splits an sh -c script
		if at := slices.IndexFunc(words, func(word string) bool { return RuntimeOf(word) == runtime }); at >= 0 {
			return words[at:]
		}
	}
	return nil
}

// forwardsArgs reports whether a command ends with a process's arguments, and has no earlier argument that is a folder it could
// have changed to.
func forwardsArgs(command, link proc.Link) bool {
	from := len(command.Argv) - len(link.Argv)
	if len(link.Argv) == 0 || from < 0 || !slices.Equal(command.Argv[from+1:], link.Argv[1:]) ||
		filepath.Base(command.Argv[from]) != filepath.Base(link.Argv[0]) {
		return false
	}
	return !slices.ContainsFunc(command.Argv[:from], func(word string) bool {
		info, err := os.Stat(finder(command, "")(word[strings.LastIndex(word, "=")+1:]))
		return err == nil && info.IsDir()
	})
}

// fromChain identifies the server in a chain of processes: the first process that is not a wrapper around the next.
func fromChain(chain []proc.Link, dir string) *Identity {
	link, isLast := chain[0], len(chain) == 1
	switch kind := wrapper.KindOf(link.Name); {
	// A server's script can be named like a launcher, such as env.js, but its executable cannot.
	case kind == wrapper.Relay || kind == wrapper.Proxy || kind == wrapper.Launcher && isLast && wrapper.KindOf(link.Program) != 0:
		return behindWrapper(link.Name)
	case isLast:
		return identify(link, dir)
	case kind == wrapper.Launcher || namesChild(link, chain[1], dir):
		return fromChain(chain[1:], dir)
	case link.Answers || !slices.ContainsFunc(chain, func(below proc.Link) bool { return below.Answers }):
		return identify(link, dir)
	}
	return behindScript(identify(link, dir), fromChain(chain[1:], dir))
}

// behindScript decides which is the server: a program that is not a known wrapper, or its descendant that writes the responses.
// If the program is a script in a project, that project is usually what users install.
func behindScript(script, child *Identity) *Identity {
	isDependency := strings.Contains(filepath.ToSlash(child.Entry), "/node_modules/")
	usesSystemPython := child.Uses("python") && python.Venv(child.Program) == ""
	switch {
	case script.Project == "" || script.Runtime.Registry() == "" || child.Unknown != "":
		return child
	case IsNative(child.Runtime):
		script.Binary, script.SDK, script.SDKVersion = child.Entry, child.SDK, child.SDKVersion
	case child.Project != "" && paths.Within(script.Project, child.Project) && !isDependency && !usesSystemPython:
		return child
	case child.Uses("python") && !usesSystemPython && !strings.Contains(filepath.ToSlash(child.Program), "/node_modules/"):
		return child // the child's virtual environment is the install
	case child.Entry != "" && !isDependency && !paths.Within(script.Project, child.Entry):
		child.Unknown = filepath.Base(script.Entry) + " starts a server outside its own project, so the install is split across two folders"
		return child
	}
	return script
}

// namesChild reports whether a process's arguments end with its child's entry point and the child's remaining arguments.
func namesChild(parent, child proc.Link, dir string) bool {
	entry := identify(child, dir).Entry
	for i, word := range child.Argv {
		from := len(parent.Argv) - len(child.Argv[i:])
		if from <= 0 || !slices.Equal(parent.Argv[from+1:], child.Argv[i+1:]) {
			continue
		}
		namesProgram := i == 0 && filepath.Base(parent.Argv[from]) == filepath.Base(word)
		if namesProgram || entry != "" && finder(parent, dir)(parent.Argv[from]) == entry {
			return true
		}
	}
	return false
}
