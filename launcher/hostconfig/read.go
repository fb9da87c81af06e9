// Package hostconfig reads the servers from the config files of MCP hosts, following each host's own rules.
package hostconfig

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/mcpfine/mcpfine/internal/input"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/paths"
	"github.com/mcpfine/mcpfine/internal/textfile"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/hosts"
)

// Read returns a target for each server in a config file. Variables are looked up in env, a list of K=V pairs, and then in
// the environment. A problem in one entry becomes that target's error.
func Read(path string, env []string) ([]*launcher.Target, error) { return ReadAs("", path, env) }

// ReadAs is like Read, but uses the rules of the given host. If host is "", it is detected from the file's path or structure.
func ReadAs(host, path string, env []string) ([]*launcher.Target, error) {
	if err := input.OneOf("--host", hosts.IDs(), host); err != nil {
		return nil, err
	}
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	targets, err := parse(host, path, text, env)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return targets, nil
}

func parse(host, path string, text []byte, env []string) (targets []*launcher.Target, err error) {
	root, err := decode(path, text)
	if err != nil {
		return nil, err
	}
	file := newFile(host, path, root, env)
	for _, server := range serversIn(root) {
		targets = append(targets, file.target(server))
	}
	for _, project := range root.Get("projects").Items() { // Claude Code lists each project's servers separately
		local := *file
		local.off = stringsOf(project.Get("disabledMcpServers"))
		if paths.Exists(project.Key) {
			local.workDir = project.Key
		}
		for _, server := range project.Get("mcpServers").Items() {
			target := local.target(server)
			target.Server, target.Name = target.Name, fmt.Sprintf("%s (%s)", target.Name, filepath.Base(project.Key))
			targets = append(targets, target)
		}
	}
	if len(targets) == 0 {
		return nil, errors.New("no servers found under mcpServers, servers, mcp_servers, context_servers, extensions or mcp; " +
			"check that this is the config file of an MCP host")
	}
	return targets, nil
}

// serversIn returns each server's entry, with the server's name as its Key.
func serversIn(root *jsontree.Node) []*jsontree.Node {
	listed := cmp.Or(root.Get("mcpServers"), root.Get("servers"), root.Get("mcp_servers"), root.Get("context_servers"),
		root.Get("mcp", "servers"), root.Get("mcp"), root.Get("extensions"))
	if listed.Is('[') {
		for i, server := range listed.Items() {
			server.Key = cmp.Or(server.Get("name").Str(), server.Get("uses").Str(), fmt.Sprint("server ", i+1))
		}
	}
	if listed.Is('{') || listed.Is('[') {
		return listed.Items()
	}
	// A plugin's config lists its servers at the top level.
	var servers []*jsontree.Node
	for _, member := range root.Items() {
		if member.Key != "" && member.Get("command") != nil && member.Get("args") != nil {
			servers = append(servers, member)
		}
	}
	return servers
}

// stringsOf returns a list's items as strings. Config files often have numbers and booleans in such lists.
func stringsOf(list *jsontree.Node) (texts []string) {
	for _, item := range list.Items() {
		texts = append(texts, item.Text)
	}
	return texts
}
