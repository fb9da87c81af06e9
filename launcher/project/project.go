// Package project works out how to build and start the MCP server in a folder, from the files that its author already has, such as
// package.json and server.json. It only reads files: it never builds, installs or starts anything, and never reads .env.
package project

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/paths"
	"github.com/mcpfine/mcpfine/internal/textfile"
	"github.com/mcpfine/mcpfine/launcher"
)

// Server is one way to start a server that was found in a project.
type Server struct {
	// Dir is the project's folder. Command and Build run there.
	Dir     string
	Command []string
	// Sources says where the command came from, as in `"bin" in package.json`.
	Sources []string
	// Build installs the dependencies and builds the server in a fresh checkout. It is empty if the server needs neither.
	Build string
	// BuiltCommand starts the server after Build, if that differs from Command.
	BuiltCommand []string
	// NotReady says what is missing, if Build has to be run first.
	NotReady string
	// Variables are the settings that the project asks its users for.
	Variables []Variable

	// name is the name of the executable, and owner is the name of the package that has it.
	name, owner string
	// usesSDK is true if the project depends on an MCP SDK, or declares a server in some other way.
	usesSDK bool
	// supplied counts the calls of Supply.
	supplied int
}

// finders lists a function for each kind of project file. A folder's servers come from the first function that finds any.
var finders = []func(dir string) ([]Server, error){inBundleManifest, inPackageJSON, inFastMCPJSON, inPythonProject, inGoModule}

// AmbiguousError reports that a folder has several servers.
type AmbiguousError struct {
	// Choices has a target for each server: its folder, or its command if the folder has several.
	Choices []string
}

func (e *AmbiguousError) Error() string {
	return "there are several servers here; choose one of these: " + strings.Join(e.Choices, ", ")
}

// FindOne returns the only server in or below a folder, or an error that says what to give instead.
func FindOne(dir string) (Server, error) {
	servers, err := Find(dir)
	switch {
	case err != nil:
		return Server{}, err
	case len(servers) == 0:
		where := dir
		if dir == "." {
			where = "this folder"
		}
		return Server{}, fmt.Errorf("no MCP server was found in %s (mcpfine looks at mcpfine.yaml, manifest.json, package.json, "+
			"fastmcp.json, pyproject.toml and go.mod); give the command that starts it, such as 'node server.js'", where)
	case len(servers) == 1:
		return servers[0], nil
	}
	perFolder, ambiguous := map[string]int{}, &AmbiguousError{}
	for _, s := range servers {
		perFolder[s.Dir]++
	}
	for _, s := range servers {
		choice := filepath.ToSlash(s.Dir)
		if perFolder[s.Dir] > 1 {
			choice = launcher.Join(s.commandFromHere())
		}
		ambiguous.Choices = append(ambiguous.Choices, choice)
	}
	return Server{}, ambiguous
}

// commandFromHere returns the server's command with its paths relative to the current directory, instead of to the project's.
func (s Server) commandFromHere() (command []string) {
	for _, word := range s.Command {
		if s.Dir != "." && !filepath.IsAbs(word) && !strings.HasPrefix(word, "-") && strings.ContainsAny(word, "/.") {
			word = filepath.ToSlash(filepath.Join(s.Dir, word))
		}
		command = append(command, word)
	}
	return command
}

// Find returns the servers in a folder. If the folder itself has none, as in a monorepo, it returns those in the folders below it.
func Find(dir string) ([]Server, error) {
	own, err := inFolder(dir)
	if err != nil || len(own) > 0 && own[0].usesSDK {
		return own, err
	}
	var nested []Server
	for _, folder := range subfolders(dir) {
		found, _ := inFolder(folder) // a broken project must not hide the others
		if len(found) > 0 && found[0].usesSDK {
			nested = append(nested, found...)
		}
	}
	if len(nested) > 0 {
		return nested, nil
	}
	return own, nil
}

// inFolder returns the most likely servers in one folder. It prefers a project that uses an MCP SDK, because a Python or Go project
// can also have a package.json for its tooling.
func inFolder(dir string) (servers []Server, err error) {
	for _, find := range finders {
		found, err := find(dir)
		if err != nil {
			return nil, err
		}
		if len(found) > 0 && (servers == nil || found[0].usesSDK && !servers[0].usesSDK) {
			servers = found
		}
	}
	if servers == nil {
		return nil, nil
	}
	listing, err := readServerJSON(dir)
	if err != nil {
		return nil, err
	}
	servers = mostLikely(servers)
	for i := range servers {
		s := &servers[i]
		s.Dir = dir
		listing.apply(s)
		s.selectStdio()
		if err := s.addExampleVariables(); err != nil {
			return nil, err
		}
	}
	return servers, nil
}

