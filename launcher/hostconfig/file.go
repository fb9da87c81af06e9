package hostconfig

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/textfile"
	"github.com/mcpfine/mcpfine/launcher/hosts"
)

const claudeCode = "claude-code"

// projectFolders are the config folders that hosts keep in a project's root.
var projectFolders = []string{".vscode", ".cursor", ".zed", ".gemini", ".codex", ".github", ".claude-plugin"}

// file is the state that all entries of a config file share.
type file struct {
	host hosts.Host
	root *jsontree.Node
	// known contains variables that take precedence over the environment.
	known map[string]string
	// folder contains the config file, and workspace is its project. workDir is the servers' working directory, or "" for the
	// current directory.
	folder, workspace, workDir string
	// off lists the disabled servers. If on is not empty, only the servers that it lists are enabled.
	off, on []string
	// plugin is the name of the Claude Code plugin that the file is part of.
	plugin string
}

func newFile(host, path string, root *jsontree.Node, env []string) *file {
	path, _ = filepath.Abs(path)
	f := &file{host: hosts.ByID(host), root: root, folder: filepath.Dir(path)}
	if host == "" {
		f.host = detectHost(path, root)
	}
	home, _ := os.UserHomeDir()
	f.workspace, _ = os.Getwd()
	if project := projectOf(path); project != "" && project != home { // a host starts a project's servers in that project
		f.workspace, f.workDir = project, project
	}
	f.known = map[string]string{
		"workspaceFolder": f.workspace, "workspaceFolderBasename": filepath.Base(f.workspace), "userHome": home,
		"pathSeparator": string(filepath.Separator), "/": string(filepath.Separator),
	}
	for _, input := range root.Get("inputs").Items() {
		if fallback := input.Get("default"); fallback != nil {
			f.known[input.Get("id").Str()] = fallback.Text
		}
	}
	if manifest := readRelated(filepath.Join(f.workspace, ".claude-plugin", "plugin.json")); manifest != nil && f.workDir != "" {
		f.plugin = cmp.Or(manifest.Get("name").Str(), filepath.Base(f.workspace))
	}
	for _, pair := range env {
		name, value, _ := strings.Cut(pair, "=")
		f.known[name] = value
	}
	f.readSwitches(filepath.Base(path) == sharedName)
	return f
}

// projectOf returns the root of the project that a config file belongs to, or "" if it is not a project's config.
func projectOf(path string) string {
	folder := filepath.Dir(path)
	switch {
	case slices.Contains(projectFolders, filepath.Base(folder)):
		return filepath.Dir(folder)
	case filepath.Base(path) == sharedName:
		return folder
	}
	return ""
}

// readRelated parses another file that the host reads along with the config. It returns nil if the file is missing or invalid.
func readRelated(path string) *jsontree.Node {
	text, err := textfile.Read(path)
	if err != nil {
		return nil
	}
	root, _ := decode(path, text)
	return root
}

// at returns the node at a dotted path, or nil if the path is empty or not found.
func at(root *jsontree.Node, path string) *jsontree.Node {
	if path == "" {
		return nil
	}
	return root.Get(strings.Split(path, ".")...)
}

// readSwitches reads which servers are enabled. For a project's config, the host's other settings files can disable more.
func (f *file) readSwitches(isProjectConfig bool) {
	switches := f.host.Switches
	f.off, f.on = stringsOf(at(f.root, switches.Off)), stringsOf(at(f.root, switches.On))
	if !isProjectConfig {
		return
	}
	for _, other := range switches.Beside {
		f.off = append(f.off, stringsOf(at(readRelated(absolute(other, f.workspace)), switches.Off))...)
	}
}

// locationVariables returns the variables in which Claude Code passes the project and plugin folders to a server.
func (f *file) locationVariables() map[string]string {
	if f.host.ID != claudeCode {
		return nil
	}
	if f.plugin != "" {
		project, _ := os.Getwd()
		return map[string]string{"CLAUDE_PROJECT_DIR": project, "CLAUDE_PLUGIN_ROOT": f.workspace}
	}
	return map[string]string{"CLAUDE_PROJECT_DIR": cmp.Or(f.workDir, f.workspace)}
}