var (
	// otherTransport and helperName match the names of executables that are probably not the stdio server.
	otherTransport = lazy.Regexp(`(?i)(^|[-_.])(https?|sse|web|remote|streamable)([-_.]|$)`)
	helperName     = lazy.Regexp(`(?i)curl|(^|[-_.])(cli|client|setup|install|init|auth|login|config|dev|test|migrate|gen\w*)([-_.]|$)`)
)

// mostLikely returns the executables whose names best suggest a stdio server. It returns several if their names do not decide.
func mostLikely(servers []Server) (best []Server) {
	score := func(s Server) int {
		switch {
		case strings.Contains(s.name, "stdio"):
			return 4
		case s.name == filepath.Base(s.owner) && strings.Contains(s.name, "mcp"):
			return 3
		case otherTransport().MatchString(s.name) || helperName().MatchString(s.name):
			return -1
		case strings.Contains(s.name, "mcp"):
			return 2
		case s.name == filepath.Base(s.owner) || strings.Contains(s.name, "server"):
			return 1
		}
		return 0
	}
	top := score(slices.MaxFunc(servers, func(a, b Server) int { return cmp.Compare(score(a), score(b)) }))
	for _, s := range servers {
		isAlias := slices.ContainsFunc(best, func(other Server) bool { return slices.Equal(other.Command, s.Command) })
		if score(s) == top && !isAlias {
			best = append(best, s)
		}
	}
	return best
}

// skippedFolder matches the folders that hold dependencies, build output, tests or examples instead of a project's servers.
var skippedFolder = lazy.Regexp(`(?i)^(\..*|_.*|node_modules|vendor|third.party|venv|env|dist|build|target|out|` +
	`tests?|e2e|testdata|fixtures?|examples?|samples?|templates?|docs?)$`)

// subfolders returns the folders below dir that could hold a project, down to three levels.
func subfolders(dir string) (folders []string) {
	const mostLevels, mostFolders = 3, 5000
	_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case len(folders) == mostFolders:
			return fs.SkipAll
		case err != nil || !entry.IsDir() || path == ".":
			return nil
		case skippedFolder().MatchString(entry.Name()) || strings.Count(path, "/") >= mostLevels:
			return fs.SkipDir
		}
		folders = append(folders, filepath.Join(dir, path))
		return nil
	})
	return folders
}

// findUp looks for any of the names in dir, and then in its parents up to the root of the repository. It returns the first folder that
// has one, relative to dir, and the name. Both are empty if there is none.
func findUp(dir string, names ...string) (folder, name string) {
	absolute, err := filepath.Abs(dir)
	for folder = "."; err == nil; folder = filepath.Join(folder, "..") {
		here := filepath.Join(absolute, folder)
		for _, name := range names {
			if paths.Exists(here, name) {
				return filepath.ToSlash(folder), name
			}
		}
		if paths.Exists(here, ".git") || here == filepath.Dir(here) {
			break
		}
	}
	return "", ""
}

// readText returns the text of a file in a folder, or "" if it cannot be read.
func readText(dir, name string) string {
	text, _ := textfile.Read(filepath.Join(dir, name))
	return string(text)
}

// readJSON parses a file in a folder. It returns nil if the file does not exist.
func readJSON(dir, name string) (*jsontree.Node, error) {
	if !paths.Exists(dir, name) {
		return nil, nil
	}
	path := filepath.Join(dir, name)
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(string(text)) == "" {
		return nil, fmt.Errorf("%s is empty; fill it in or delete it", path)
	}
	root, err := jsontree.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s is not valid JSON: %w", path, textfile.LocateJSON(text, err))
	}
	return root, nil
}

// steps joins the steps of a build into one shell command, and omits the empty ones.
func steps(commands ...string) string {
	return strings.Join(slices.DeleteFunc(commands, func(command string) bool { return command == "" }), " && ")
}

// goingUp matches a first step that changes to a parent folder, such as the root of a workspace.
var goingUp = lazy.Regexp(`^cd ([./]+) && `)

// InFolder returns a shell command that changes to a folder and runs a build there.
func InFolder(folder, build string) string {
	if up := goingUp().FindStringSubmatch(build); up != nil && filepath.IsLocal(filepath.Join(folder, up[1])) {
		folder, build = filepath.Join(folder, up[1]), strings.TrimPrefix(build, up[0])
	}
	if build == "" || folder == "." {
		return build
	}
	return steps(launcher.Join([]string{"cd", filepath.ToSlash(folder)}), build)
}
